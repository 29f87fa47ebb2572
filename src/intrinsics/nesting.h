// For code that walks a whole value by recursion.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/context.h"
#include "runtime/tuples.h"
#include "types/type.h"

namespace szl {

// A value of a recursive type can nest without bound, and the stack cannot.
inline constexpr int kMaxValueNesting = 1000;

inline bool NestedTooDeeply(Context& context) {
  return context.Undefined("the value is nested more than {0} levels deep",
                           int64_t{kMaxValueNesting});
}

// Whether a field holds the default of a recursive message, which contains itself.
inline bool IsEndlessDefault(const Type& type, const Value& tuple, size_t field) {
  return type.fields[field].proto.recursive && !PresenceBit(type.fields.size(), field).IsSet(tuple);
}

}  // namespace szl
