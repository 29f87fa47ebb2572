#include "types/proto_encoding.h"

#include <array>
#include <utility>

#include "base/assert.h"

namespace szl {

std::optional<ProtoEncoding> FindProtoEncoding(std::string_view name) {
  using enum ProtoEncoding;
  static constexpr auto kNames = std::to_array<std::pair<std::string_view, ProtoEncoding>>({
      {"bool", kBool},
      {"boolean", kBool},
      {"int32", kInt32},
      {"int64", kInt64},
      {"uint32", kUint32},
      {"uint64", kUint64},
      {"sint32", kSint32},
      {"sint64", kSint64},
      {"fixed32", kFixed32},
      {"fixed64", kFixed64},
      {"sfixed32", kSfixed32},
      {"sfixed64", kSfixed64},
      {"float", kFloat},
      {"double", kDouble},
      {"bytes", kBytes},
      {"string", kBytes},
  });
  for (const auto& [known, encoding] : kNames) {
    if (name == known) return encoding;
  }
  return std::nullopt;
}

bool CanEncode(ProtoEncoding encoding, Kind kind) {
  using enum ProtoEncoding;
  switch (encoding) {
    case kBool:
      return kind == Kind::kBool;
    case kInt32:
    case kSint32:
    case kSint64:
    case kSfixed32:
    case kSfixed64:
      return kind == Kind::kInt;
    case kInt64:
    case kUint32:
    case kUint64:
    case kFixed32:
      return kind == Kind::kInt || kind == Kind::kUint;
    case kFixed64:
      return kind == Kind::kInt || kind == Kind::kUint || kind == Kind::kTime ||
             kind == Kind::kFingerprint;
    case kFloat:
    case kDouble:
      return kind == Kind::kFloat;
    case kBytes:
      return kind == Kind::kBytes || kind == Kind::kString;
  }
  SZL_UNREACHABLE();
}

ProtoEncoding EncodingOf(const ProtoField& field, Kind kind) {
  if (const auto declared = FindProtoEncoding(field.encoding)) return *declared;
  switch (kind) {
    case Kind::kBool:
      return ProtoEncoding::kBool;
    case Kind::kInt:
      return ProtoEncoding::kInt64;
    case Kind::kUint:
      return ProtoEncoding::kUint64;
    case Kind::kFloat:
      return ProtoEncoding::kDouble;
    case Kind::kTime:
    case Kind::kFingerprint:
      return ProtoEncoding::kFixed64;
    default:
      return ProtoEncoding::kBytes;
  }
}

}  // namespace szl
