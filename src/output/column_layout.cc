// What does not fit a terminal gives way in this order: the bars, the ends of the longest texts,
// and the last columns. Numbers and times are never cut.
#include "output/column_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "output/row_text.h"
#include "output/safe_text.h"

namespace szl {
namespace {

constexpr size_t kGap = 2;
constexpr size_t kWidestColumn = 60;  // In a file, a longer cell is whole and pushes its row aside.
constexpr size_t kNarrowestCut = 12;
constexpr size_t kLongestBar = 20;
constexpr size_t kShortestBar = 5;
constexpr int kFewestBars = 2;

void PutSpaces(size_t count, RowText& text) {
  constexpr std::string_view kSpaces = "                                ";
  for (; count > kSpaces.size(); count -= kSpaces.size()) text.Put(kSpaces);
  text.Put(kSpaces.substr(0, count));
}

// Of `length` characters, and shaded if that is negative.
void PutBar(double length, RowText& text) {
  constexpr std::string_view kSolid = "████████████████████";
  constexpr std::string_view kShaded = "░░░░░░░░░░░░░░░░░░░░";
  constexpr size_t kBytesEach = kSolid.size() / kLongestBar;
  static constexpr std::array<std::string_view, 8> kEighths = {"",  "▏", "▎", "▍",
                                                               "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<size_t>(std::ceil(std::abs(length) * 8));
  if (length < 0) return text.Put(kShaded.substr(0, (eighths + 7) / 8 * kBytesEach));
  text.Put(kSolid.substr(0, eighths / 8 * kBytesEach));
  text.Put(kEighths[eighths % 8]);
}

template <class T>
void RaiseTo(T value, std::atomic<T>& most) {
  T seen = most;
  while (value > seen && !most.compare_exchange_weak(seen, value)) {
  }
}

}  // namespace

ColumnLayout::ColumnLayout(std::vector<Style> styles, std::optional<size_t> measure,
                           size_t terminal_width)
    : styles_(std::move(styles)),
      measure_(measure),
      terminal_width_(terminal_width),
      widest_cells_(styles_.size()) {}

void ColumnLayout::Measure(Row row) {
  for (size_t i = 0; i < row.size(); ++i) RaiseTo(row[i].width, widest_cells_[i]);
  if (const std::optional<double> number = measure_ ? row[*measure_].number : std::nullopt) {
    RaiseTo(std::abs(*number), largest_measure_);
    if (measures_ < kFewestBars) ++measures_;
  }
}

size_t ColumnLayout::CutTo(size_t widest_text, size_t column) const {
  const bool is_text = !styles_[column].is_number && !styles_[column].is_time;
  return std::min(widest_cells_[column].load(), is_text ? widest_text : SIZE_MAX);
}

size_t ColumnLayout::LineWidth(size_t widest_text, size_t columns) const {
  size_t width = 0;
  for (size_t i = 0; i < columns; ++i) width += (i == 0 ? 0 : kGap) + CutTo(widest_text, i);
  return width;
}

void ColumnLayout::Settle() {
  size_t columns = styles_.size();
  size_t widest_text = kWidestColumn;
  bar_width_ = measures_ >= kFewestBars && largest_measure_ > 0 ? kLongestBar : 0;
  if (terminal_width_ != 0) {
    while (columns > 1 && LineWidth(kNarrowestCut, columns) > terminal_width_) --columns;
    widest_text = terminal_width_;
    while (widest_text > 1 && LineWidth(widest_text, columns) > terminal_width_) --widest_text;
    const size_t used = LineWidth(widest_text, columns) + kGap;
    const bool has_room = used + kShortestBar <= terminal_width_ && columns == styles_.size();
    bar_width_ = has_room ? std::min(bar_width_, terminal_width_ - used) : 0;
  }
  widths_.clear();
  for (size_t i = 0; i < columns; ++i) widths_.push_back(CutTo(widest_text, i));
}

void ColumnLayout::AppendHeader(Row names, std::string& out) const {
  std::vector<Cell> rule(names.size());
  for (size_t i = 0; i < widths_.size(); ++i) {
    for (; rule[i].width < widths_[i]; ++rule[i].width) rule[i].text += "─";
  }
  Append(names, out);
  Append(rule, out);
}

void ColumnLayout::Append(Row row, std::string& out) const {
  RowText text(out);
  size_t owed = 0;  // Spaces, written only if something follows them.
  Cell cut;
  for (size_t i = 0; i < widths_.size(); ++i) {
    const bool is_cut = terminal_width_ != 0 && row[i].width > widths_[i];
    if (is_cut) cut = TextCell(Shortened(row[i].text, widths_[i]));
    const Cell& cell = is_cut ? cut : row[i];
    const size_t padding = std::max(widths_[i], cell.width) - cell.width;
    if (styles_[i].is_number) owed += padding;
    if (!cell.text.empty()) {
      PutSpaces(std::exchange(owed, 0), text);
      text.Put(cell.text);
    }
    owed += kGap + (styles_[i].is_number ? 0 : padding);
  }
  if (const double number = bar_width_ == 0 ? 0 : row[*measure_].number.value_or(0); number != 0) {
    PutSpaces(owed, text);
    PutBar(number / largest_measure_ * static_cast<double>(bar_width_), text);
  }
  text.Put('\n');
  text.Flush();
}

}  // namespace szl
