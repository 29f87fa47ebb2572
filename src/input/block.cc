#include "input/block.h"

#include <algorithm>

namespace szl {

uint64_t Block::LineOf(size_t index) const {
  if (text_line == 0) return first_record + index + 1;
  const char* start = records[index].data();
  if (start == straddler.data()) return straddler_line;
  const auto offset = static_cast<size_t>(start - text.data());
  if (offset < counted.bytes) counted = {};
  counted.line_ends += std::count<const char*>(text.data() + counted.bytes, start, '\n');
  counted.bytes = offset;
  return text_line + counted.line_ends;
}

}  // namespace szl
