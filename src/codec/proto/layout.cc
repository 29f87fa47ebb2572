#include "codec/proto/layout.h"

#include <algorithm>

namespace szl {
namespace {

void FindRivals(std::vector<FieldLayout>& fields) {
  for (FieldLayout& field : fields) {
    if (field.declared->proto.oneof.empty()) continue;
    for (const FieldLayout& other : fields) {
      if (&other != &field && other.declared->proto.oneof == field.declared->proto.oneof) {
        field.rivals.push_back(&other);
      }
    }
  }
}

}  // namespace

const MessageLayout& ProtoLayouts::Of(const Type& tuple) {
  const auto [entry, is_new] = messages_.try_emplace(&tuple);
  MessageLayout& message = entry->second;
  if (!is_new) return message;

  message.type = &tuple;
  message.defaults = defaults_.Of(tuple);
  for (size_t i = 0; i < tuple.fields.size(); ++i) message.fields.push_back(OfField(tuple, i));
  if (tuple.is_message) std::ranges::sort(message.fields, {}, &FieldLayout::number);
  FindRivals(message.fields);
  return message;
}

FieldLayout ProtoLayouts::OfField(const Type& tuple, size_t index) {
  const Field& field = tuple.fields[index];
  const Type& type = field.type->plain();
  const bool repeated = type.kind == Kind::kArray;
  const Type* element = repeated ? type.element.type : &type;
  return {.declared = &field,
          .number = static_cast<uint32_t>(field.proto.tag),
          .slot = index,
          .presence = PresenceBit(tuple.fields.size(), index),
          .absent = defaults_.Of(tuple)[index],
          .is_optional = field.type->is_optional(),
          .repeated = repeated,
          .element = element,
          .encoding = EncodingOf(field.proto, element->kind),
          .message = element->kind == Kind::kTuple ? &Of(*element) : nullptr};
}

}  // namespace szl
