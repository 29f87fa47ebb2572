#pragma once

#include <memory>

#include "formats/framing/framer.h"
#include "formats/framing/line_filter.h"

namespace szl {

// Each line is a record, together with the indented lines below it. A logger writes those all at
// once, so a pause in the log ends the record.
std::unique_ptr<Framer> NewIndentedFramer(LineFilter filter);

}  // namespace szl
