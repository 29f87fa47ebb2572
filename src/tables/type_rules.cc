#include "tables/type_rules.h"

#include <algorithm>

namespace szl {
namespace {

using enum SzlType::Kind;

constexpr int64_t kMaxRowsPerKey = 1'000'001;

bool AllFields(const SzlType& tuple, bool (*rule)(const SzlType&)) {
  return std::ranges::all_of(tuple.fields, rule, &SzlField::type);
}

SzlColumn ColumnOfField(const SzlField& field, const char* default_name, SzlColumn::Role role) {
  return {field.name.empty() ? default_name : field.name, field.type, role};
}

}  // namespace

bool IsScalar(const SzlType& type) { return type.kind < kString || type.kind == kDuration; }

bool IsText(const SzlType& type) {
  return type.kind == kString || type.kind == kBytes || type.kind == kVerbatim;
}

bool IsOrdered(const SzlType& type) {
  if (type.kind == kTuple || type.is_optional()) return AllFields(type, IsOrdered);
  return type.kind != kArray && type.kind != kMap;
}

bool IsRank(const SzlType& type) { return !type.is_optional() && IsOrdered(type); }

bool IsNumeric(const SzlType& type) {
  if (type.kind == kTuple) return AllFields(type, IsNumeric);
  return type.kind == kInt || type.kind == kUint || type.kind == kFloat;
}

bool IsAddable(const SzlType& type) {
  if (type.kind == kTuple) return AllFields(type, IsAddable);
  if (type.kind == kMap) return IsAddable(type.fields[1].type);
  return type.kind == kTime || type.kind == kDuration || IsNumeric(type);
}

SzlType AsFloats(SzlType type) {
  if (type.kind != kTuple) return {kFloat};
  for (SzlField& field : type.fields) field.type = AsFloats(std::move(field.type));
  return type;
}

Status BadElement(const SzlTableType& type, std::string_view needs) {
  return Error("`{}` needs its element to be {}, not `{}`", type.kind, needs,
               type.element.type.ToString());
}

Status BadWeight(const SzlTableType& type, std::string_view needs) {
  return Error("`{}` needs its weight to be {}, not `{}`", type.kind, needs,
               type.weight->type.ToString());
}

Status CheckRowCount(const SzlTableType& type) {
  if (*type.parameter <= kMaxRowsPerKey) return {};
  return Error("the parameter of `{}` can be at most {}, not {}", type.kind, kMaxRowsPerKey,
               *type.parameter);
}

SzlColumn ElementColumn(const SzlTableType& type) {
  return ColumnOfField(type.element, "value", SzlColumn::Role::kValue);
}

SzlColumn WeightColumn(const SzlTableType& type) {
  return ColumnOfField(*type.weight, "weight", SzlColumn::Role::kWeight);
}

}  // namespace szl
