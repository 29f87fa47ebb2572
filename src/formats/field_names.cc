#include "formats/field_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "codec/csv_cells.h"
#include "codec/value_text.h"
#include "runtime/names.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

constexpr size_t kMaxColumnsListed = 50;
constexpr size_t kMaxNameShown = 60;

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

// The column whose name best matches one field, and whether there is a tie.
struct BestColumns {
  void Offer(size_t offered, Likeness offered_likeness) {
    if (offered_likeness < likeness) return;
    is_tied = offered_likeness == likeness;
    if (!is_tied) column = offered;
    likeness = offered_likeness;
  }

  size_t column = ColumnMatch::kNone;
  Likeness likeness = Likeness::kNone;
  bool is_tied = false;
};

void OfferColumns(const NameMatcher& matcher, std::span<const std::string> names,
                  std::span<BestColumns> best) {
  for (size_t column = 0; column < names.size(); ++column) {
    matcher.ForEachMatch(names[column], [&](uint32_t field, Likeness likeness) {
      best[field].Offer(column, likeness);
    });
  }
}

std::vector<BestColumns> FindBestColumns(const Type& tuple, std::span<const std::string> names) {
  const std::vector<Field>& fields = tuple.fields;
  std::vector<BestColumns> best(fields.size());
  NameMatcher all;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].name.empty()) all.Add(SourceName(fields[i]), i);
    if (fields[i].name.empty() && i < names.size()) best[i].column = i;
  }
  OfferColumns(all, names, best);
  // A column that matches one field exactly was offered only to that field, so retry the unmatched
  // fields one by one.
  for (size_t i = 0; i < fields.size(); ++i) {
    if (best[i].column != ColumnMatch::kNone || fields[i].name.empty()) continue;
    NameMatcher one;
    one.Add(SourceName(fields[i]), i);
    OfferColumns(one, names, best);
  }
  return best;
}

}  // namespace

std::string NameOfField(const Type& tuple, size_t field) {
  const std::string& name = SourceName(tuple.fields[field]);
  return name.empty() ? fmt::format("field {}", field + 1) : fmt::format("`{}`", name);
}

std::string AsIdentifier(std::string_view name) {
  const auto is_mark = [](char c) { return c != '_' && (IsCsvSpace(c) || absl::ascii_ispunct(c)); };
  while (!name.empty() && is_mark(name.front())) name.remove_prefix(1);
  while (!name.empty() && is_mark(name.back())) name.remove_suffix(1);
  std::string identifier(name);
  std::ranges::replace_if(identifier, is_mark, '_');
  return identifier;
}

std::string FieldNameFor(std::string_view column) {
  std::string name = AsIdentifier(column);
  if (!IsWord(name)) name = AsIdentifier(FoldName(column));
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

std::string PositionalName(size_t column) { return fmt::format("field{}", column); }

std::optional<size_t> PositionNamed(std::string_view name) {
  constexpr size_t kMostDigits = 6;
  if (!name.starts_with(kAllPositions)) return std::nullopt;
  name.remove_prefix(kAllPositions.size());
  if (name.empty() || name.size() > kMostDigits || !std::ranges::all_of(name, absl::ascii_isdigit))
    return std::nullopt;
  return std::stoul(std::string(name));
}

std::vector<size_t> PlacesOfFields(const Type& tuple, std::span<const std::string> names) {
  std::vector<size_t> places;
  for (const Field& field : tuple.fields) {
    const auto named =
        field.type->is_optional() ? std::ranges::find(names, SourceName(field)) : names.end();
    places.push_back(named != names.end() ? named - names.begin() : places.size());
  }
  return places;
}

std::vector<std::string> DistinctColumnNames(std::vector<std::string> names) {
  std::map<std::string, size_t> counts;
  for (const std::string& name : names) ++counts[name];
  size_t named = names.size();
  while (named > 0 && names[named - 1].empty()) --named;
  std::map<std::string, size_t> numbers;
  for (size_t i = 0; i < named; ++i) {
    const std::string written = names[i];
    if (written.empty()) names[i] = PositionalName(i);
    while (!written.empty() && counts[written] > 1 && counts.contains(names[i]))
      names[i] = fmt::format("{}_{}", written, ++numbers[written]);
  }
  return names;
}

ColumnMatch MatchColumns(const Type& tuple, std::span<const std::string> names) {
  ColumnMatch match;
  std::string missing;
  std::string ambiguous;
  for (const BestColumns& best : FindBestColumns(tuple, names)) {
    const size_t field = match.columns.size();
    const bool is_found = best.column != ColumnMatch::kNone;
    if (is_found ? best.is_tied : !tuple.fields[field].type->is_optional()) {
      std::string& list = is_found ? ambiguous : missing;
      list += list.empty() ? "" : ", ";
      list += NameOfField(tuple, field);
    }
    match.found += is_found ? 1 : 0;
    match.columns.push_back(best.column);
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
