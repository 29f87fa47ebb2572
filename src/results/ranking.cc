#include "results/ranking.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/suggest.h"
#include "tables/presence.h"

namespace szl {
namespace {

std::string_view WithoutDirection(std::string_view name) {
  return name.substr(name.starts_with('-') || name.starts_with('+') ? 1 : 0);
}

}  // namespace

std::vector<SortColumn> FindSortColumns(std::span<const std::string> names,
                                        const Columns& columns) {
  std::vector<SortColumn> found;
  for (const std::string& name : names) {
    const auto column = std::ranges::find(columns.all, WithoutDirection(name), &SzlColumn::name);
    if (column == columns.all.end()) continue;
    found.push_back({static_cast<size_t>(column - columns.all.begin()), name.starts_with('-')});
  }
  return found;
}

Status CheckSortColumns(std::span<const std::string> names, std::span<const Columns> tables) {
  std::vector<std::string_view> known;
  for (const Columns& columns : tables) {
    for (const SzlColumn& column : columns.all) {
      if (column.type.kind == SzlType::Kind::kBool && column.name.starts_with(FlagName("")))
        continue;
      if (std::ranges::count(known, column.name) == 0) known.emplace_back(column.name);
    }
  }
  for (const std::string& given : names) {
    const std::string_view name = WithoutDirection(given);
    if (std::ranges::count(known, name) != 0) continue;
    if (known.empty()) return Error("there is no table to sort by `{}`", name);
    if (const auto nearest = NearestName(name, known)) {
      return Error("there is no column `{}` to sort by; did you mean `{}`?", name, *nearest);
    }
    return Error("there is no column `{}` to sort by; the columns are {}", name,
                 fmt::join(known, ", "));
  }
  return {};
}

}  // namespace szl
