#include "tables/stores/store.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "tables/stores/emit_counter.h"
#include "tables/stores/key_table.h"
#include "tables/stores/keyed_store.h"
#include "tables/stores/row_store.h"

namespace szl {
namespace {

// What malloc adds to an entry and to the block or two that it owns.
constexpr size_t kEntryOverhead = 32;

// For kinds that do not aggregate. A slot leads to its key's latest piece, and that to the earlier.
class PieceStore final : public TableStore {
 public:
  explicit PieceStore(const SzlTabWriter& writer)
      : writer_(writer),
        key_encoder_(writer.type().indices),
        encoder_(writer.type()),
        samples_(writer.Samples()) {}

  void Emit(Context& context, const Value* leaves) override {
    uint64_t& latest = *table_[table_.FindOrAdd(key_encoder_.Encode(leaves))].payload();
    const EmitOrder order = counter_.Count(context);
    const SzlEmit emit =
        encoder_.Encode(leaves + key_encoder_.leaf_count(), samples_ ? counter_.Draw(context) : 0);

    size_t before = latest > closed_pieces_ ? pieces_[latest - 1].entry->Memory() : 0;
    if (latest <= closed_pieces_ || before >= kPieceBytes) {
      pieces_.push_back({writer_.CreateEntry(), order, latest});
      latest = pieces_.size();
      piece_bytes_ += sizeof(Piece) + sizeof(Item) + kEntryOverhead;
      before = 0;
    }
    SzlTabEntry& entry = *pieces_[latest - 1].entry;
    entry.Add(emit);
    piece_bytes_ += entry.Memory() - before;
    set_memory(table_.Memory() + piece_bytes_);
  }

  void EndBlock() override { closed_pieces_ = pieces_.size(); }

  void Sort() override {
    table_.Sort();
    items_.resize(pieces_.size());
    auto item = items_.end();
    for (size_t slot = table_.size(); slot-- > 0;) {
      const auto end = item;
      for (size_t at = *table_[slot].payload(); at != 0; at = pieces_[at - 1].previous) {
        *--item = {slot, &pieces_[at - 1]};
      }
      // A worker may go back from a later file to an earlier one.
      std::sort(item, end, [](Item a, Item b) { return a.piece->order < b.piece->order; });
    }
  }

  void Clear() override {
    table_.Clear();
    pieces_ = std::deque<Piece>();
    items_ = std::vector<Item>();
    closed_pieces_ = piece_bytes_ = 0;
    set_memory(0);
  }

  size_t size() const override { return items_.size(); }
  std::string_view key(size_t item) const override { return table_.KeyOf(items_[item].slot); }
  EmitOrder order(size_t item) const override { return items_[item].piece->order; }

  void Flush(size_t item, std::string& state) const override {
    items_[item].piece->entry->Flush(state);
  }

  void Results(size_t item, SzlResults& results) const override {
    items_[item].piece->entry->Results(results);
  }

 private:
  static constexpr size_t kPieceBytes = size_t{48} << 10;

  // Pieces are numbered from 1, so that 0 is none.
  struct Piece {
    std::unique_ptr<SzlTabEntry> entry;
    EmitOrder order;
    size_t previous;
  };

  struct Item {
    size_t slot;
    const Piece* piece;
  };

  const SzlTabWriter& writer_;
  LeafEncoder key_encoder_;
  EmitEncoder encoder_;
  EmitCounter counter_;
  bool samples_;
  KeyTable table_{1};
  std::deque<Piece> pieces_;
  size_t closed_pieces_ = 0;  // Those of earlier blocks, which take no more emits.
  size_t piece_bytes_ = 0;
  std::vector<Item> items_;
};

}  // namespace

std::unique_ptr<TableStore> TableStore::Create(const SzlTabWriter& writer) {
  if (writer.Aggregates()) return std::make_unique<KeyedStore>(writer);
  if (IsRowsTable(writer.type())) return std::make_unique<RowStore>(writer);
  return std::make_unique<PieceStore>(writer);
}

}  // namespace szl
