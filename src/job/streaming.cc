#include "job/streaming.h"

#include <algorithm>
#include <set>
#include <utility>

#include "check/front_end.h"
#include "check/walk.h"
#include "job/table_choice.h"

namespace szl {
namespace {

// The tables that are named outside `finally`, and so may be emitted to while the input is read.
std::set<size_t> TablesOfRecords(const tree::Program& program) {
  struct Finder final : tree::Walker {
    explicit Finder(std::span<const tree::Table> declared) : tables(declared) {}

    void Visit(const tree::Expr& expr) override {
      const auto table = std::ranges::find(tables, tree::VariableOf(&expr), &tree::Table::variable);
      if (table != tables.end()) found.insert(table - tables.begin());
      VisitParts(expr);
    }

    std::span<const tree::Table> tables;
    std::set<size_t> found;
  } finder(program.tables);
  finder.Walk(program.statics);
  finder.Walk(program.main);
  return std::move(finder.found);
}

bool IsInEmitOrder(const Type& table) {
  return table.table_kind == "rows" && table.destination == Destination::kAggregator &&
         table.ranking.sort.empty() && table.ranking.limit_by.empty();
}

// Whether printing the rows in that order is all that will be done with them.
bool IsOnlyPrinted(const Program& program, const JobOptions& options, size_t table) {
  const auto reads = [&](const tree::FinallyBlock& block) {
    return std::ranges::count(block.reads, table) != 0;
  };
  return options.output && options.output->sort.empty() &&
         std::ranges::none_of(program.checked().tree.finally_blocks, reads);
}

std::optional<uint64_t> LimitOf(const Program& program, const JobOptions& options, size_t table) {
  const std::optional<uint64_t> own = program.tables()[table].type->ranking.limit;
  if (!IsOnlyPrinted(program, options, table) || !options.output->limit) return own;
  return std::min(*options.output->limit, own.value_or(UINT64_MAX));
}

// A state that is saved for later, or a window, must see all rows.
bool KeepsState(const JobOptions& options) { return options.checkpoint || options.window; }

}  // namespace

std::unique_ptr<StreamedTable> StreamedTable::Plan(const Program& program, JobOptions& options,
                                                   Arrival arrival) {
  if (!options.output || KeepsState(options)) return nullptr;
  const std::vector<ResultTable> shown = ShownTables(program.tables(), options.table_uses);
  if (shown.size() != 1) return nullptr;
  const std::string& name = shown[0].name;
  const size_t table =
      std::ranges::find(program.tables(), name, &TableDeclaration::name) - program.tables().begin();
  if (!IsInEmitOrder(*program.tables()[table].type) || !IsOnlyPrinted(program, options, table))
    return nullptr;
  const auto is_also_printed = [&](const ResultTable& earlier) {
    if (earlier.name == name) return !earlier.runs.empty();
    return std::ranges::count(program.tables(), earlier.name, &TableDeclaration::name) == 0;
  };
  if (options.resumed && std::ranges::any_of(options.resumed->tables, is_also_printed))
    return nullptr;

  if (!TablesOfRecords(program.checked().tree).contains(table)) arrival = Arrival::kPrompt;
  auto streamed = std::make_unique<StreamedTable>(
      RowView(shown[0].writer, UnsetFieldsIn(options.output->format)),
      LimitOf(program, options, table));
  OutputOptions output = *options.output;
  output.query = options.query.text;
  std::optional<RowFormat> format =
      StreamedFormat(name, streamed->view_.columns(), output, arrival);
  if (!format) return nullptr;
  streamed->format_ = *std::move(format);
  options.table_uses[table] = TableUse::kStream;
  return streamed;
}

std::unique_ptr<Sink> StreamedTable::NewSink(Recorder& recorder) const {
  class RowSink final : public Sink {
   public:
    RowSink(const StreamedTable& table, Recorder& recorder)
        : table_(table), recorder_(recorder), cells_(table.view_), format_(table.format_.format) {}

    void Emit(Context& /*context*/, const Value* leaves) override {
      using enum Transcript::Event;
      if (table_.rows_left_.load(std::memory_order_relaxed) == 0) return;
      recorder_.Compose(table_.has_limit_ ? kCountedRow : kRows, {},
                        [&](std::string& out) { format_(cells_.Of(leaves), out); });
    }

   private:
    const StreamedTable& table_;
    Recorder& recorder_;
    EmittedCells cells_;
    RowFormatter format_;
  };
  return std::make_unique<RowSink>(*this, recorder);
}

void StreamedTable::Add(std::string_view text) {
  if (rows_left_ == 0) return;
  if (has_limit_) --rows_left_;
  if (!pending_.empty() && gathered_.empty()) gathered_ = pending_;
  pending_ = pending_.empty() ? text : std::string_view(gathered_ += text);
}

Status StreamedTable::Flush(const ByteWriter& write) {
  if (pending_.empty()) return {};
  Status status = Write(std::exchange(pending_, {}), write);
  gathered_.clear();
  return status;
}

Status StreamedTable::Finish(const ByteWriter& write) {
  return has_written_ ? Status() : Write("", write);
}

Status StreamedTable::Write(std::string_view rows, const ByteWriter& write) {
  if (!std::exchange(has_written_, true)) SZL_RETURN_IF_ERROR(write(format_.header));
  if (!format_.lay_out) return write(rows);
  std::string text;
  format_.lay_out(rows, text);
  return write(text);
}

std::optional<RowQuota> RowQuota::Plan(const Program& program, const JobOptions& options) {
  const auto is_rows = [](const TableDeclaration& table) { return IsInEmitOrder(*table.type); };
  if (KeepsState(options) || options.resumed || std::ranges::none_of(program.tables(), is_rows))
    return std::nullopt;
  const std::set<size_t> tables = TablesOfRecords(program.checked().tree);
  if (tables.size() != 1) return std::nullopt;
  const size_t table = *tables.begin();
  const TableUse use = options.table_uses[table];
  if (!is_rows(program.tables()[table]) || use == TableUse::kEcho || use == TableUse::kDiscard)
    return std::nullopt;
  const std::optional<uint64_t> limit = LimitOf(program, options, table);
  return limit ? std::optional(RowQuota{table, *limit}) : std::nullopt;
}

}  // namespace szl
