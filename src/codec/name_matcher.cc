#include "codec/name_matcher.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "runtime/names.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// Composing takes time that grows with the square of a run of accents, and no field is so named.
constexpr size_t kMaxNameFolded = 1024;

bool IsNameSpacing(char c) { return c == '_' || absl::ascii_isspace(c); }
bool IsNameSpacingOrPunctuation(char c) { return absl::ascii_isspace(c) || absl::ascii_ispunct(c); }
bool IsAsciiName(std::string_view name) { return std::ranges::all_of(name, absl::ascii_isascii); }

// Also makes no-break spaces plain and composes accents. Text that is not UTF-8 stays as it is.
std::string FoldCase(std::string_view name, bool strips_accents) {
  if (name.size() > kMaxNameFolded) return std::string(name);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &folded,
      static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                     UTF8PROC_IGNORE | (strips_accents ? UTF8PROC_STRIPMARK : 0)));
  const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
  return size < 0 ? std::string(name) : std::string(reinterpret_cast<char*>(folded), size);
}

std::string SpellSigns(std::string_view text) {
  std::string spelled;
  while (const size_t size = ValidSequenceLength(text)) {
    const std::string_view character = text.substr(0, size);
    if (size == 1 || IsWord(character)) {
      spelled += character;
    } else {
      spelled += fmt::format("u{:04x}", static_cast<uint32_t>(DecodeCharacter(text.data())));
    }
    text.remove_prefix(size);
  }
  return spelled.append(text);
}

// In scripts other than Latin a mark may be a vowel or a tone, so their marks stay.
std::string FoldNameAndAccents(std::string_view name) {
  if (IsAsciiName(name)) return FoldName(name);
  std::string folded = SpellSigns(FoldCase(name, /*strips_accents=*/true));
  return IsAsciiName(folded) ? folded : FoldName(name);
}

std::string Without(bool (*is_ignored)(char), std::string name) {
  std::erase_if(name, is_ignored);
  return name;
}

// Whether an ASCII name has this key, once the ignored characters are left out.
bool HasKey(std::string_view name, bool (*is_ignored)(char), std::string_view key) {
  for (const char c : name) {
    if (is_ignored(c)) continue;
    if (!key.starts_with(absl::ascii_tolower(c))) return false;
    key.remove_prefix(1);
  }
  return key.empty();
}

// Whether the plain letters and digits that end a name already show that it has another key.
bool EndsOtherwise(std::string_view name, std::string_view key) {
  for (; !name.empty() && absl::ascii_isalnum(name.back()); name.remove_suffix(1)) {
    if (!key.ends_with(absl::ascii_tolower(name.back()))) return true;
    key.remove_suffix(1);
  }
  return false;
}

}  // namespace

std::string FoldName(std::string_view name) {
  return IsAsciiName(name) ? absl::AsciiStrToLower({name.data(), name.size()})
                           : SpellSigns(FoldCase(name, /*strips_accents=*/false));
}

void NameMatcher::Add(std::string_view wanted, uint32_t index) {
  Append({.name = std::string(wanted),
          .key = Without(IsNameSpacing, FoldName(wanted)),
          .unaccented_key = Without(IsNameSpacing, FoldNameAndAccents(wanted)),
          .index = index});
}

void NameMatcher::AddExact(std::string_view wanted, uint32_t index) {
  Append({.name = std::string(wanted), .index = index});
}

void NameMatcher::Append(Entry entry) {
  uint32_t& bucket = buckets_[BucketOf(entry.name)];
  entry.next = bucket;
  entries_.push_back(std::move(entry));
  bucket = entries_.size();
}

size_t NameMatcher::BucketOfUnusual(std::string_view name) {
  std::string folded;
  if (!IsAsciiName(name)) name = folded = FoldNameAndAccents(name);
  while (!name.empty() && IsNameSpacingOrPunctuation(name.front())) name.remove_prefix(1);
  while (!name.empty() && IsNameSpacingOrPunctuation(name.back())) name.remove_suffix(1);
  return name.empty() ? 0 : BucketOfEnds(name.front(), name.back());
}

Likeness NameMatcher::Compare(const Entry& entry, std::string_view written) {
  if (entry.key.empty() ||
      (EndsOtherwise(written, entry.key) && EndsOtherwise(written, entry.unaccented_key)))
    return Likeness::kNone;
  std::string folded;
  std::string unaccented;
  const bool is_ascii = IsAsciiName(written);
  const std::string_view name = is_ascii ? written : std::string_view(folded = FoldName(written));
  if (HasKey(name, IsNameSpacing, entry.key)) return Likeness::kButForCase;
  if (HasKey(name, IsNameSpacingOrPunctuation, entry.key)) return Likeness::kButForPunctuation;
  return HasKey(is_ascii ? written : std::string_view(unaccented = FoldNameAndAccents(written)),
                IsNameSpacingOrPunctuation, entry.unaccented_key)
             ? Likeness::kButForAccents
             : Likeness::kNone;
}

bool NameFinds(std::string_view wanted, std::string_view written) {
  NameMatcher matcher;
  matcher.Add(wanted, 0);
  bool is_found = false;
  matcher.ForEachMatch(written,
                       [&](uint32_t /*index*/, Likeness /*likeness*/) { is_found = true; });
  return is_found;
}

}  // namespace szl
