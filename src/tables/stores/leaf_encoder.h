// From the running program's values to the encoding of sawzall/encoding.h.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/value.h"
#include "tables/public_names.h"

namespace szl {

// The types of `fields`, with each tuple replaced by its own fields, as Sink::Emit receives them.
std::vector<SzlType> LeafTypes(std::span<const SzlField> fields);

// Encodes one part of an emit: its indices, its element or its weight. For one thread.
class LeafEncoder {
 public:
  explicit LeafEncoder(std::span<const SzlField> fields) : types_(LeafTypes(fields)) {}
  explicit LeafEncoder(const SzlField& field) : LeafEncoder(std::span(&field, 1)) {}

  // Takes each type as one leaf, even a tuple, such as that of an optional that is present.
  static LeafEncoder OfLeaves(std::vector<SzlType> types) {
    LeafEncoder encoder(std::span<const SzlField>{});
    encoder.types_ = std::move(types);
    return encoder;
  }

  // How many leaves Encode reads.
  size_t leaf_count() const { return types_.size(); }

  // The result is valid until the next call.
  std::string_view Encode(const Value* leaves);

  // Encodes the leaves that start at `first` in each row. Unless there is just one row, their text
  // must be padded. The results lie one after another, are padded too, and are valid until the next
  // call.
  std::span<const std::string_view> EncodeAll(std::span<const Value* const> rows, size_t first = 0);

 private:
  // Each writes at offset `at` of the buffer, and returns the offset after.
  size_t Put(size_t at, const SzlType& type, const Value& value);
  size_t PutComposite(size_t at, const SzlType& type, const Value& value);
  // For a number or a verbatim.
  size_t PutRanked(size_t at, const SzlType& type, const Value& value);
  size_t PutMap(size_t at, const SzlType& type, const Value& map);
  size_t PutByte(size_t at, char byte);

  // Fills `encoded_`, and returns the size of all. `kLeaves` is how many each row has, or 0 for any
  // number.
  template <class Chunk, size_t kLeaves>
  size_t PutPaddedRows(std::span<const Value* const> rows, size_t first);
  // As Put, but returns the address after, with `room` beyond it.
  char* PutUnusual(size_t at, const SzlType& type, const Value& value, size_t room);
  char* Reserve(size_t at, size_t size);

  std::vector<SzlType> types_;
  std::vector<char> buffer_;
  std::string scratch_;
  std::vector<std::string_view> encoded_;
};

// Encodes an emit's element and weight for an entry. For one thread.
class EmitEncoder {
 public:
  explicit EmitEncoder(const SzlTableType& type) : element_(type.element) {
    if (type.weight) weight_.emplace(*type.weight);
  }

  // `values` are the leaves after the indices. The result is valid until the next call.
  SzlEmit Encode(const Value* values, uint64_t random = 0) {
    return {element_.Encode(values),
            weight_ ? weight_->Encode(values + element_.leaf_count()) : std::string_view(), random};
  }

 private:
  LeafEncoder element_;
  std::optional<LeafEncoder> weight_;
};

}  // namespace szl
