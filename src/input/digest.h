#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace szl {

// A running checksum. Unlike most hashes, its state holds none of the bytes, so it can be saved.
struct Checksum {
  void Add(std::string_view bytes);
  static Checksum Of(std::string_view bytes);

  auto operator<=>(const Checksum&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Checksum& sum) {
    return Hash::combine(std::move(hash), sum.size, sum.crc);
  }

  uint64_t size = 0;
  uint64_t crc = 0;  // CRC-64/XZ.
};

// What is remembered of a log's bytes in place of their text.
struct Digest {
  static constexpr uint64_t kLeastDistinctiveSize = 4096;

  // The length of the prefix that `marks[index]` covers.
  static constexpr uint64_t MarkSize(size_t index) { return uint64_t{32} << index; }

  // `text` is whole lines, or else the end of the log.
  void Add(std::string_view text);

  // Whether the bytes are so many and so varied that another log is unlikely to repeat them all.
  bool is_distinctive() const;

  Checksum whole;
  // The CRCs of prefixes that double in length, so that most other files are ruled out early.
  std::vector<uint64_t> marks;

  // Hashes of lines, by which an edited log is recognised: a few that are evenly spaced from the
  // first on, and the last two.
  std::vector<uint64_t> spaced_lines;
  std::array<uint64_t, 2> last_lines{};
};

// `line` has no line feed.
uint64_t HashOfLine(std::string_view line);

}  // namespace szl
