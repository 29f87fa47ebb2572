#include "results/sorting/best_rows_store.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "results/ranking.h"
#include "results/sorting/sort_key.h"
#include "tables/presence.h"
#include "tables/stores/row_store.h"

namespace szl {
namespace {

// Beyond this, a heap is slower than keeping all rows and sorting them.
constexpr uint64_t kMostBestRows = 100'000;

// Each row is a piece of its own. The pieces are in input order, as in any `rows` table, and are
// ranked again when the table is read.
class BestRowsStore final : public TableStore {
 public:
  explicit BestRowsStore(const SzlTabWriter& writer)
      : limit_(writer.type().ranking.limit.value_or(0)), row_encoder_(RowFields(writer.type())) {
    const Columns columns(writer);
    for (const SortColumn& by : FindSortColumns(writer.type().ranking.sort, columns)) {
      const SzlField field = {"", columns.all[by.column].type};
      sort_columns_.push_back({by, field.type, LeafEncoder(field)});
    }
  }

  void Emit(Context& context, const Value* leaves) override {
    AddBatch(context, {.leaves = leaves, .count = 1});
  }
  bool TakesBatches() const override { return true; }

  void AddBatch(Context& context, const EmitBatch& batch) override {
    std::array<const Value*, EmitBatch::kMaxCount> rows;
    for (size_t i = 0; i < batch.count; ++i) rows[i] = batch.row(i);
    for (EncodedColumn& column : sort_columns_)
      column.values = column.encoder.EncodeAll({rows.data(), batch.count}, column.by.column);

    for (size_t i = 0; i < batch.count && limit_ > 0; ++i) {
      next_.order = counter_.Count(context);
      next_.sort_key.clear();
      for (const EncodedColumn& column : sort_columns_)
        AppendSortKey(column.type, column.values[i], column.by.is_descending, next_.sort_key);
      if (best_.size() < limit_ || next_ < best_.front()) Keep(rows[i]);
    }
  }

  void Sort() override { std::ranges::sort(best_, {}, &KeptRow::order); }

  void Clear() override {
    best_ = std::vector<KeptRow>();
    set_memory(0);
  }

  size_t size() const override { return best_.size(); }
  std::string_view key(size_t /*item*/) const override { return ""; }
  EmitOrder order(size_t item) const override { return best_[item].order; }

  void Flush(size_t item, std::string& state) const override {
    SzlEncoder out(state);
    out.PutNext();
    out.PutEncoded(best_[item].row);
    out.PutEnd();
  }

  void Results(size_t item, SzlResults& results) const override {
    results.AddRow().PutEncoded(best_[item].row);
  }

 private:
  struct EncodedColumn {
    SortColumn by;
    SzlType type;
    LeafEncoder encoder;
    std::span<const std::string_view> values;  // Of the current batch.
  };

  struct KeptRow {
    bool operator<(const KeptRow& other) const {
      return std::tie(sort_key, order) < std::tie(other.sort_key, other.order);
    }
    size_t Memory() const { return 2 * sizeof *this + sort_key.capacity() + row.capacity(); }

    std::string sort_key;
    EmitOrder order;
    std::string row;
  };

  // The row that gives way leaves its buffers in `next_`.
  void Keep(const Value* leaves) {
    next_.row = row_encoder_.Encode(leaves);
    size_t memory = Memory() + next_.Memory();
    if (best_.size() < limit_) {
      best_.emplace_back();
    } else {
      std::pop_heap(best_.begin(), best_.end());
      memory -= std::min(memory, best_.back().Memory());
    }
    std::swap(best_.back(), next_);
    std::push_heap(best_.begin(), best_.end());
    set_memory(memory);
  }

  const uint64_t limit_;
  LeafEncoder row_encoder_;
  std::vector<EncodedColumn> sort_columns_;
  EmitCounter counter_;
  std::vector<KeptRow> best_;  // A heap with the worst first, until it is sorted.
  KeptRow next_;
};

}  // namespace

std::unique_ptr<TableStore> NewBestRowsStore(const SzlTabWriter& writer) {
  const SzlRanking& ranking = writer.type().ranking;
  // Where an unset field ranks depends on who reads the table.
  const SzlType& element = writer.type().element.type;
  const bool fits = IsRowsTable(writer.type()) && !ranking.sort.empty() &&
                    ranking.limit_by.empty() &&
                    ranking.limit.value_or(UINT64_MAX) <= kMostBestRows &&
                    TypeSeenAs(element, UnsetFields::kDefault) == element;
  return fits ? std::make_unique<BestRowsStore>(writer) : nullptr;
}

}  // namespace szl
