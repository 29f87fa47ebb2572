#include "lower/table_reads.h"

#include <string>
#include <string_view>

#include "base/assert.h"
#include "lower/host.h"
#include "results/table_reader.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/strings.h"
#include "runtime/tuples.h"
#include "tables/describe.h"
#include "tables/number_encoding.h"
#include "tables/presence.h"
#include "tables/stores/leaf_encoder.h"

namespace szl::lower {
namespace {

// From the encoding of sawzall/encoding.h to an owned value. For the flags, see tables/presence.h.
Value DecodeValue(Heap& heap, const Type& type, SzlDecoder& in, bool has_flags);

Value DecodeString(Heap& heap, std::string_view text) {
  const Value bytes = CopyBytes(heap, text);
  if (IsPlainAscii(text)) return Value::String(bytes.text(), text.size(), bytes.owner);
  const Value string = DecodeUtf8(heap, bytes);
  heap.Release(bytes);
  return string;
}

Value DecodeVerbatim(Heap& heap, SzlDecoder& in) {
  std::string scratch;
  return CopyBytes(heap, in.GetVerbatim(scratch));
}

Value DecodeOptional(Heap& heap, const Type& type, SzlDecoder& in, bool has_flags) {
  return in.GetPresent() ? DecodeValue(heap, *type.element.type, in, has_flags) : Value::Absent();
}

Value DecodeArray(Heap& heap, const Type& element, SzlDecoder& in, bool has_flags) {
  Value array;
  while (in.GetNext()) {
    const Value next = DecodeValue(heap, element, in, has_flags);
    element.is_scalar() ? PushScalar(heap, array, next.word) : PushValue(heap, array, next);
  }
  return array;
}

Value DecodeMap(Heap& heap, const Type& type, SzlDecoder& in, bool has_flags) {
  Value map;
  while (in.GetNext()) {
    const Value key = DecodeValue(heap, *type.key.type, in, has_flags);
    const Value element = DecodeValue(heap, *type.element.type, in, has_flags);
    FindOrAddInMap(heap, map, *type.key.type, key) = element;
    heap.Release(key);
  }
  return map;
}

// Most fields of a result are counts and totals, which this reads with no call.
[[gnu::always_inline]] inline bool TakeWhole(const Type& type, std::string_view& rest,
                                             Value& value) {
  std::string_view after = rest;
  if (type.is_optional()) {
    if (!after.starts_with('\0')) return false;
    after.remove_prefix(1);
  }
  int64_t whole = 0;
  const Kind kind = type.plain().kind;
  if (kind == Kind::kInt && TakePackedInt(after, whole)) {
    value = Value::Int(whole);
  } else if (kind == Kind::kNumber && TakeSmallWhole(after, whole)) {
    value = Number::Int(whole).value();
  } else {
    return false;
  }
  rest = after;
  return true;
}

Value DecodeTuple(Heap& heap, const Type& type, SzlDecoder& in, bool has_flags) {
  const Value tuple = NewPresentTuple(heap, type.fields.size());
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (std::string_view rest = in.rest();
        TakeWhole(*type.fields[i].type, rest, tuple.fields()[i])) {
      in = SzlDecoder(rest);
    } else {
      tuple.fields()[i] = DecodeValue(heap, *type.fields[i].type, in, has_flags);
    }
  }
  for (size_t i = 0; has_flags && type.is_proto && i < type.fields.size(); ++i) {
    if (HasPresenceFlag(type, type.fields[i]) && !in.GetBool())
      PresenceBit(type.fields.size(), i).Clear(tuple);
  }
  return tuple;
}

Value DecodeValue(Heap& heap, const Type& type, SzlDecoder& in, bool has_flags) {
  switch (type.kind) {
      // clang-format off
    case Kind::kBool:     return Value::Bool(in.GetBool());
    case Kind::kInt:
    case Kind::kDuration: return Value::Int(in.GetInt());
    case Kind::kFloat:    return Value::Float(in.GetFloat());
    case Kind::kNumber:   return GetNumber(in).value();
    case Kind::kString:   return DecodeString(heap, in.GetString());
    case Kind::kBytes:    return CopyBytes(heap, in.GetBytes());
    case Kind::kVerbatim: return DecodeVerbatim(heap, in);
    case Kind::kArray:    return DecodeArray(heap, *type.element.type, in, has_flags);
    case Kind::kMap:      return DecodeMap(heap, type, in, has_flags);
    case Kind::kTuple:    return DecodeTuple(heap, type, in, has_flags);
    case Kind::kOptional: return DecodeOptional(heap, type, in, has_flags);
    default:              return Value::Uint(in.GetUint());
      // clang-format on
  }
}

// What the routines know of the table that they read.
struct TableToRead {
  TableReader& reader(Context& context) const {
    return *static_cast<Host&>(context).readers[number];
  }

  const KeyResult* Checked(Context& context, const KeyResult* found) const {
    if (found != nullptr) return found;
    const Status status = reader(context).status();
    if (!status.ok()) throw FatalError{status.message()};
    return nullptr;
  }

  const KeyResult* At(Context& context, const Value& position) const {
    return Checked(context, reader(context).At(position.word));
  }

  bool DecodeResult(Context& context, const KeyResult* found, const Type& type,
                    Value& result) const {
    if (found == nullptr) {
      context.cause.Set("nothing was emitted to `{note}` with this key", "", name);
      return false;
    }
    if (found->result.empty() && !(type.kind == Kind::kTuple && type.fields.empty())) {
      context.cause.Set("`{note}` has no result for this key, as when a set overflows", "", name);
      return false;
    }
    SzlDecoder in(found->result);
    result = DecodeValue(context.heap, type, in, has_flags);
    if (in.ok() && in.rest().empty()) return true;
    throw FatalError{fmt::format("table `{}`: {}", name, in.Finish().message())};
  }

  size_t number;
  std::string_view name;
  bool has_flags;
};

// Keeps its latest result, so that `t[][i]` in a loop does not decode the whole array each time.
class ResultOfKey {
 public:
  ResultOfKey(TableToRead table, std::span<const SzlField> indices, const Type& type)
      : table_(table), encoder_(indices), type_(type) {}

  bool operator()(Context& context, const Value* leaves, Value& result) {
    const std::string_view key = encoder_.Encode(leaves);
    if (run_ != context.run || key != key_) {
      Value next;
      const KeyResult* found = table_.Checked(context, table_.reader(context).Find(key));
      if (!table_.DecodeResult(context, found, type_, next)) return false;
      if (run_ == context.run) context.heap.Release(result_);
      run_ = context.run;
      key_ = key;
      result_ = next;
    }
    result = Retain(result_);
    return true;
  }

 private:
  TableToRead table_;
  LeafEncoder encoder_;
  const Type& type_;

  uint64_t run_ = UINT64_MAX;  // The heap is reset after each.
  std::string key_;
  Value result_;
};

}  // namespace

ir::NamedRoutine BindTableRead(const tree::ReadTable& read, const tree::Variable& variable,
                               const Type& type) {
  const TableToRead table = {read.table, variable.name, KeepsPresence(*variable.type)};
  std::vector<SzlField> indices = DescribeTable(*variable.type, std::nullopt)->indices;
  switch (read.what) {
    case tree::ReadTable::What::kResultOfKey:
      return {"result_of_key", MakeRoutine(ResultOfKey(table, indices, type))};
    case tree::ReadTable::What::kHasKeyAt:
      return {"has_key_at",
              MakeRoutine([table](Context& context, const Value* args, Value& result) {
                result = Value::Bool(table.At(context, args[0]) != nullptr);
              })};
    case tree::ReadTable::What::kIndexAt:
      indices.resize(read.index);
      return {"index_at", MakeRoutine([table, &type, earlier = std::move(indices)](
                                          Context& context, const Value* args, Value& result) {
                SzlDecoder in(table.At(context, args[0])->key);
                for (const SzlField& index : earlier) in.GetEncoded(index.type);
                result = DecodeValue(context.heap, type, in, /*has_flags=*/false);
              })};
    case tree::ReadTable::What::kResultAt:
      return {"result_at",
              MakeRoutine([table, &type](Context& context, const Value* args, Value& result) {
                return table.DecodeResult(context, table.At(context, args[0]), type, result);
              })};
  }
  SZL_UNREACHABLE();
}

}  // namespace szl::lower
