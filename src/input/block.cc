#include "input/block.h"

#include "formats/framing/find_bytes.h"

namespace szl {

uint64_t Block::LineOf(size_t index) const {
  if (!thinning.record_numbers.empty()) return thinning.record_numbers[index] + 1;
  if (straddler_line == 0) return first_record + index + 1;
  return LineAt((framed.empty() ? records : framed)[index].data());
}

uint64_t Block::LineAt(const char* place) const {
  const auto start = reinterpret_cast<uintptr_t>(place);
  const auto offset_in = [&](const Buffer<char>& buffer) {
    return start - reinterpret_cast<uintptr_t>(buffer.data());
  };
  if (offset_in(straddler) < straddler.size()) {
    return straddler_line + CountByte(View(straddler).substr(0, offset_in(straddler)), '\n');
  }
  const size_t offset = offset_in(text) - boundary;
  if (offset < counted.bytes) counted = {};
  counted.line_ends +=
      CountByte(View(text).substr(boundary + counted.bytes, offset - counted.bytes), '\n');
  counted.bytes = offset;
  return boundary_line + counted.line_ends;
}

}  // namespace szl
