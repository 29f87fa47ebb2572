#include "input/sources/source.h"

#include "input/options.h"
#include "input/sources/local_source.h"

namespace szl {

const Source& SourceOf(std::string_view /*path*/, const InputOptions& options) {
  return options.source ? *options.source : LocalSource();
}

}  // namespace szl
