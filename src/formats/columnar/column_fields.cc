#include "formats/columnar/column_fields.h"

#include <algorithm>
#include <limits>

namespace szl {
namespace {

// Empty if the cells are best read as text. Dates are, since a `time` cannot be before 1970, and so
// are decimals with more digits than a `number` is sure to keep.
std::string_view TypeOfColumn(const Column& column) {
  using enum Column::Kind;
  switch (column.kind) {
    case kBool:
      return "bool";
    case kInt:
      return "int";
    case kUint:
      return column.width < sizeof(uint64_t) ? "int" : "uint";
    case kFloat:
      return "float";
    case kDecimal:
      return column.precision <= std::numeric_limits<double>::digits10 ? "number" : "";
    case kInstant:
    case kWallClock:
      return column.is_date() ? "" : "time";
    case kDuration:
      return "duration";
    case kString:
    case kUuid:
      return "string";
    case kBytes:
      return "bytes";
    default:
      return "";
  }
}

SchemaField FieldOfColumn(const Column& stored) {
  using Shape = SchemaField::Shape;
  const Column& column = stored.decoded();
  SchemaField field = {.name = stored.name, .type = std::string(TypeOfColumn(column))};
  field.sampled_type = column.is_date()                        ? "time"
                       : column.kind == Column::Kind::kDecimal ? "number"
                                                               : field.type;
  if (column.kind == Column::Kind::kStruct) {
    field.shape = Shape::kObject;
    AddColumnFields(column, field.members);
  } else if (column.kind == Column::Kind::kList) {
    field.shape = Shape::kArray;
    field.members = {FieldOfColumn(column.children[0])};
  } else if (column.kind == Column::Kind::kMap) {
    const std::vector<Column>& entry = column.children[0].children;
    field.shape = Shape::kMap;
    field.key_type = TypeOfColumn(entry[0].decoded());
    field.members = {FieldOfColumn(entry[1])};
  }
  return field;
}

void MergeField(SchemaField field, std::vector<SchemaField>& fields);

void WidenField(SchemaField& known, SchemaField field) {
  const auto is_number = [](std::string_view type) {
    return type == "int" || type == "uint" || type == "float" || type == "number";
  };
  // A column that is all null has no type of its own.
  const auto is_null = [](const SchemaField& each) {
    return each.shape == SchemaField::Shape::kValue && each.sampled_type.empty();
  };
  if (is_null(field)) return;
  if (is_null(known)) {
    known = std::move(field);
  } else if (known.shape != field.shape || known.type != field.type ||
             known.sampled_type != field.sampled_type) {
    const bool are_numbers = is_number(known.sampled_type) && is_number(field.sampled_type);
    known = {.name = known.name,
             .type = is_number(known.type) && is_number(field.type) ? "number" : "",
             .sampled_type = are_numbers ? "number" : "verbatim"};
  } else if (known.shape == SchemaField::Shape::kObject) {
    for (SchemaField& member : field.members) MergeField(std::move(member), known.members);
  } else if (!known.members.empty()) {
    WidenField(known.members[0], std::move(field.members[0]));
  }
}

void MergeField(SchemaField field, std::vector<SchemaField>& fields) {
  const auto known = std::ranges::find(fields, field.name, &SchemaField::name);
  known == fields.end() ? fields.push_back(std::move(field)) : WidenField(*known, std::move(field));
}

}  // namespace

void AddColumnFields(const Column& schema, std::vector<SchemaField>& fields) {
  for (const Column& column : schema.children) MergeField(FieldOfColumn(column), fields);
}

void CopyExamples(std::span<const SchemaField> counted, std::span<SchemaField> fields) {
  for (SchemaField& field : fields) {
    // The elements of an array have no name.
    const auto seen = std::ranges::find_if(counted, [&](const SchemaField& each) {
      return each.name == field.name || each.name.empty();
    });
    if (seen == counted.end()) continue;
    field.present = seen->present;
    field.example = seen->example;
    CopyExamples(seen->members, field.members);
  }
}

}  // namespace szl
