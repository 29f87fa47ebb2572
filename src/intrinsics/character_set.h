// A set of characters that text can be scanned for, 32 bytes at a time.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace szl {

// Any ASCII characters, and either all the others or none. So whether a character belongs can be
// told from any one of its bytes, and a scan need not decode UTF-8.
class CharacterSet {
 public:
  static constexpr size_t kBlockSize = 64;

  constexpr CharacterSet() = default;

  // `ranges` holds the first and last character of each range in turn: "AZaz".
  constexpr explicit CharacterSet(std::string_view ranges) {
    for (size_t i = 0; i < ranges.size(); i += 2) AddRange(ranges[i], ranges[i + 1]);
  }

  static constexpr CharacterSet Of(char member) {
    CharacterSet set;
    set.AddRange(member, member);
    return set;
  }

  constexpr void AddRange(char first, char last) {
    for (int c = static_cast<uint8_t>(first); c <= last; ++c) rows_[c % 16] |= 1 << c / 16;
  }

  constexpr CharacterSet& operator|=(const CharacterSet& other) {
    for (size_t i = 0; i < rows_.size(); ++i) rows_[i] |= other.rows_[i];
    non_ascii_ |= other.non_ascii_;
    return *this;
  }

  constexpr CharacterSet operator~() const {
    CharacterSet complement;
    for (size_t i = 0; i < rows_.size(); ++i) complement.rows_[i] = ~rows_[i];
    complement.non_ascii_ = ~non_ascii_;
    return complement;
  }

  bool Intersects(const CharacterSet& other) const {
    for (size_t i = 0; i < rows_.size(); ++i) {
      if ((rows_[i] & other.rows_[i]) != 0) return true;
    }
    return has_non_ascii() && other.has_non_ascii();
  }

  bool has_non_ascii() const { return non_ascii_ != 0; }

  bool Contains(char byte) const {
    const auto code = static_cast<uint8_t>(byte);
    return code < 128 ? (rows_[code % 16] >> code / 16 & 1) != 0 : has_non_ascii();
  }

  // A bit for each member among the first kBlockSize bytes of `text`, the first byte lowest.
  uint64_t Members(std::string_view text) const;

  // The first byte from `next` on that is not a member, or `end`.
  const char* Skip(const char* next, const char* end) const;

  // The same two, for processors without the vector instructions.
  uint64_t MembersPortably(std::string_view text) const;
  const char* SkipPortably(const char* next, const char* end) const;

  // Calls `visit(offset)` for each member in `text`, while it returns true.
  template <class Visitor>
  void ForEachMember(std::string_view text, Visitor visit) const {
    for (size_t block = 0; block < text.size(); block += kBlockSize) {
      for (uint64_t bits = Members(text.substr(block)); bits != 0; bits &= bits - 1) {
        if (!visit(block + std::countr_zero(bits))) return;
      }
    }
  }

  // Calls `visit(run)` for each longest run of members in `text`, while it returns true.
  template <class Visitor>
  void ForEachRun(std::string_view text, Visitor visit) const {
    const char* start = nullptr;  // Of a run that the last block left unfinished.
    for (size_t block = 0; block < text.size(); block += kBlockSize) {
      const char* base = text.data() + block;
      const uint64_t members = Members(text.substr(block));
      const uint64_t follows_member = members << 1 | (start != nullptr ? 1 : 0);
      uint64_t starts = members & ~follows_member;
      for (uint64_t ends = ~members & follows_member; ends != 0; ends &= ends - 1) {
        if (start == nullptr) {
          start = base + std::countr_zero(starts);
          starts &= starts - 1;
        }
        if (!visit(std::string_view(start, base + std::countr_zero(ends)))) return;
        start = nullptr;
      }
      if (starts != 0) start = base + std::countr_zero(starts);
    }
    if (start != nullptr) visit(std::string_view(start, text.data() + text.size()));
  }

 private:
  friend struct VectorScan;

  // Character c is bit c / 16 of row c % 16, which suits a vector shuffle.
  std::array<uint8_t, 16> rows_ = {};
  uint32_t non_ascii_ = 0;  // All ones or all zeros.
};

// Space, tab, and the ASCII controls that break a line or page.
inline constexpr CharacterSet kWhiteSpace("\t\r  ");

}  // namespace szl
