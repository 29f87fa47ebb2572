#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/kinds/rows.h"
#include "tables/stores/emit_counter.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/stores/store.h"

namespace szl {

// Encodes the emits to a `rows` table as whole rows. For one thread.
class RowEncoder {
 public:
  explicit RowEncoder(const SzlTableType& type) : encoder_(RowFields(type)) {}

  // The result is valid until the next call.
  std::span<const std::string_view> Encode(const EmitBatch& batch);

 private:
  LeafEncoder encoder_;
};

// The store of a `rows` table. It has no keys to look up, so it only appends to its latest piece.
class RowStore final : public TableStore {
 public:
  explicit RowStore(const SzlTabWriter& writer) : encoder_(writer.type()) {}

  void Emit(Context& context, const Value* leaves) override {
    AddBatch(context, {.leaves = leaves, .count = 1});
  }
  // A batch arrives before its block ends, so the position of any record of the block orders it.
  bool TakesBatches() const override { return true; }
  void AddBatch(Context& context, const EmitBatch& batch) override;

  void EndBlock() override { ClosePiece(); }
  void Sort() override;
  void Clear() override;

  size_t size() const override { return pieces_.size(); }
  std::string_view key(size_t /*item*/) const override { return ""; }
  EmitOrder order(size_t item) const override { return pieces_[item].order; }
  void Flush(size_t item, std::string& state) const override;
  void Results(size_t item, SzlResults& results) const override;

 private:
  struct Piece {
    EmitOrder order;
    std::string rows;  // An encoded array, without its end.
    std::vector<uint32_t> starts;
  };

  void ClosePiece();

  RowEncoder encoder_;
  EmitCounter counter_;
  Piece open_;  // Its buffers are kept from piece to piece, so that closed pieces have no slack.
  std::deque<Piece> pieces_;
  size_t piece_bytes_ = 0;
};

}  // namespace szl
