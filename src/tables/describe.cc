#include "tables/describe.h"

#include <algorithm>
#include <vector>

#include "tables/kinds.h"
#include "tables/presence.h"
#include "tables/type_rules.h"
#include "types/spelling.h"

namespace szl {
namespace {

// In the order of SzlType::Kind.
constexpr Kind kCompilerKinds[] = {
    Kind::kBool,        Kind::kInt,      Kind::kUint,   Kind::kFloat,    Kind::kTime,
    Kind::kFingerprint, Kind::kString,   Kind::kBytes,  Kind::kArray,    Kind::kMap,
    Kind::kTuple,       Kind::kOptional, Kind::kNumber, Kind::kVerbatim, Kind::kDuration};

std::optional<SzlType::Kind> PublicKind(Kind kind) {
  const Kind* found = std::ranges::find(kCompilerKinds, kind);
  if (found == std::end(kCompilerKinds)) return std::nullopt;
  return static_cast<SzlType::Kind>(found - kCompilerKinds);
}

std::vector<const Field*> Parts(const Type& type) {
  if (type.kind == Kind::kArray || type.is_optional()) return {&type.element};
  if (type.kind == Kind::kMap) return {&type.key, &type.element};
  std::vector<const Field*> parts;
  for (const Field& field : type.fields) parts.push_back(&field);
  return parts;
}

// Unfolds a graph of types into a tree, which may be endless or exponentially larger.
class Unfolder {
 public:
  // With `uses_sources`, a field declared with `from` goes by its name in the data.
  explicit Unfolder(bool uses_sources = false) : uses_sources_(uses_sources) {}

  Result<SzlType> Unfold(const Type& type) {
    const std::optional<SzlType::Kind> kind = PublicKind(type.kind);
    if (!kind) return Error("a table cannot hold a value of type `{}`", Spell(type));
    if (std::ranges::find(enclosing_, &type) != enclosing_.end()) {
      return Error("a table cannot hold the recursive type `{}`", Spell(type));
    }
    if (enclosing_.size() > kMaxTypeDepth) {
      return Error("a type in a table can nest at most {} deep", kMaxTypeDepth);
    }
    if (++parts_ > kMaxTypeParts) {
      return Error("a type in a table can have at most {} parts", kMaxTypeParts);
    }

    SzlType result{*kind};
    enclosing_.push_back(&type);
    for (const Field* part : Parts(type)) {
      SZL_ASSIGN_OR_RETURN(SzlType part_type, Unfold(*part->type));
      const bool has_source = uses_sources_ && !part->source.empty();
      result.fields.push_back({has_source ? part->source : part->name, std::move(part_type)});
    }
    enclosing_.pop_back();
    return result;
  }

 private:
  const bool uses_sources_;
  std::vector<const Type*> enclosing_;
  size_t parts_ = 0;
};

Result<SzlField> DescribeField(const Field& field, bool uses_sources = false) {
  SZL_ASSIGN_OR_RETURN(SzlType type, Unfolder(uses_sources).Unfold(*field.type));
  return SzlField{field.name, std::move(type), field.is_pattern};
}

}  // namespace

Kind CompilerKind(SzlType::Kind kind) { return kCompilerKinds[static_cast<size_t>(kind)]; }

Result<SzlType> DescribeValue(const Type& type) { return Unfolder().Unfold(type); }

Result<SzlTableType> DescribeTable(const Type& table, std::optional<int64_t> parameter) {
  SzlTableType result{
      .kind = table.table_kind, .aggregates = table.aggregates, .ranking = table.ranking};
  const std::optional<SzlTabKind> kind = FindTableKind(table.table_kind);
  if (parameter && kind && kind->has_parameter) {
    SZL_RETURN_IF_ERROR(CheckTableParameter(*parameter));
    result.parameter = parameter;
  }
  for (const Field& index : table.fields) {
    SZL_ASSIGN_OR_RETURN(result.indices.emplace_back(), DescribeField(index));
  }
  if (table.has_format) {
    result.element = {table.element.name, {SzlType::Kind::kString}};
  } else {
    SZL_ASSIGN_OR_RETURN(result.element,
                         DescribeField(table.element, /*uses_sources=*/table.table_kind == "rows"));
  }
  if (table.weight.type != nullptr) {
    SZL_ASSIGN_OR_RETURN(result.weight, DescribeField(table.weight));
  }
  return result;
}

Result<SzlTableType> DescribeStoredTable(const Type& table, std::optional<int64_t> parameter) {
  SZL_ASSIGN_OR_RETURN(SzlTableType type, DescribeTable(table, parameter));
  if (KeepsPresence(table)) AddPresenceFlags(*table.element.type, type.element.type);
  return type;
}

}  // namespace szl
