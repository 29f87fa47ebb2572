// key=value pairs, with spaces between them. A value may be in either kind of quotes, and a key
// alone is "true".

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "codec/csv_cells.h"
#include "formats/field_names.h"
#include "formats/format.h"
#include "formats/scanning.h"
#include "runtime/names.h"
#include "simd/bit_string.h"
#include "simd/dispatch.h"
#include "tables/packing.h"

namespace szl {
namespace {

class LogfmtParser final : public RecordParser {
 public:
  explicit LogfmtParser(const ParserOptions& options) : wants_all_(options.tuple == nullptr) {
    std::vector<std::string> names;
    for (size_t i = 0; !wants_all_ && i < options.tuple->fields.size(); ++i) {
      const std::string& name = SourceName(options.tuple->fields[i]);
      if (std::ranges::count(names, name) != 0) continue;
      matcher_.Add(name, names.size());
      names.push_back(name);
    }
    named_in_.resize(names.size());
    SetNames(Fields::kVarying, std::move(names));
  }

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    DropTexts();
    std::ranges::fill(pieces_, std::string_view());
    if (!wants_all_) {
      ++record_number_;
      return ForEachPair(context, record,
                         [&](std::string_view key, std::string_view value)
                             SZL_SIMD_KERNEL { Fill(FieldOf(key), value); });
    }
    std::vector<std::string> keys;
    std::vector<std::string_view> values;
    const bool fits =
        ForEachPair(context, record, [&](std::string_view key, std::string_view value) {
          keys.emplace_back(key);
          values.push_back(value);
        });
    SetNames(Fields::kVarying, std::move(keys));
    pieces_ = std::move(values);
    return fits;
  }

 private:
  // The field that a key fills, if any.
  struct Match {
    uint32_t field = UINT32_MAX;
    bool is_exact = false;
  };

  // A key of at most 16 bytes that has been looked up, at its place in a cache.
  struct KnownKey {
    __uint128_t bytes = 0;
    size_t size = 0;
    Match match;
  };

  // `@level` stands for `level` only in a record that has no `level`.
  [[gnu::always_inline]] void Fill(Match match, std::string_view value) {
    if (match.field >= pieces_.size()) return;
    if (match.is_exact) named_in_[match.field] = record_number_;
    if (match.is_exact || named_in_[match.field] != record_number_) pieces_[match.field] = value;
  }

  template <class Chunk>
  [[gnu::always_inline]] void MarkStops(std::string_view record) {
    const size_t words = record.size() / simd::kChunkSize + 2;
    if (key_ends_.size() < words) {
      key_ends_.resize(words);
      value_ends_.resize(words);
    }
    size_t word = 0;
    for (size_t base = 0; base < record.size(); base += simd::kChunkSize, ++word) {
      const Chunk chunk(&record[base]);
      const uint64_t all = simd::FirstBits(record.size() - base);
      value_ends_[word] = chunk.Equal(' ', '\t', '\n') & all;
      key_ends_[word] = value_ends_[word] | (chunk.Equal('=') & all);
    }
    key_ends_[word] = value_ends_[word] = 0;
  }

  template <class Visit>
  bool ForEachPair(Context& context, std::string_view text, Visit visit) {
    return simd::Dispatch([&]<class Chunk>() SZL_SIMD_KERNEL {
      const std::string_view record = text;
      MarkStops<Chunk>(record);
      const uint64_t* const key_ends = key_ends_.data();
      const uint64_t* const value_ends = value_ends_.data();
      bool has_pair = false;
      bool may_close_apostrophe = true;
      for (size_t at = 0; at < record.size(); ++at) {
        size_t start = at;
        at = simd::FindBit(key_ends, at, record.size());
        std::string_view key(&record[start], at - start);
        // Go's slog quotes a key that has a space.
        if (record[start] == '"') [[unlikely]] {
          if (const size_t end = record.find('"', start + 1);
              end != std::string_view::npos && record.substr(end).starts_with("\"=")) {
            key = record.substr(start + 1, end - start - 1);
            start = at = end + 1;
          }
        }
        if (at == record.size() || record[at] != '=') {
          if (!key.empty()) visit(key, "true");
          continue;
        }
        const size_t value_start = ++at;
        has_pair = true;
        if (at < record.size() && record[at] == '\'' && may_close_apostrophe) [[unlikely]] {
          const size_t end = FindClosingApostrophe(record, at + 1);
          may_close_apostrophe = end < record.size();
          if (may_close_apostrophe) {
            visit(key, WithoutEscapedApostrophes(record.substr(at + 1, end - at - 1)));
            at = end;
            continue;
          }
        }
        if (at == record.size() || record[at] != '"') {
          at = simd::FindBit(value_ends, start, record.size());
          visit(key, UnlessDash({record.data() + value_start, at - value_start}));
          continue;
        }
        bool has_escapes = false;
        at = FindClosingQuote<Chunk>(record, at + 1, has_escapes);
        if (at == record.size())
          return Misfit(context, "logfmt", AsIdentifier(key.substr(0, 40)), record,
                        &record[value_start]);
        const std::string_view value(&record[value_start + 1], at - value_start - 1);
        visit(key, has_escapes ? UndoBackslashes(value, NewText()) : value);
      }
      return has_pair || context.Undefined("{text} has no key=value, so it is not logfmt", record);
    });
  }

  // Apostrophes within a value are seldom escaped, so the closing one is that before a space.
  static size_t FindClosingApostrophe(std::string_view record, size_t at) {
    while ((at = FindAny(record, at, '\'')) + 1 < record.size() &&
           (!IsCsvSpace(record[at + 1]) || record[at - 1] == '\\'))
      ++at;
    return at;
  }

  std::string_view WithoutEscapedApostrophes(std::string_view value) {
    if (value.find("\\'") == std::string_view::npos) return value;
    return NewText() = absl::StrReplaceAll({value.data(), value.size()}, {{"\\'", "'"}});
  }

  // `key` is padded.
  [[gnu::always_inline]] Match FieldOf(std::string_view key) {
    if (key.size() - 1 >= sizeof(KnownKey::bytes)) [[unlikely]]
      return FieldOfUnusual(key);
    const __uint128_t bytes = LoadWord<__uint128_t>(key.data()) & LowBytes(key.size());
    const auto folded = static_cast<uint64_t>(bytes + (bytes >> 64) * 31);
    // The cache is two-way, so that two colliding keys do not keep evicting each other.
    KnownKey* const known = &known_[folded * 0x9e37'79b9'7f4a'7c15 >> 56];
    for (const KnownKey& place : std::span(known, 2)) {
      if (place.bytes == bytes && place.size == key.size()) [[likely]]
        return place.match;
    }
    known[1] = std::exchange(known[0], {bytes, key.size(), FindField(key)});
    return known[0].match;
  }

  Match FieldOfUnusual(std::string_view key) {
    constexpr size_t kMostLongKeys = 1024;
    constexpr size_t kLongestKept = 256;
    if (key.empty()) return {};
    if (key.size() > kLongestKept) return FindField(key);
    if (const auto known = long_keys_.find(key); known != long_keys_.end()) return known->second;
    if (long_keys_.size() == kMostLongKeys) long_keys_.clear();
    return long_keys_[std::string(key)] = FindField(key);
  }

  Match FindField(std::string_view key) const {
    Match match;
    matcher_.ForEachMatch(key, [&](uint32_t field, Likeness likeness) {
      match = {field, likeness == Likeness::kExact};
    });
    return match;
  }

  bool wants_all_;
  NameMatcher matcher_;
  std::vector<KnownKey> known_{257};
  std::map<std::string, Match, std::less<>> long_keys_;
  uint64_t record_number_ = 0;
  std::vector<uint64_t> named_in_;  // For each field, the last record that had its exact name.

  // A bit for each byte of the record.
  std::vector<uint64_t> key_ends_;
  std::vector<uint64_t> value_ends_;
};

// Plain text with a pair somewhere in it parses too, so a line must start with a pair.
bool BeginsWithPair(std::string_view line) {
  if (line.starts_with('"')) return line.substr(FindAny(line, 1, '"')).starts_with("\"=");
  const size_t end = FindNear(line, 0, '=', ' ', '\t', ',', ':', '{', '[', '<');
  return end > 0 && end < line.size() && line[end] == '=';
}

bool LooksLikeLogfmt(std::span<const std::string_view> lines) {
  return IsTrueOfMostEntries(lines, [](std::string_view line) {
    std::string key(line.substr(0, line.find('=')));
    std::ranges::replace_if(key, [](char c) { return c == '.' || c == '-' || c == '@'; }, '_');
    return BeginsWithPair(line) && IsWord(key);
  });
}

}  // namespace

extern const Format kLogfmtFormat = {.name = "logfmt",
                                     .summary = "key=value pairs",
                                     .new_parser = NewParser<LogfmtParser>,
                                     .recognize = LooksLikeLogfmt,
                                     .begins = BeginsWithPair};

}  // namespace szl
