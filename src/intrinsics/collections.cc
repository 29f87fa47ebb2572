// Making, searching and sorting arrays and maps.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "codec/natural_order.h"
#include "intrinsics/groups.h"
#include "kernels/fast_paths.h"
#include "runtime/arrays.h"
#include "runtime/compare.h"
#include "runtime/maps.h"
#include "types/search.h"
#include "types/spelling.h"

namespace szl {
namespace {

// A scalar argument has only its word, so its owner must not be looked at.
Value Share(const Type& type, const Value& value) {
  return type.is_scalar() ? Value{value.word} : Retain(value);
}

bool CheckLength(Context& context, const Value& length) {
  if (length.as_int() < 0) {
    return context.Undefined("new cannot make a value of length {0}", length.as_int());
  }
  if (length.word > kMaxValueSize) ThrowTooLarge(length.word);
  return true;
}

bool NewFilledBytes(Context& context, const Value* args, Value& result) {
  if (!CheckLength(context, args[0])) return false;
  result = NewBytes(context.heap, args[0].word);
  std::fill_n(result.pointer<char>(), result.size(), static_cast<char>(args[1].word));
  return true;
}

bool NewFilledString(Context& context, const Value* args, Value& result) {
  if (!CheckLength(context, args[0])) return false;
  if (!IsStringCharacter(args[1].as_int())) {
    return context.Undefined("a string cannot hold the character code {0}", args[1].as_int());
  }
  char character[4];
  const size_t width = EncodeCharacter(static_cast<char32_t>(args[1].word), character);
  result = NewString(context.heap, args[0].word * width, args[0].word);
  for (size_t i = 0; i < result.size(); i += width) {
    std::memcpy(result.pointer<char>() + i, character, width);
  }
  return true;
}

Routine BindNew(const CallSite& site) {
  switch (site.result->kind) {
    case Kind::kBytes:
      return Always<NewFilledBytes>(site);
    case Kind::kString:
      return Always<NewFilledString>(site);
    case Kind::kMap:
      return MakeRoutine([](Context&, const Value*, Value& result) { result = Value{}; });
    default:
      return MakeRoutine([element = site.result->element.type](Context& context, const Value* args,
                                                               Value& result) {
        if (!CheckLength(context, args[0])) return false;
        result = NewArray(context.heap, *element, args[0].word);
        for (size_t i = 0; i < result.size(); ++i) {
          InitElement(result, *element, i, Share(*element, args[1]));
        }
        return true;
      });
  }
}

Routine BindKeys(const CallSite& site) {
  const Type* key = site.arguments[0].type->key.type;
  return MakeRoutine([key](Context& context, const Value* args, Value& result) {
    const std::span<const MapEntry> entries = MapEntries(args[0]);
    result = NewArray(context.heap, *key, entries.size());
    for (size_t i = 0; i < entries.size(); ++i) {
      InitElement(result, *key, i, Share(*key, entries[i].key));
    }
  });
}

Routine BindValues(const CallSite& site) {
  const Type* element = site.arguments[0].type->element.type;
  return MakeRoutine([element](Context& context, const Value* args, Value& result) {
    const std::span<const MapEntry> entries = MapEntries(args[0]);
    result = NewArray(context.heap, *element, entries.size());
    for (size_t i = 0; i < entries.size(); ++i) {
      InitElement(result, *element, i, Share(*element, entries[i].value));
    }
  });
}

Routine BindHasKey(const CallSite& site) {
  const Type* key = site.arguments[0].type->key.type;
  return MakeRoutine([key](Context&, const Value* args, Value& result) {
    result = Value::Bool(FindInMap(args[0], *key, args[1]) != nullptr);
  });
}

Routine BindLookup(const CallSite& site) {
  const Type* map = site.arguments[0].type;
  return MakeRoutine([key = map->key.type, element = map->element.type](Context&, const Value* args,
                                                                        Value& result) {
    const Value* found = FindInMap(args[0], *key, args[1]);
    result = Share(*element, found != nullptr ? *found : args[2]);
  });
}

Routine BindElement(const CallSite& site) {
  const Type* collection = site.arguments[0].type;
  const Type* element = collection->element.type;
  if (collection->kind == Kind::kMap) {
    return MakeRoutine(
        [key = collection->key.type, element](Context&, const Value* args, Value& result) {
          const Value* found = FindInMap(args[0], *key, args[1]);
          result = found != nullptr ? Share(*element, *found) : Value::Absent();
        });
  }
  const Routine routine = MakeRoutine([element](Context&, const Value* args, Value& result) {
    const size_t index = args[1].word + (args[1].as_int() < 0 ? args[0].size() : 0);
    result = index < args[0].size() ? Retain(ElementAt(args[0], *element, index)) : Value::Absent();
  });
  return kernels::WithKernel(routine, kernels::TakeElement{element->is_scalar()});
}

bool IsOrdered(const Type& type) {
  const auto is_ordered = [](const Field& field) {
    return !field.proto.recursive && IsOrdered(*field.type);
  };
  return type.kind == Kind::kTuple ? std::ranges::all_of(type.fields, is_ordered)
                                   : type.plain().is_simple();
}

// Tuples compare by their first field that differs. Absent values come last.
int CompareOrdered(const Type& type, const Value& a, const Value& b) {
  if (type.kind != Kind::kTuple) {
    if (type.is_optional() && a.is_absent() != b.is_absent()) return a.is_absent() ? 1 : -1;
    return CompareValues(type, a, b);
  }
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (const int sign = CompareOrdered(*type.fields[i].type, a.fields()[i], b.fields()[i])) {
      return sign;
    }
  }
  return 0;
}

// Fills `order` with the indices of the array, by rising element. Equal elements keep their order.
void Rank(const Type& element, const Value& array, std::span<uint64_t> order) {
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint64_t a, uint64_t b) {
    const int sign =
        CompareOrdered(element, ElementAt(array, element, a), ElementAt(array, element, b));
    return sign != 0 ? sign < 0 : a < b;
  });
}

Routine BindSortx(const CallSite& site) {
  const Type* element = site.arguments[0].type->element.type;
  return MakeRoutine([element](Context& context, const Value* args, Value& result) {
    result = NewScalarArray(context.heap, args[0].size());
    Rank(*element, args[0], result.scalars());
  });
}

Routine BindSort(const CallSite& site) {
  const Type* element = site.arguments[0].type->element.type;
  const Kind kind = element->kind;
  if (!element->is_scalar() && !element->is_basic()) {
    return MakeRoutine([element](Context& context, const Value* args, Value& result) {
      std::vector<uint64_t> order(args[0].size());
      Rank(*element, args[0], order);
      result = NewValueArray(context.heap, order.size());
      std::ranges::transform(order, result.elements().begin(),
                             [&](uint64_t i) { return Retain(args[0].elements()[i]); });
    });
  }
  if (BasicType(kind)->is_scalar()) {
    return MakeRoutine([kind](Context& context, const Value* args, Value& result) {
      result = NewScalarArray(context.heap, args[0].size());
      std::ranges::copy(args[0].scalars(), result.scalars().begin());
      std::ranges::sort(result.scalars(), [kind](uint64_t a, uint64_t b) {
        return Compare(kind, Value{a}, Value{b}) < 0;
      });
    });
  }
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    result = NewValueArray(context.heap, args[0].size());
    std::ranges::transform(args[0].elements(), result.elements().begin(), Retain);
    std::ranges::sort(result.elements(), {}, &Value::text);
  });
}

Status ValidateSort(const CallSite& site) {
  const Type& element = *site.arguments[0].type->element.type;
  if (site.arguments.size() > 1) {
    const bool has_function =
        AnyPart(element, [](const Type& part) { return part.kind == Kind::kFunction; });
    return has_function ? Error("functions cannot be sorted") : Status();
  }
  if (!IsOrdered(element)) {
    return Error(
        "without a comparison, only arrays of a basic type, or of tuples of them, can be sorted, "
        "not those of {}",
        Spell(element));
  }
  const bool is_empty = element.kind == Kind::kTuple && element.fields.empty();
  return is_empty ? Error("a tuple with no fields has nothing to be sorted by") : Status();
}

}  // namespace

std::vector<Intrinsic> CollectionIntrinsics() {
  constexpr Effect kPure = Effect::kPure;
  return {
      {"new", "(T, length?: int, element?: E): T",
       "An array, string or bytes value of the type T that holds the element so many times, or "
       "an empty map. Undefined if the length is negative.",
       kPure, BindNew},
      {"keys", "(m: map[K] of V): array of K", "The keys of m, in the order they were added.",
       kPure, BindKeys},
      {"$values", "(m: map[K] of V): array of V", "For `for (k, v in m)`.", kPure, BindValues},
      {"haskey", "(m: map[K] of V, key: K): bool", "Whether m has the key.", kPure, BindHasKey},
      {"lookup", "(m: map[K] of V, key: K, fallback: V): V",
       "m[key], or the fallback if m lacks the key.", kPure, BindLookup},
      {"element", "(a: array of T, index: int): optional T\n(m: map[K] of V, key: K): optional V",
       "a[index] or m[key], or absent if there is none. A negative index counts from the end, so "
       "that -1 is the last.",
       kPure, BindElement},
      {"sort", "(a: array of T, compare?: function(x: T, y: T): int): array of T",
       "The elements of a in rising order. Tuples are compared field by field, and absent values "
       "come last. With a function, x comes before y if it gives less than 0, and after y if it "
       "gives more. Equal elements keep their order.",
       kPure, BindSort, ValidateSort},
      {"sortx", "(a: array of T, compare?: function(x: T, y: T): int): array of int",
       "The indices of a in the order that sort would put its elements.", kPure, BindSortx,
       ValidateSort},
  };
}

}  // namespace szl
