#include "types/type.h"

#include <array>

#include "base/assert.h"

namespace szl {

const Type* BasicType(Kind kind) {
  static const auto types = [] {
    std::array<Type, static_cast<size_t>(Kind::kNumber) + 1> basic;
    for (size_t i = 0; i < basic.size(); ++i) basic[i].kind = static_cast<Kind>(i);
    return basic;
  }();
  SZL_ASSERT(HasNoParts(kind));
  return &types[static_cast<size_t>(kind)];
}

const Type* TypePool::ArrayOf(const Type* element) {
  Type* array = New(Kind::kArray);
  array->element.type = element;
  return array;
}

const Type* TypePool::MapOf(const Type* key, const Type* value) {
  Type* map = New(Kind::kMap);
  map->key.type = key;
  map->element.type = value;
  return map;
}

const Type* TypePool::OptionalOf(const Type* type) {
  if (type->is_optional() || type->kind == Kind::kError) return type;
  Type* optional = New(Kind::kOptional);
  optional->element.type = type;
  return optional;
}

}  // namespace szl
