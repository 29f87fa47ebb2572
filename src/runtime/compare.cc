#include "runtime/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/assert.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"
#include "runtime/hash.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

// Only values of recursive types can nest this deep.
constexpr int kMaxDepth = 10'000;

int Deeper(int depth) {
  if (depth == kMaxDepth) {
    throw FatalError{fmt::format("cannot compare values nested more than {} deep", kMaxDepth)};
  }
  return depth + 1;
}

// An absent recursive field holds a default that contains itself.
bool IsCut(const Type& type, const Value& tuple, size_t field) {
  return type.fields[field].proto.recursive && !PresenceBit(type.fields.size(), field).IsSet(tuple);
}

bool EqualAt(int depth, const Type& type, const Value& a, const Value& b);

bool EqualComposites(int depth, const Type& type, const Value& a, const Value& b) {
  if (type.kind == Kind::kTuple) {
    for (size_t i = 0; i < type.fields.size(); ++i) {
      if (IsCut(type, a, i) != IsCut(type, b, i)) return false;
      if (IsCut(type, a, i)) continue;
      if (!EqualAt(depth, *type.fields[i].type, a.fields()[i], b.fields()[i])) return false;
    }
    return true;
  }
  const Type& element = *type.element.type;
  if (type.kind == Kind::kMap) {
    return MapEntries(a).size() == MapEntries(b).size() &&
           std::ranges::all_of(MapEntries(a), [&](const MapEntry& entry) {
             const Value* other = FindInMap(b, *type.key.type, entry.key);
             return other != nullptr && EqualAt(depth, element, entry.value, *other);
           });
  }
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (!EqualAt(depth, element, ElementAt(a, element, i), ElementAt(b, element, i))) return false;
  }
  return true;
}

bool EqualAt(int depth, const Type& type, const Value& a, const Value& b) {
  switch (type.kind) {
    case Kind::kFloat:
      return a.as_float() == b.as_float();
    case Kind::kString:
    case Kind::kBytes:
    case Kind::kVerbatim:
      return a.text() == b.text();
    case Kind::kNumber:
      return Number(a) == Number(b);
    case Kind::kOptional:
      if (a.is_absent() || b.is_absent()) return a.is_absent() && b.is_absent();
      return EqualAt(depth, type.plain(), a, b);
    case Kind::kArray:
    case Kind::kMap:
    case Kind::kTuple:
      return EqualComposites(Deeper(depth), type, a, b);
    case Kind::kFunction:
      return a.word == b.word && a.extent == b.extent;
    default:
      return a.word == b.word;
  }
}

uint64_t HashAt(int depth, const Type& type, const Value& value) {
  uint64_t hash = 0;
  switch (type.kind) {
    case Kind::kFloat:
      return Mix(0, value.as_float() == 0 ? 0 : value.word);  // -0.0 equals 0.0.
    case Kind::kString:
    case Kind::kBytes:
    case Kind::kVerbatim:
      return HashText(value.text());
    case Kind::kNumber: {
      const Value number = Number(value).Canonical().value();
      return Mix(number.extent, number.word);
    }
    case Kind::kOptional:
      return value.is_absent() ? Mix(Value::kAbsent, 0) : HashAt(depth, type.plain(), value);
    case Kind::kArray:
      for (size_t i = 0; i < value.size(); ++i) {
        const Type& element = *type.element.type;
        hash = Mix(hash, HashAt(Deeper(depth), element, ElementAt(value, element, i)));
      }
      return hash;
    case Kind::kTuple:
      for (size_t i = 0; i < type.fields.size(); ++i) {
        if (IsCut(type, value, i)) continue;
        hash = Mix(hash, HashAt(Deeper(depth), *type.fields[i].type, value.fields()[i]));
      }
      return hash;
    case Kind::kMap:  // A sum, since equal maps may differ in order.
      for (const MapEntry& entry : MapEntries(value)) {
        hash += Mix(Mix(0, HashAt(Deeper(depth), *type.key.type, entry.key)),
                    HashAt(Deeper(depth), *type.element.type, entry.value));
      }
      return hash;
    default:
      return Mix(0, value.word);
  }
}

template <class T>
int Order(T a, T b) {
  return int{a > b} - int{a < b};
}

}  // namespace

bool Equal(const Type& type, const Value& a, const Value& b) { return EqualAt(0, type, a, b); }

int Compare(Kind kind, const Value& a, const Value& b) {
  switch (kind) {
    case Kind::kInt:
    case Kind::kDuration:
      return Order(a.as_int(), b.as_int());
    case Kind::kNumber:
      return Compare(Number(a), Number(b));
    case Kind::kVerbatim:
      SZL_UNREACHABLE();
    case Kind::kFloat:
      return Order(std::isnan(a.as_float()), std::isnan(b.as_float())) +
             Order(a.as_float(), b.as_float());
    case Kind::kString:
    case Kind::kBytes:
      return a.text().compare(b.text());
    default:
      return Order(a.word, b.word);
  }
}

uint64_t Hash(const Type& type, const Value& value) { return HashAt(0, type, value); }

}  // namespace szl
