#include "results/sorting/best_rows_store.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "results/ranking.h"
#include "tables/presence.h"
#include "tables/stores/row_store.h"

namespace szl {
namespace {

// Beyond this, a heap is slower than keeping all rows and sorting them.
constexpr uint64_t kMostBestRows = 100'000;

bool KeepsBestRows(const SzlTabWriter& writer) {
  const SzlRanking& ranking = writer.type().ranking;
  // Where an unset field ranks depends on who reads the table.
  const SzlType& element = writer.type().element.type;
  return IsRowsTable(writer.type()) && !ranking.sort.empty() && ranking.limit_by.empty() &&
         ranking.limit.value_or(UINT64_MAX) <= kMostBestRows &&
         TypeSeenAs(element, UnsetFields::kDefault) == element;
}

std::vector<EmittedSortColumn> EmittedSortColumns(const SzlTabWriter& writer) {
  const Columns columns(writer);
  std::vector<EmittedSortColumn> emitted;
  for (const SortColumn& by : FindSortColumns(writer.type().ranking.sort, columns))
    emitted.push_back({by.column, LeafEncoder(SzlField{"", columns.all[by.column].type})});
  return emitted;
}

SortKey SortKeyOf(const SzlTabWriter& writer) {
  const Columns columns(writer);
  return {columns, FindSortColumns(writer.type().ranking.sort, columns)};
}

// Each row is a piece of its own. The pieces are in input order, as in any `rows` table, and are
// ranked again when the table is read.
class BestRowsStore final : public TableStore {
 public:
  explicit BestRowsStore(const SzlTabWriter& writer)
      : limit_(writer.type().ranking.limit.value_or(0)),
        row_encoder_(RowFields(writer.type())),
        sort_columns_(EmittedSortColumns(writer)),
        key_(SortKeyOf(writer)) {}

  void Emit(Context& context, const Value* leaves) override {
    AddBatch(context, {.leaves = leaves, .count = 1});
  }
  bool TakesBatches() const override { return true; }

  void AddBatch(Context& context, const EmitBatch& batch) override {
    std::array<const Value*, EmitBatch::kMaxCount> rows;
    for (size_t i = 0; i < batch.count; ++i) rows[i] = batch.row(i);
    for (EmittedSortColumn& column : sort_columns_)
      column.values = column.encoder.EncodeAll({rows.data(), batch.count}, column.leaf);

    for (size_t i = 0; i < batch.count && limit_ > 0; ++i) {
      next_.order = counter_.Count(context);
      key_.Clear();
      for (size_t place = 0; place < sort_columns_.size(); ++place)
        key_.AppendColumn(place, sort_columns_[place].values[i]);
      const bool is_full = best_.size() == limit_;
      if (is_full && key_.IsAtLeast(best_.front().sort_key) && best_.front().order < next_.order)
        continue;
      next_.sort_key = key_.bytes();
      if (!is_full || next_ < best_.front()) Keep(rows[i]);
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
  std::vector<EmittedSortColumn> sort_columns_;
  SortKey key_;
  EmitCounter counter_;
  std::vector<KeptRow> best_;  // A heap with the worst first, until it is sorted.
  KeptRow next_;
};

}  // namespace

std::unique_ptr<TableStore> NewBestRowsStore(const SzlTabWriter& writer) {
  return KeepsBestRows(writer) ? std::make_unique<BestRowsStore>(writer) : nullptr;
}

std::unique_ptr<BestRowsFilter> BestRowsFilter::Of(const SzlTabWriter& writer) {
  return KeepsBestRows(writer) ? std::make_unique<BestRowsFilter>(writer) : nullptr;
}

BestRowsFilter::BestRowsFilter(const SzlTabWriter& writer)
    : limit_(writer.type().ranking.limit.value_or(0)),
      sort_columns_(EmittedSortColumns(writer)),
      key_(SortKeyOf(writer)) {}

bool BestRowsFilter::Admits(const Value* leaves, std::string_view place) {
  const bool is_full = best_.size() == limit_;
  const auto is_too_late = [&] { return is_full && (limit_ == 0 || key_.IsAtLeast(best_.top())); };
  key_.Clear();
  for (size_t i = 0; i < sort_columns_.size(); ++i) {
    key_.AppendColumn(i, sort_columns_[i].encoder.Encode(leaves + sort_columns_[i].leaf));
    if (is_too_late()) return false;
  }
  key_.Append(place);
  if (is_too_late()) return false;
  if (is_full) best_.pop();
  best_.emplace(key_.bytes());
  return true;
}

}  // namespace szl
