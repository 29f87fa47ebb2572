// The one rule by which a name in a program finds a name in a record, in every format.
//
// A name finds itself. Failing that, it finds one that differs only in case, spaces and
// underscores; then also in the record's punctuation; and then also in the accents of Latin
// letters. So `user_agent` finds "userAgent" and "User-Agent", and `grosse` finds "Größe".
// Punctuation in the program's name always counts: "a.b" does not find "ab".
#pragma once

#include <absl/strings/ascii.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace szl {

// The name by which a field of a tuple is looked for in a record.
inline const std::string& SourceName(const Field& field) {
  return field.source.empty() ? field.name : field.source;
}

// How well two names agree, from worst to best.
enum class Likeness : uint8_t { kNone, kButForAccents, kButForPunctuation, kButForCase, kExact };

// The names that a program wants, each with an index. Most names in a log are not wanted, and
// their first and last letters are enough to tell.
class NameMatcher {
 public:
  // Several indices may have one name, and one index several names.
  void Add(std::string_view wanted, uint32_t index);
  void AddExact(std::string_view wanted, uint32_t index);

  // Calls `visit(index, likeness)` for each wanted name that finds `written`. A name that is wanted
  // just as it is written is found by no other, so fields named `t` and `T` stay apart.
  template <class Visit>
  [[gnu::always_inline]] void ForEachMatch(std::string_view written, Visit visit) const {
    const uint32_t first = buckets_[BucketOf(written)];
    bool is_taken = false;
    for (uint32_t next = first; next != 0; next = entries_[next - 1].next) {
      const Entry& entry = entries_[next - 1];
      if (!SameBytes(entry.name, written)) continue;
      visit(entry.index, Likeness::kExact);
      is_taken = true;
    }
    for (uint32_t next = first; next != 0 && !is_taken; next = entries_[next - 1].next) {
      const Entry& entry = entries_[next - 1];
      if (const Likeness likeness = Compare(entry, written); likeness != Likeness::kNone)
        visit(entry.index, likeness);
    }
  }

 private:
  struct Entry {
    std::string name;
    std::string key;             // Without case and spacing. Empty if it must match exactly.
    std::string unaccented_key;  // Also without accents.
    uint32_t index = 0;
    uint32_t next = 0;  // In the same bucket: its place in entries_ plus one, or 0.
  };

  static constexpr size_t kBuckets = 512;

  // Names that find one another have one bucket.
  [[gnu::always_inline]] static size_t BucketOf(std::string_view name) {
    if (name.empty() || !absl::ascii_isalnum(name.front()) || !absl::ascii_isalnum(name.back()))
        [[unlikely]]
      return BucketOfUnusual(name);
    return BucketOfEnds(name.front(), name.back());
  }
  static size_t BucketOfEnds(uint8_t first, uint8_t last) {
    return ((first | 0x20) * 37 + (last | 0x20)) % kBuckets;
  }
  static size_t BucketOfUnusual(std::string_view name);

  // Names are short, and a call of memcmp would cost more than the rest of the search.
  [[gnu::always_inline]] static bool SameBytes(std::string_view a, std::string_view b) {
    const size_t size = a.size();
    const auto same = [&]<class Word>(Word, size_t at) {
      return std::memcmp(&a[at], &b[at], sizeof(Word)) == 0;
    };
    if (size != b.size() || size == 0) return size == b.size();
    if (size < 4) return a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1];
    if (size < 8) return same(uint32_t{}, 0) && same(uint32_t{}, size - 4);
    for (size_t at = 0; at + 8 < size; at += 8) {
      if (!same(uint64_t{}, at)) return false;
    }
    return same(uint64_t{}, size - 8);
  }

  static Likeness Compare(const Entry& entry, std::string_view written);
  void Append(Entry entry);

  std::array<uint32_t, kBuckets> buckets_ = {};  // As Entry::next.
  std::vector<Entry> entries_;
};

// The rule, for one pair of names.
bool NameFinds(std::string_view wanted, std::string_view written);

// The name in lower case, with "u20ac" for "€", and so for each character beyond ASCII that no
// identifier can have. Dropping them would make "price €" and "price £" one name.
std::string FoldName(std::string_view name);

}  // namespace szl
