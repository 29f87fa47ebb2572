#include "lower/value_routines.h"

#include <algorithm>
#include <array>
#include <memory>
#include <unordered_map>
#include <utility>

#include "base/copy_text.h"
#include "codec/natural_order.h"
#include "intrinsics/fingerprint.h"
#include "kernels/fast_paths.h"
#include "runtime/arrays.h"
#include "runtime/compare.h"
#include "runtime/maps.h"
#include "runtime/sequences.h"
#include "runtime/tuples.h"

namespace szl::lower {
namespace {

constexpr const char* kNotACharacter = "a string cannot hold the character code {0}";

void Put(Heap& heap, Value& map, const Type& type, const Value& key, const Value& value) {
  const Value kept = RetainArgument(*type.element.type, value);
  heap.Release(std::exchange(FindOrAddInMap(heap, map, *type.key.type, key), kept));
}

Routine MakeString(size_t count) {
  return MakeRoutine([count](Context& context, const Value* args, Value& result) {
    std::string text;
    for (const Value& code : std::span(args, count)) {
      if (!IsStringCharacter(code.as_int()))
        return context.Undefined(kNotACharacter, code.as_int());
      AppendCharacter(code.word, text);
    }
    result = CopyString(context.heap, text);
    return true;
  });
}

Routine MakeTuple(const Type& type) {
  return MakeRoutine([&type](Context& context, const Value* args, Value& result) {
    const size_t count = type.fields.size();
    result = NewPresentTuple(context.heap, count);
    for (size_t i = 0; i < count; ++i)
      result.fields()[i] = RetainArgument(*type.fields[i].type, args[i]);
  });
}

void TrimIfUnshared(Context& context, const SequenceLayout& layout, const Value& sequence) {
  if (!context.cursor.IsSoleHolder(sequence)) return;
  context.cursor.ForgetPast(sequence);
  layout.Trim(context.heap, sequence);
}

// `string` with the bytes of the characters from `begin` to `end` replaced. Takes it over.
Value ReplaceCharacters(Context& context, const Value& string, size_t begin, size_t end,
                        const Value& middle) {
  const size_t from = context.cursor.Offset(context.heap, string, begin);
  const size_t to = context.cursor.Offset(context.heap, string, end);
  // The cursor's marks stay true if one character replaces another, or all are ASCII.
  const bool same_shape = middle.size() == to - from && middle.characters() == end - begin &&
                          (middle.characters() == 1 || middle.is_ascii());
  if (same_shape && context.cursor.IsSoleHolder(string)) {
    CopyText(middle.text(), string.pointer<char>() + from);
    return string;
  }
  const SequenceLayout layout(*BasicType(Kind::kString));
  // Joined to nothing, `middle` would be shared, and it may be in a caller's buffer.
  const bool is_at_end = to == string.size() && from != 0;
  const Value front = layout.Part(string, 0, from);
  if (is_at_end) TrimIfUnshared(context, layout, front);
  const Value bytes = is_at_end ? layout.Join(context.heap, front, middle)
                                : layout.Splice(context.heap, string, from, to, middle);
  context.heap.Release(string);
  const size_t characters = string.characters() - (end - begin) + middle.characters();
  return Value::String(bytes.text(), characters, bytes.owner);
}

// A slice that is read may reach outside its sequence.
std::pair<size_t, size_t> Clamp(const Value& begin, const Value& end, int64_t length) {
  const int64_t first = std::clamp<int64_t>(begin.as_int(), 0, length);
  return {first, std::clamp<int64_t>(end.as_int(), first, length)};
}

bool BlameKey(Context& context, const Type& key_type, const Value& key) {
  if (key_type.kind == Kind::kInt) return context.Undefined("the map has no key {0}", key.as_int());
  if (key_type.is_text()) return context.Undefined("the map has no key {text}", key.text());
  return context.Undefined("the map has no such key");
}

}  // namespace

ir::NamedRoutine MakeComposite(const Type& type, size_t count) {
  switch (type.kind) {
    case Kind::kString:
      return {"make_string", MakeString(count)};
    case Kind::kTuple:
      return {"make_tuple", MakeTuple(type)};
    case Kind::kBytes:
      return {"make_bytes",
              MakeRoutine([count](Context& context, const Value* args, Value& result) {
                result = NewBytes(context.heap, count);
                for (size_t i = 0; i < count; ++i) result.pointer<uint8_t>()[i] = args[i].word;
              })};
    case Kind::kMap:
      return {"make_map",
              MakeRoutine([&type, count](Context& context, const Value* args, Value& result) {
                for (size_t i = 0; i < count; i += 2) {
                  Put(context.heap, result, type, args[i], args[i + 1]);
                }
              })};
    default:
      return {"make_array", MakeRoutine([&element = *type.element.type, count](
                                            Context& context, const Value* args, Value& result) {
                result = NewArray(context.heap, element, count);
                for (size_t i = 0; i < count; ++i) {
                  InitElement(result, element, i, RetainArgument(element, args[i]));
                }
              })};
  }
}

ir::NamedRoutine Join(const Type& type) {
  return {"join", MakeRoutine([layout = SequenceLayout(type)](Context& context, const Value* args,
                                                              Value& result) {
            result = layout.Join(context.heap, args[0], args[1]);
          })};
}

ir::NamedRoutine AddFingerprints() {
  return {"add_fingerprints", MakeRoutine([](Context&, const Value* args, Value& result) {
            result.word = CombineFingerprints(args[0].word, args[1].word);
          })};
}

ir::NamedRoutine AreEqual(const Type& type) {
  if (type.is_text()) {
    return {"equal_text", MakeRoutine([](Context&, const Value* args, Value& result) {
              result.word = args[0].text() == args[1].text();
            })};
  }
  return {"equal", MakeRoutine([&type](Context&, const Value* args, Value& result) {
            result.word = Equal(type, args[0], args[1]);
          })};
}

ir::NamedRoutine EqualsText(const std::string& constant) {
  Routine routine = MakeRoutine([constant](Context&, const Value* args, Value& result) {
    result.word = args[0].text() == constant;
  });
  routine.fast_path = kernels::ComparisonPath(0, constant, kernels::Placement::kWhole);
  return {"equals_constant", routine};
}

ir::NamedRoutine CompareText(const Type& type) {
  if (type.kind == Kind::kVerbatim) {
    return {"compare_naturally", MakeRoutine([](Context&, const Value* args, Value& result) {
              result = Value::Int(CompareNaturally(args[0].text(), args[1].text()));
            })};
  }
  return {"compare_text", MakeRoutine([](Context&, const Value* args, Value& result) {
            result = Value::Int(args[0].text().compare(args[1].text()));
          })};
}

ir::NamedRoutine CharacterAt() {
  return {"character_at", MakeRoutine([](Context& context, const Value* args, Value& result) {
            const Value& string = args[0];
            if (args[1].word >= string.characters()) {
              return context.Undefined(kIndexOutOfRange, args[1].as_int(), string.characters());
            }
            const size_t offset = context.cursor.Offset(context.heap, string, args[1].word);
            result.word = DecodeCharacter(string.pointer<char>() + offset);
            return true;
          })};
}

ir::NamedRoutine SliceOf(const Type& type) {
  if (type.kind == Kind::kString) {
    const auto slice = [](Context& context, const Value* args, Value& result) {
      const Value& string = args[0];
      const auto [begin, end] = Clamp(args[1], args[2], string.characters());
      const size_t from = context.cursor.Offset(context.heap, string, begin);
      const size_t to = context.cursor.Offset(context.heap, string, end);
      const std::string_view part(string.pointer<char>() + from, to - from);
      result = Retain(Value::String(part, end - begin, string.owner));
    };
    return {"slice_string",
            kernels::WithKernel(MakeRoutine(slice), kernels::SliceText{.is_string = true})};
  }
  Routine routine =
      MakeRoutine([layout = SequenceLayout(type)](Context&, const Value* args, Value& result) {
        const auto [begin, end] = Clamp(args[1], args[2], args[0].size());
        result = Retain(layout.Part(args[0], begin, end));
      });
  if (type.kind == Kind::kBytes) kernels::Append(routine.fast_path, kernels::SliceText{});
  return {"slice", routine};
}

ir::NamedRoutine MapSize() {
  return {"map_size", MakeRoutine([](Context&, const Value* args, Value& result) {
            result.word = MapEntries(args[0]).size();
          })};
}

ir::NamedRoutine MapSlot(const Type& type) {
  return {"map_slot",
          MakeRoutine([&key = *type.key.type](Context& context, const Value* args, Value& result) {
            const Value* location = FindInMap(args[0], key, args[1]);
            result.word = reinterpret_cast<uintptr_t>(location);
            return location != nullptr || BlameKey(context, key, args[1]);
          })};
}

ir::NamedRoutine Unshare(const Type& type) {
  if (type.kind == Kind::kMap) {
    return {"unshare_map", MakeRoutine([](Context& context, const Value* args, Value& result) {
              result = args[0];
              MakeMapExclusive(context.heap, result);
            })};
  }
  if (type.kind == Kind::kTuple) {
    return {"unshare_tuple", MakeRoutine([slots = TupleSlots(type)](
                                             Context& context, const Value* args, Value& result) {
              result = NewTuple(context.heap, slots);
              std::transform(args[0].fields(), args[0].fields() + slots, result.fields(), Retain);
              context.heap.Release(args[0]);
            })};
  }
  return {"unshare", MakeRoutine([layout = SequenceLayout(type)](Context& context,
                                                                 const Value* args, Value& result) {
            result = layout.Copy(context.heap, args[0]);
            context.heap.Release(args[0]);
          })};
}

ir::NamedRoutine Trim(const Type& type) {
  return {"trim", MakeRoutine([layout = SequenceLayout(type)](Context& context, const Value* args,
                                                              Value& /*result*/) {
            TrimIfUnshared(context, layout, args[0]);
          })};
}

ir::NamedRoutine SetCharacter() {
  return {"set_character", MakeRoutine([](Context& context, const Value* args, Value& result) {
            const size_t index = args[1].word;
            const int64_t code = args[2].as_int();
            if (index >= args[0].characters()) {
              return context.Undefined(kIndexOutOfRange, args[1].as_int(), args[0].characters());
            }
            if (!IsStringCharacter(code)) return context.Undefined(kNotACharacter, code);
            std::array<char, 4> bytes;
            const std::string_view text(bytes.data(), EncodeCharacter(code, bytes.data()));
            result = ReplaceCharacters(context, args[0], index, index + 1, Value::String(text, 1));
            return true;
          })};
}

ir::NamedRoutine SetSlice(const Type& type) {
  return {"set_slice",
          MakeRoutine([layout = SequenceLayout(type), is_string = type.kind == Kind::kString](
                          Context& context, const Value* args, Value& result) {
            const size_t begin = args[1].word;
            const size_t end = args[2].word;
            if (begin > end || end > (is_string ? args[0].characters() : args[0].size())) {
              return context.Undefined("cannot assign to the slice [{0}:{1}]: it is out of range",
                                       args[1].as_int(), args[2].as_int());
            }
            result = is_string ? ReplaceCharacters(context, args[0], begin, end, args[3])
                               : layout.Replace(context.heap, args[0], begin, end, args[3]);
            return true;
          })};
}

ir::NamedRoutine SetMapValue(const Type& type) {
  return {"set_map_value", MakeRoutine([&type](Context& context, const Value* args, Value& result) {
            result = args[0];
            Put(context.heap, result, type, args[1], args[2]);
          })};
}

ir::NamedRoutine FindText(std::span<const std::string_view> texts) {
  const auto places = std::make_shared<std::unordered_map<std::string_view, size_t>>();
  for (size_t i = 0; i < texts.size(); ++i) places->emplace(texts[i], i);
  return {"find_text",
          MakeRoutine([places, none = texts.size()](Context&, const Value* args, Value& result) {
            const auto found = places->find(args[0].text());
            result = Value::Uint(found == places->end() ? none : found->second);
          })};
}

}  // namespace szl::lower
