#include "results/columns.h"

#include <algorithm>

#include "tables/kinds/rows.h"

namespace szl {
namespace {

bool Contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

// A field goes by its own name, or by its `path` from the outermost tuple if the name is taken.
void Spread(const SzlColumn& column, const std::string& path, std::vector<std::string>& taken,
            std::vector<SzlColumn>& all) {
  if (column.type.kind != SzlType::Kind::kTuple) {
    const std::string& name = Contains(taken, column.name) ? path : column.name;
    all.push_back({ClaimName(name, taken), column.type, column.role});
    return;
  }
  for (size_t place = 1; const SzlField& field : column.type.fields) {
    const std::string& name = field.name;
    const std::string inner =
        fmt::format("{}_{}", path, name.empty() ? std::to_string(place) : name);
    Spread({name.empty() ? inner : name, field.type, column.role}, inner, taken, all);
    ++place;
  }
}

}  // namespace

Columns::Columns(const SzlTabWriter& writer) {
  std::vector<std::string> taken;
  const std::vector<std::string> names = IndexNames(writer.type());
  for (size_t i = 0; i < names.size(); ++i) {
    Spread({names[i], writer.type().indices[i].type}, names[i], taken, all);
  }
  const bool is_rows = IsRowsTable(writer.type());
  index_count = all.size();
  key_count = is_rows ? 0 : index_count;
  for (const SzlColumn& column : std::span(writer.columns()).subspan(is_rows ? names.size() : 0)) {
    Spread(column, column.name, taken, all);
  }
}

SzlType Columns::RowType() const {
  SzlType row = {SzlType::Kind::kTuple};
  for (const SzlColumn& column : all) row.fields.push_back({column.name, column.type});
  return row;
}

const SzlType& PresentType(const SzlType& type) {
  const bool is_optional = type.kind == SzlType::Kind::kArray &&
                           type.fields[0].name == "or_absent" &&
                           type.fields[0].type.kind < SzlType::Kind::kArray;
  return is_optional ? type.fields[0].type : type.plain();
}

std::vector<std::string> IndexNames(const SzlTableType& type) {
  std::vector<std::string> names;
  for (const SzlField& index : type.indices) {
    const std::string number = type.indices.size() > 1 ? std::to_string(names.size() + 1) : "";
    ClaimName(index.name.empty() ? "index" + number : index.name, names);
  }
  return names;
}

std::string ClaimName(const std::string& name, std::vector<std::string>& taken) {
  std::string free = name;
  for (int i = 2; Contains(taken, free); ++i) free = fmt::format("{}_{}", name, i);
  return taken.emplace_back(std::move(free));
}

}  // namespace szl
