#include "input/row_scan.h"

#include <algorithm>
#include <utility>

namespace szl {

ColumnUse::ColumnUse(const Column& schema, const InputOptions& options) {
  const auto add = [](std::vector<size_t>& columns, size_t column) {
    if (std::ranges::count(columns, column) == 0) columns.push_back(column);
  };
  for (const Type* tuple : options.row_types) {
    const Result<CellPlan> plan = PlanCell(*tuple, schema);
    if (!plan.ok()) continue;
    for (const CellPlan& part : plan->parts) {
      if (part.has_column()) add(read, part.child);
      if (part.has_column() && part.type->is_text()) add(read_as_text, part.child);
    }
    plan->ForEachField([&](const CellPlan& part) {
      if (part.has_column()) found_fields.push_back(part.name);
    });
  }
}

RowScan::RowScan(const InputOptions& options, std::shared_ptr<const InputSource> source,
                 const Column& schema, std::optional<RowFilter> filter)
    : options_(options),
      source_(std::move(source)),
      use_(schema, options),
      filter_(std::move(filter)),
      texts_(use_.read_as_text) {
  tallies_ = options.row_plan && options.row_plan->merges_equal_rows && options.is_only_converted &&
             std::ranges::all_of(
                 use_.read, [&](size_t column) { return schema.children[column].has_integers(); });
}

void RowScan::Add(RowRange rows, uint64_t first, const uint32_t* offsets) {
  rest_ = std::move(rows);
  first_ = first;
  offsets_ = offsets;
  tallies_ &= offsets == nullptr;
  if (offsets != nullptr) return;
  const uint64_t end = first + rest_.size;
  Take(static_cast<int64_t>(std::clamp(options_.begin_record, first, end) - first));
  rest_.size = static_cast<int64_t>(std::clamp(options_.end_record, first_, end) - first_);
}

RowRange RowScan::Take(int64_t count) {
  RowRange taken = rest_;
  taken.size = std::min(count, rest_.size);
  rest_.first += taken.size;
  rest_.size -= taken.size;
  if (offsets_ == nullptr) first_ += taken.size;
  if (offsets_ != nullptr) offsets_ += taken.size;
  return taken;
}

bool RowScan::Fill(Block& block) {
  if (rest_.size == 0) return false;
  const uint64_t first = first_;
  const uint32_t* const offsets = offsets_;
  tallies_ = tallies_ && tally_.Count(rest_, use_.read);
  RowRange rows = Take(tallies_ ? rest_.size : kRowsPerRange);
  const int64_t taken = rows.size;
  if (tallies_ || filter_) {
    const auto all = tallies_ ? std::span(tally_.firsts()) : ConsecutivePicks().first(rows.size);
    picks_.assign(all.begin(), all.end());
    if (filter_) filter_->Narrow(rows, picks_);
    rows.picks = picks_.data();
    rows.size = std::ssize(picks_);
  }
  repeats_.clear();
  for (size_t i = 0; tallies_ && i < picks_.size(); ++i)
    repeats_.push_back(tally_.CountOf(picks_[i]));

  numbers_.clear();
  if (const uint32_t* const places = offsets == nullptr ? rows.picks : offsets) {
    numbers_.resize(rows.size);
    std::transform(places, places + rows.size, numbers_.begin(),
                   [first](uint32_t place) { return first + place; });
  }

  block.sections = {{0, source_}};
  block.first_record = numbers_.empty() ? first : numbers_[0];
  block.thinning = {static_cast<uint64_t>(taken - rows.size), numbers_, repeats_,
                    use_.found_fields};
  GiveText(rows, block);
  block.rows = std::move(rows);
  return true;
}

void RowScan::GiveText(RowRange& rows, Block& block) {
  // Records are empty unless they get JSON below, so the previous batch's entries can be reused.
  const size_t more = std::max<int64_t>(rows.size - std::ssize(block.records), 0);
  std::ranges::fill(block.records.Spare(more), std::string_view(""));
  block.records.Resize(rows.size);
  if (rows.size == 0) return;
  rows.texts = texts_.Copy(rows, block.text);
  if (!options_.needs_row_text) return;

  std::string text;
  std::vector<size_t> starts = {0};
  for (int64_t i = 0; i < rows.size; ++i) {
    AppendJsonCell(rows[i], text);
    starts.push_back((text += '\n').size());
  }
  block.text.Append(text);
  const std::string_view json = View(block.text).substr(block.text.size() - text.size());
  for (int64_t i = 0; i < rows.size; ++i)
    block.records[i] = json.substr(starts[i], starts[i + 1] - starts[i] - 1);
}

}  // namespace szl
