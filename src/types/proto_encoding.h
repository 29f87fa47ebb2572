// The encodings that a field of a proto tuple may name after its tag: `count: int @ 1: sint32`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "types/type.h"

namespace szl {

enum class ProtoEncoding : uint8_t {
  kBool,
  kInt32,
  kInt64,
  kUint32,
  kUint64,
  kSint32,
  kSint64,
  kFixed32,
  kFixed64,
  kSfixed32,
  kSfixed64,
  kFloat,
  kDouble,
  kBytes,
};

// The encoding with this name, if there is one.
std::optional<ProtoEncoding> FindProtoEncoding(std::string_view name);

// Whether a value of this kind may be declared with `encoding`.
bool CanEncode(ProtoEncoding encoding, Kind kind);

// What `field` declares, or the usual encoding of the basic `kind` that it holds.
ProtoEncoding EncodingOf(const ProtoField& field, Kind kind);

}  // namespace szl
