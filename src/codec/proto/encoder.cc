#include "codec/proto/encoder.h"

#include "codec/proto/wire.h"
#include "runtime/arrays.h"

namespace szl {
namespace {

void AppendVarint(uint64_t value, std::string& out) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void AppendNumber(ProtoEncoding encoding, uint64_t word, std::string& out) {
  const uint64_t payload = ToPayload(encoding, word);
  const WireType wire = WireTypeOf(encoding);
  if (wire == WireType::kVarint) {
    AppendVarint(payload, out);
  } else {
    out.append(reinterpret_cast<const char*>(&payload), wire == WireType::kFixed32 ? 4 : 8);
  }
}

bool IsZero(const Type& basic, const Value& value) {
  return basic.is_scalar() ? value.word == 0 : value.size() == 0;
}

class ProtoEncoder {
 public:
  ProtoEncoder(Context& context, std::string& out) : context_(context), out_(out) {}

  bool Fields(const MessageLayout& layout, const Value& tuple, int depth) {
    if (depth > kMaxProtoDepth) {
      return context_.Undefined("a protobuf cannot be nested more than {0} deep", kMaxProtoDepth);
    }
    for (const FieldLayout& field : layout.fields) {
      if (!field.presence.IsSet(tuple)) continue;
      const Value& value = tuple.fields()[field.slot];
      if (field.is_optional && value.is_absent()) continue;
      if (field.declared->proto.implicit && IsZero(*field.element, value)) continue;
      if (!(field.repeated ? Array(field, value, depth) : Element(field, value, depth))) {
        return false;
      }
    }
    return true;
  }

 private:
  bool Array(const FieldLayout& field, const Value& array, int depth) {
    if (field.declared->proto.packed && array.size() != 0) {
      const size_t start = BeginDelimited(field);
      for (const uint64_t word : array.scalars()) AppendNumber(field.encoding, word, out_);
      EndDelimited(start);
      return true;
    }
    for (size_t i = 0; i < array.size(); ++i) {
      if (!Element(field, ElementAt(array, *field.element, i), depth)) return false;
    }
    return true;
  }

  bool Element(const FieldLayout& field, const Value& value, int depth) {
    // Values share their parts, so a small one may stand for an enormous message.
    if (out_.size() > kMaxValueSize) ThrowTooLarge(out_.size());
    if (field.message != nullptr) return Nested(field, value, depth + 1);
    if (field.element->kind == Kind::kArray) {
      return context_.Undefined("protobuf field {0} cannot hold an array of arrays", field.number);
    }
    Tag(field, WireTypeOf(field.encoding));
    if (field.element->is_scalar()) {
      AppendNumber(field.encoding, value.word, out_);
    } else {
      AppendVarint(value.size(), out_);
      out_ += value.text();
    }
    return true;
  }

  bool Nested(const FieldLayout& field, const Value& tuple, int depth) {
    if (field.element->is_message) {
      const size_t start = BeginDelimited(field);
      if (!Fields(*field.message, tuple, depth)) return false;
      EndDelimited(start);
    } else {
      Tag(field, WireType::kGroup);
      if (!Fields(*field.message, tuple, depth)) return false;
      Tag(field, WireType::kGroupEnd);
    }
    return true;
  }

  void Tag(const FieldLayout& field, WireType wire) {
    AppendVarint(MakeTag(field.number, wire), out_);
  }

  // Leaves one byte for the length. Content that turns out to need more is moved along.
  size_t BeginDelimited(const FieldLayout& field) {
    Tag(field, WireType::kDelimited);
    out_ += '\0';
    return out_.size();
  }

  void EndDelimited(size_t start) {
    std::string length;
    AppendVarint(out_.size() - start, length);
    out_.replace(start - 1, 1, length);
  }

  Context& context_;
  std::string& out_;
};

}  // namespace

bool EncodeProto(const MessageLayout& layout, Context& context, const Value& tuple,
                 std::string& out) {
  return ProtoEncoder(context, out).Fields(layout, tuple, 0);
}

}  // namespace szl
