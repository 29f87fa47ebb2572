#include "input/block.h"

#include <algorithm>

namespace szl {

uint64_t Block::LineOf(size_t index) const {
  if (text_line == 0) return first_record + index + 1;
  const char* start = records[index].data();
  if (start == straddler.data()) return straddler_line;
  return text_line + std::count<const char*>(text.data(), start, '\n');
}

}  // namespace szl
