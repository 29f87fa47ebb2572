#include "codec/proto/defaults.h"

#include "runtime/tuples.h"
#include "runtime/utf8.h"

namespace szl {

std::span<const Value> ProtoDefaults::Of(const Type& tuple) {
  // The slots exist before they are filled, so that a recursive field can point back to them.
  const auto [entry, is_new] = tuples_.try_emplace(&tuple, TupleSlots(tuple));
  std::vector<Value>& slots = entry->second;
  for (size_t i = 0; is_new && i < tuple.fields.size(); ++i) slots[i] = OfField(tuple.fields[i]);
  return slots;
}

Value ProtoDefaults::OfField(const Field& field) {
  if (field.type->is_optional()) return Value::Absent();
  if (field.type->kind == Kind::kTuple) return Value::View(Of(*field.type).data(), 0);
  if (!field.proto.default_value) return {};
  const Constant& constant = *field.proto.default_value;
  switch (field.type->kind) {
    case Kind::kString:
      return Value::String(constant.text, CountCharacters(constant.text));
    case Kind::kBytes:
      return Value::Bytes(constant.text);
    default:
      return {constant.bits};
  }
}

}  // namespace szl
