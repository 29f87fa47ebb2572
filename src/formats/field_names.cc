#include "formats/field_names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include "codec/csv_cells.h"
#include "codec/value_text.h"
#include "runtime/names.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

constexpr size_t kMaxColumnsListed = 50;
constexpr size_t kMaxNameShown = 60;
// Composing takes time that grows with the square of a run of accents, and no field is so named.
constexpr size_t kMaxNameFolded = 1024;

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

// Writes "u20ac" for "€", and so for each character beyond ASCII that no name can have. Dropping
// them would make "price €" and "price £" one name.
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

// The columns by their names, less the characters that do not count.
class NameIndex {
 public:
  NameIndex(std::span<const std::string> names, bool (*is_ignored)(char),
            bool ignores_accents = false)
      : is_ignored_(is_ignored), ignores_accents_(ignores_accents) {
    for (size_t i = 0; i < names.size(); ++i) columns_[Key(names[i])].push_back(i);
  }

  std::vector<size_t> Find(std::string_view name) const {
    const auto found = columns_.find(Key(name));
    return found == columns_.end() ? std::vector<size_t>() : found->second;
  }

 private:
  std::string Key(std::string_view name) const {
    std::string key = SpellSigns(FoldCase(name, ignores_accents_));
    // In scripts other than Latin, a mark may be a vowel or a tone.
    if (ignores_accents_ && !IsPlainAscii(key)) key = SpellSigns(FoldCase(name, false));
    std::erase_if(key, is_ignored_);
    return key;
  }

  bool (*is_ignored_)(char);
  bool ignores_accents_;
  std::map<std::string, std::vector<size_t>> columns_;
};

bool IsSpacing(char c) { return c == '_' || IsCsvSpace(c); }
bool IsSpacingOrPunctuation(char c) { return IsCsvSpace(c) || absl::ascii_ispunct(c); }

// The names come from a file, which may be anything.
std::string Quote(std::string_view name) {
  std::string valid;
  while (!name.empty() && valid.size() < kMaxNameShown) {
    const size_t length = name[0] == '\0' ? 0 : ValidSequenceLength(name);
    if (length == 0) AppendCharacter(kReplacementCharacter, valid);
    valid += name.substr(0, length);
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  std::string quoted;
  AppendStringLiteral(name.empty() ? valid : valid + "...", quoted);
  return quoted;
}

}  // namespace

std::string NameOfField(const Type& tuple, size_t field) {
  const std::string& name = tuple.fields[field].name;
  return name.empty() ? fmt::format("field {}", field + 1) : fmt::format("`{}`", name);
}

std::string AsIdentifier(std::string_view name) {
  const auto is_mark = [](char c) { return c != '_' && IsSpacingOrPunctuation(c); };
  while (!name.empty() && is_mark(name.front())) name.remove_prefix(1);
  while (!name.empty() && is_mark(name.back())) name.remove_suffix(1);
  std::string identifier(name);
  std::ranges::replace_if(identifier, is_mark, '_');
  return identifier;
}

std::string FieldNameFor(std::string_view column) {
  std::string name = AsIdentifier(column);
  if (!IsWord(name)) name = AsIdentifier(SpellSigns(FoldCase(column, /*strips_accents=*/false)));
  if (name.empty() || !IsWord(name)) return "";
  return StartsName(name) ? name : '_' + name;
}

std::string ListColumns(std::span<const std::string> names) {
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), kMaxColumnsListed); ++i) {
    list += (i == 0 ? "" : ", ") + Quote(names[i]);
  }
  if (names.size() > kMaxColumnsListed) {
    list += fmt::format(" and {} more", names.size() - kMaxColumnsListed);
  }
  return list;
}

std::vector<std::string> CsvColumnNames(std::string_view header, char delimiter) {
  std::vector<std::string> names;
  for (CsvCursor cursor(header, delimiter); !cursor.at_end();) {
    const CsvCell cell = cursor.Next();
    std::string& name = names.emplace_back(cell.Text());
    if (cell.doubled_quotes == 0) continue;
    cell.Unescape(name.data());
    name.resize(name.size() - cell.doubled_quotes);
  }
  return names;
}

ColumnMatch MatchColumns(const Type& tuple, std::span<const std::string> names) {
  const NameIndex close(names, IsSpacing);
  const NameIndex loose(names, IsSpacingOrPunctuation);
  const NameIndex unaccented(names, IsSpacingOrPunctuation, /*ignores_accents=*/true);
  ColumnMatch match;
  std::string missing;
  std::string ambiguous;
  for (size_t i = 0; i < tuple.fields.size(); ++i) {
    const std::string& name = tuple.fields[i].name;
    std::vector<size_t> columns = close.Find(name);
    if (columns.empty()) columns = loose.Find(name);
    if (columns.empty()) columns = unaccented.Find(name);
    // `id` does not mean a column `_id` if there is one named `id`.
    if (std::ranges::any_of(columns, [&](size_t column) { return names[column] == name; }))
      std::erase_if(columns,
                    [&](size_t column) { return !absl::EqualsIgnoreCase(names[column], name); });
    if (name.empty()) columns.assign(i < names.size() ? 1 : 0, i);
    if (columns.size() != 1) {
      std::string& list = columns.empty() ? missing : ambiguous;
      list += list.empty() ? "" : ", ";
      list += NameOfField(tuple, i);
    }
    match.found += columns.empty() ? 0 : 1;
    match.columns.push_back(columns.empty() ? ColumnMatch::kNone : columns[0]);
  }
  match.is_ambiguous = !ambiguous.empty();
  if (!missing.empty() || !ambiguous.empty()) {
    match.status = Error("the header has {} column for {}; its columns are {}",
                         missing.empty() ? "more than one" : "no",
                         missing.empty() ? ambiguous : missing, ListColumns(names));
  }
  return match;
}

}  // namespace szl
