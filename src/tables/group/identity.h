// What `distinct` and `approx_distinct` tell their inputs apart by: the encoded leaves, none of
// them optional, with each verbatim written as bytes since its order does not matter. An input with
// an absent leaf has no identity, and is passed over.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/stores/accumulator.h"
#include "tables/stores/leaf_encoder.h"

namespace szl {

class Identity {
 public:
  explicit Identity(const SzlType& input);

  // The tuple of which an identity is the encoding.
  const SzlType& type() const { return type_; }

  // Reads one input. Returns false if it has no identity.
  bool Read(SzlDecoder& input, std::string& identity) const;

 private:
  friend class IdentityEncoder;

  std::vector<SzlType> leaves_;  // As they were declared.
  SzlType type_;
};

// For one store.
class IdentityEncoder {
 public:
  struct Batch {
    std::span<const std::string_view> identities;  // They are padded.
    uint64_t* const* states;
  };

  explicit IdentityEncoder(const Identity& identity);

  // Of the emits that have one, with `offset` added to their states. It may leave out an emit that
  // repeats the one before. Valid until the next call.
  Batch Encode(const Updates& updates, size_t offset);

 private:
  LeafEncoder encoder_;
  std::vector<size_t> optional_leaves_;
  std::array<const Value*, EmitBatch::kMaxCount> inputs_ = {};
  std::array<uint64_t*, EmitBatch::kMaxCount> states_ = {};
};

}  // namespace szl
