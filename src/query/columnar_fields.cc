#include "query/columnar_fields.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/field_names.h"

namespace szl {
namespace {

// Empty for a column that cannot be read.
std::string TypeOfColumn(const Column& column) {
  using Kind = Column::Kind;
  const auto around = [](const std::string& before, const std::string& type) {
    return type.empty() ? "" : before + type;
  };
  switch (column.kind) {
    case Kind::kUnknown:
      return "";
    case Kind::kBool:
      return "bool";
    case Kind::kInt:
      return "int";
    case Kind::kUint:
      return column.width < 8 ? "int" : "uint";
    case Kind::kFloat:
    case Kind::kDecimal:
      return column.kind == Kind::kDecimal && column.scale <= 0 ? "int" : "float";
    case Kind::kInstant:
    case Kind::kWallClock:
    case Kind::kDuration:
      return "time";
    case Kind::kBytes:
      return "bytes";
    case Kind::kDictionary:
      return TypeOfColumn(column.children[0]);
    case Kind::kList:
      return around("array of ", TypeOfColumn(column.children[0]));
    case Kind::kMap: {
      const std::vector<Column>& entry = column.children[0].children;
      return around(fmt::format("map[{}] of ", TypeOfColumn(entry[0])), TypeOfColumn(entry[1]));
    }
    case Kind::kStruct: {
      std::vector<std::string> fields;
      for (const Column& child : column.children) {
        if (!FieldNameFor(child.name).empty() && !TypeOfColumn(child).empty())
          fields.push_back(FieldNameFor(child.name) + ": " + TypeOfColumn(child));
      }
      return fmt::format("proto {{{}}}", fmt::join(fields, ", "));
    }
    default:
      return "string";
  }
}

void AddFieldsOf(const Column& parent, const std::string& prefix,
                 std::span<const SampledField> counted, std::vector<SampledField>& fields) {
  for (const Column& column : parent.children) {
    if (FieldNameFor(column.name).empty()) continue;
    const std::string name = prefix + FieldNameFor(column.name);
    if (column.kind == Column::Kind::kStruct) {
      AddFieldsOf(column, name + '.', counted, fields);
    } else if (const std::string type = TypeOfColumn(column); !type.empty()) {
      // A map was counted as its members.
      const auto seen = std::ranges::find_if(counted, [&](const SampledField& field) {
        return field.name == name || field.name.starts_with(name + '.');
      });
      SampledField& field = fields.emplace_back(seen != counted.end() ? *seen : SampledField());
      field.name = name;
      field.type = type;
    }
  }
}

// Makes `known` a column whose type suits the values of both, if there is one.
void Widen(Column& known, const Column& column) {
  using Kind = Column::Kind;
  if (known.kind == Kind::kStruct && column.kind == Kind::kStruct) {
    MergeColumns(column, known);
  } else if (known.kind == Kind::kList && column.kind == Kind::kList) {
    Widen(known.children[0], column.children[0]);
  } else if (known.kind == Kind::kNull ||
             (TypeOfColumn(known).ends_with("int") && TypeOfColumn(column) == "float")) {
    known = column;
  }
}

}  // namespace

void MergeColumns(const Column& schema, Column& all) {
  for (const Column& column : schema.children) {
    const auto known = std::ranges::find(all.children, column.name, &Column::name);
    known == all.children.end() ? all.children.push_back(column) : Widen(*known, column);
  }
}

std::vector<SampledField> FieldsOfColumns(const Column& schema,
                                          std::span<const SampledField> counted) {
  std::vector<SampledField> fields;
  AddFieldsOf(schema, "", counted, fields);
  return fields;
}

}  // namespace szl
