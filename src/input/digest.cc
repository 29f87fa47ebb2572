#include "input/digest.h"

#include <isa-l/crc64.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <set>

namespace szl {
namespace {

// The bytes between two spaced lines. It doubles as the log grows, so that there are at most eight.
uint64_t LineSpacing(uint64_t size) { return std::max<uint64_t>(std::bit_ceil(size) / 8, 32); }

std::string_view LineAround(std::string_view text, size_t index) {
  const size_t begin = text.substr(0, index).rfind('\n') + 1;
  return text.substr(begin, text.find('\n', index) - begin);
}

}  // namespace

void Checksum::Add(std::string_view bytes) {
  crc = crc64_ecma_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  size += bytes.size();
}

Checksum Checksum::Of(std::string_view bytes) {
  Checksum sum;
  sum.Add(bytes);
  return sum;
}

uint64_t HashOfLine(std::string_view line) { return XXH3_64bits(line.data(), line.size()); }

void Digest::Add(std::string_view text) {
  if (text.empty()) return;
  const uint64_t begin = whole.size;
  const uint64_t end = begin + text.size();

  const uint64_t spacing = LineSpacing(end);
  const uint64_t step = spacing / LineSpacing(begin);
  size_t kept = 0;
  for (size_t i = 0; i < spaced_lines.size(); i += step) spaced_lines[kept++] = spaced_lines[i];
  spaced_lines.resize(kept);
  for (uint64_t at = kept * spacing; at < end; at += spacing)
    spaced_lines.push_back(HashOfLine(LineAround(text, at - std::min(at, begin))));

  const std::string_view last = LineAround(text, text.size() - 1);
  const size_t before = last.data() - text.data();
  last_lines = {before == 0 ? last_lines[1] : HashOfLine(LineAround(text, before - 1)),
                HashOfLine(last)};

  while (MarkSize(marks.size()) <= end) {
    whole.Add(text.substr(whole.size - begin, MarkSize(marks.size()) - whole.size));
    marks.push_back(whole.crc);
  }
  whole.Add(text.substr(whole.size - begin));
}

bool Digest::is_distinctive() const {
  return whole.size >= kLeastDistinctiveSize &&
         std::set(spaced_lines.begin(), spaced_lines.end()).size() == spaced_lines.size();
}

}  // namespace szl
