#include "intrinsics/conversion/composite.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "intrinsics/conversion.h"
#include "runtime/arrays.h"
#include "runtime/maps.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

// One routine inside another. Like any routine, each copy has its own state.
class ElementConverter {
 public:
  explicit ElementConverter(const CallSite& site)
      : from_(site.arguments[0].type),
        has_parameter_(site.arguments.size() > 1),
        routine_(BindConversion(site)) {}

  // Converts an element of the array `args[0]`, with the parameter `args[1]` if there is one.
  bool Convert(Context& context, const Value* args, size_t index, Value& result) {
    // Not made until now, so that no two threads' copies share it.
    if (state_ == nullptr && routine_.make_state) state_ = routine_.make_state();
    const Value operands[] = {ElementAt(args[0], *from_, index),
                              has_parameter_ ? args[1] : Value{}};
    Value converted;
    if (!routine_.function(state_.get(), context, operands, converted)) return false;
    result = converted;
    return true;
  }

 private:
  const Type* from_;
  bool has_parameter_;
  Routine routine_;
  std::shared_ptr<void> state_;
};

std::vector<ElementConverter> BindElements(const CallSite& site) {
  std::vector<ElementConverter> converters;
  for (const CallSite& element : ElementConversions(site)) converters.emplace_back(element);
  return converters;
}

void Push(Heap& heap, Value& array, const Type& element, const Value& value) {
  if (element.is_scalar()) {
    PushScalar(heap, array, value.word);
  } else {
    PushValue(heap, array, value);
  }
}

// Its fields are zero, and all count as present.
Value NewBlankTuple(Heap& heap, const Type& type) {
  const Value tuple = NewPresentTuple(heap, type.fields.size());
  std::fill_n(tuple.fields(), type.fields.size(), Value{});
  return tuple;
}

// Ends the making of `value`: it becomes the result, or is dropped.
bool Conclude(Context& context, bool defined, const Value& value, Value& result) {
  if (defined) {
    result = value;
  } else {
    context.heap.Release(value);
  }
  return defined;
}

}  // namespace

bool ReadsOptionalTexts(const Type& from, const Type& to) {
  if (from.kind != Kind::kArray || to.kind != Kind::kArray) return false;
  const Type& source = *from.element.type;
  const Type& target = *to.element.type;
  return source.is_optional() && source.plain().kind == Kind::kVerbatim && target.is_optional() &&
         target.plain().is_simple() && !target.plain().is_text();
}

std::vector<CallSite> ElementConversions(const CallSite& site) {
  const Type& to = *site.result;
  std::vector<CallSite> elements;
  const Type* source = site.arguments[0].type->element.type;
  if (ReadsOptionalTexts(*site.arguments[0].type, to)) source = &source->plain();
  const auto add = [&](const Type* target) {
    CallSite& element = elements.emplace_back(site);
    element.arguments[0] = {source};
    element.result = target;
    element.element_use.reset();
  };
  if (to.kind == Kind::kMap) add(to.key.type);
  if (to.kind != Kind::kTuple) add(to.element.type);
  for (const Field& field : to.fields) add(field.type);
  return elements;
}

Routine BindArrayToArray(const CallSite& site) {
  return MakeRoutine([element = site.result->element.type, converter = BindElements(site)[0],
                      keeps_absent = ReadsOptionalTexts(*site.arguments[0].type, *site.result)](
                         Context& context, const Value* args, Value& result) mutable {
    Value array;
    for (size_t i = 0; i < args[0].size(); ++i) {
      Value converted = Value::Absent();
      const bool is_absent = keeps_absent && args[0].elements()[i].is_absent();
      if (!is_absent && !converter.Convert(context, args, i, converted)) {
        return Conclude(context, false, array, result);
      }
      Push(context.heap, array, *element, converted);
    }
    return Conclude(context, true, array, result);
  });
}

Routine BindArrayToMap(const CallSite& site) {
  return MakeRoutine([key_type = site.result->key.type, converters = BindElements(site)](
                         Context& context, const Value* args, Value& result) mutable {
    const size_t size = args[0].size();
    if (size % 2 != 0) {
      return context.Undefined(
          "a map needs keys and values in pairs, but the array has {0} elements",
          static_cast<int64_t>(size));
    }
    Value map;
    bool defined = true;
    for (size_t i = 0; defined && i < size; i += 2) {
      Value key;
      Value value;
      defined = converters[0].Convert(context, args, i, key) &&
                converters[1].Convert(context, args, i + 1, value);
      if (defined) {
        context.heap.Release(
            std::exchange(FindOrAddInMap(context.heap, map, *key_type, key), value));
      }
      context.heap.Release(key);
    }
    return Conclude(context, defined, map, result);
  });
}

Routine BindArrayToTuple(const CallSite& site) {
  return MakeRoutine([type = site.result, converters = BindElements(site)](
                         Context& context, const Value* args, Value& result) mutable {
    if (args[0].size() != converters.size()) {
      return context.Undefined("the tuple has {0} fields, but the array has {1} elements",
                               static_cast<int64_t>(converters.size()),
                               static_cast<int64_t>(args[0].size()));
    }
    const Value tuple = NewBlankTuple(context.heap, *type);
    bool defined = true;
    for (size_t i = 0; defined && i < converters.size(); ++i) {
      defined = converters[i].Convert(context, args, i, tuple.fields()[i]);
    }
    return Conclude(context, defined, tuple, result);
  });
}

Routine BindRetype(const CallSite& site) {
  return MakeRoutine([type = site.result](Context&, const Value* args, Value& result) {
    result = RetainArgument(*type, args[0]);
  });
}

}  // namespace szl
