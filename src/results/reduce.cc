#include "results/reduce.h"

#include <memory>
#include <optional>
#include <vector>

#include "results/storage/saved_file.h"
#include "results/storage/state_line.h"
#include "tables/kinds/group.h"

namespace szl {
namespace {

constexpr size_t kStartSize = 8;
constexpr size_t kWriteSize = 256 << 10;

class Reducer {
 public:
  Status Add(const StateLineReader& line) {
    const size_t number = line.table().number;
    if (number == tables_.size()) {
      const ResultTable& table = line.table().table;
      tables_.push_back(
          {table.writer, StateLineFormat(table, line.table().place), table.writer->CreateEntry()});
    }
    Table& table = tables_[number];
    const PackedItem item = line.item();
    if (line.has_item() && open_table_ == number && item.key == key_ && !IsFull(table))
      return MergeIn(item.state);

    EndKey();
    if (!line.has_item()) {
      if (!std::exchange(table.is_declared, true)) table.format.AppendDeclaration(text_);
    } else if (!table.writer->Aggregates()) {
      table.format.AppendItem(item, text_);
    } else {
      open_table_ = number;
      key_ = item.key;
      state_ = item.state;
    }
    return {};
  }

  void EndKey() {
    if (!open_table_) return;
    Table& table = tables_[*std::exchange(open_table_, std::nullopt)];
    if (std::exchange(is_in_entry_, false)) {
      state_.clear();
      table.entry->Flush(state_);
      table.entry->Clear();
    }
    table.format.AppendItem({key_, "", state_}, text_);
  }

  // Finished lines, for the caller to take.
  std::string& text() { return text_; }

 private:
  struct Table {
    std::shared_ptr<const SzlTabWriter> writer;
    StateLineFormat format;
    std::unique_ptr<SzlTabEntry> entry;
    bool is_declared = false;
  };

  // The values of a `distinct` or `percentile` have no bound, so they may take several lines.
  bool IsFull(const Table& table) const {
    constexpr size_t kMostValueBytes = size_t{1} << 20;
    const GroupWriter* group = GroupWriter::Of(*table.writer);
    return is_in_entry_ && group != nullptr && group->has_bags() &&
           static_cast<GroupEntry&>(*table.entry).ValueBytes() > kMostValueBytes;
  }

  // A key's first state is decoded only when a second comes.
  Status MergeIn(std::string_view state) {
    SzlTabEntry& entry = *tables_[*open_table_].entry;
    if (!std::exchange(is_in_entry_, true)) SZL_RETURN_IF_ERROR(entry.Merge(state_));
    return entry.Merge(state);
  }

  std::vector<Table> tables_;
  std::optional<size_t> open_table_;  // Of the key that the next line may continue.
  std::string key_;
  std::string state_;
  bool is_in_entry_ = false;
  std::string text_;
};

}  // namespace

Status ReduceStateLines(File& in, File& out) {
  SZL_ASSIGN_OR_RETURN(std::string start, in.Read(kStartSize));
  if (IsSavedFile(start)) {
    return Error("{} holds saved results, not state lines; szl merge combines those", in.name());
  }
  StateLineReader lines(in, std::move(start));
  Reducer reducer;
  while (true) {
    SZL_ASSIGN_OR_RETURN(const bool found, lines.Next());
    if (!found) break;
    if (const Status status = reducer.Add(lines); !status.ok()) return lines.Locate(status);
    if (reducer.text().size() < kWriteSize) continue;
    SZL_RETURN_IF_ERROR(out.Write(reducer.text()));
    reducer.text().clear();
  }
  reducer.EndKey();
  return out.Write(reducer.text());
}

}  // namespace szl
