#include "tables/stores/row_store.h"

#include <algorithm>
#include <array>

namespace szl {

std::span<const std::string_view> RowEncoder::Encode(const EmitBatch& batch) {
  std::array<const Value*, EmitBatch::kMaxCount> rows;
  for (size_t i = 0; i < batch.count; ++i) rows[i] = batch.row(i);
  return encoder_.EncodeAll({rows.data(), batch.count});
}

void RowStore::AddBatch(Context& context, const EmitBatch& batch) {
  constexpr size_t kPieceBytes = size_t{32} << 10;
  for (const std::string_view row : encoder_.Encode(batch)) {
    if (open_.starts.empty()) open_.order = counter_.Count(context);
    open_.starts.push_back(open_.rows.size());
    SzlEncoder out(open_.rows);
    out.PutNext();
    out.PutEncoded(row);
    if (open_.rows.size() >= kPieceBytes) ClosePiece();
  }
}

void RowStore::ClosePiece() {
  if (open_.starts.empty()) return;
  pieces_.push_back(open_);
  piece_bytes_ += sizeof(Piece) + open_.rows.size() + open_.starts.size() * sizeof(uint32_t);
  set_memory(piece_bytes_);
  open_.rows.clear();
  open_.starts.clear();
}

// A worker may go back from a later file to an earlier one.
void RowStore::Sort() {
  ClosePiece();
  std::ranges::sort(pieces_, {}, &Piece::order);
}

void RowStore::Clear() {
  open_ = {};
  pieces_ = std::deque<Piece>();
  piece_bytes_ = 0;
  set_memory(0);
}

void RowStore::Flush(size_t item, std::string& state) const {
  SzlEncoder out(state);
  out.PutEncoded(pieces_[item].rows);
  out.PutEnd();
}

void RowStore::Results(size_t item, SzlResults& results) const {
  const Piece& piece = pieces_[item];
  for (size_t i = 0; i < piece.starts.size(); ++i) {
    const size_t end = i + 1 < piece.starts.size() ? piece.starts[i + 1] : piece.rows.size();
    results.AddRow().PutEncoded({piece.rows.data() + piece.starts[i] + 1, piece.rows.data() + end});
  }
}

}  // namespace szl
