#include "input/sources/source.h"

#include "base/url.h"
#include "input/options.h"
#include "input/sources/local_source.h"

namespace szl {

const Source& SourceOf(std::string_view path, const InputOptions& options) {
  if (options.source) return *options.source;
  return IsUrl(path) ? *options.buckets : LocalSource();
}

}  // namespace szl
