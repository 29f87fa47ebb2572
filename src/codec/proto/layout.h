// What the protobuf decoder and encoder need to know about proto tuples, worked out once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "codec/proto/defaults.h"
#include "runtime/tuples.h"
#include "types/proto_encoding.h"
#include "types/type.h"

namespace szl {

struct MessageLayout;

struct FieldLayout {
  const Field* declared;
  uint32_t number;
  size_t slot;
  PresenceBit presence;
  Value absent;  // What the slot holds when the field is not present.
  bool is_optional;
  bool repeated;
  const Type* element;  // The field's type, or that of its elements if it is repeated.
  ProtoEncoding encoding;
  const MessageLayout* message = nullptr;  // If the element is a tuple.
  std::vector<const FieldLayout*> rivals;  // The other members of its oneof.
};

struct MessageLayout {
  const Type* type = nullptr;
  std::span<const Value> defaults;
  std::vector<FieldLayout> fields;  // In the order that they are encoded.
};

class ProtoLayouts {
 public:
  // Valid for as long as this object, as are the layouts that it refers to.
  const MessageLayout& Of(const Type& tuple);

 private:
  FieldLayout OfField(const Type& tuple, size_t index);

  ProtoDefaults defaults_;
  std::map<const Type*, MessageLayout> messages_;
};

}  // namespace szl
