#pragma once

#include <memory>

#include "formats/framing/framer.h"
#include "formats/framing/line_filter.h"

namespace szl {

// Each line is a record, with the indented lines below it. Their writer gives those all at once, so
// a record is not held back while its log is quiet.
std::unique_ptr<Framer> NewIndentedFramer(LineFilter filter);

}  // namespace szl
