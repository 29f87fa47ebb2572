// The format `table`. It reads the table twice, first to size the columns and bars, and so lines up
// any number of rows without holding them.
#include <algorithm>
#include <array>
#include <cmath>

#include "output/formats.h"
#include "output/grid.h"
#include "output/safe_text.h"

namespace szl {
namespace {

constexpr size_t kWidestColumn = 60;  // A longer cell is shown whole, and pushes its row aside.
constexpr int kBarWidth = 20;
constexpr size_t kWriteSize = 64 << 10;

std::string Repeated(std::string_view text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

// Shaded for a negative `fraction`.
std::string TextBar(double fraction) {
  constexpr std::array<std::string_view, 8> kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<size_t>(std::ceil(std::abs(fraction) * kBarWidth * 8));
  if (fraction < 0) return Repeated("░", (eighths + 7) / 8);
  return Repeated("█", eighths / 8).append(kEighths[eighths % 8]);
}

class Layout {
 public:
  explicit Layout(const Grid& grid) : grid_(grid), widths_(grid.columns().size()) {}

  void Fit(Row row) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths_[i] = std::max(widths_[i], std::min(DisplayWidth(row[i].text), kWidestColumn));
    }
    if (const std::optional<double> measure = MeasureOf(row)) {
      largest_ = std::max(largest_, std::abs(*measure));
      ++measures_;
    }
  }

  std::vector<Cell> Rule() const {
    std::vector<Cell> cells;
    for (const size_t width : widths_) cells.push_back({Repeated("─", width)});
    return cells;
  }

  void Append(Row row, std::string& out) const {
    size_t owed = 0;  // Spaces, written only if something follows them.
    const auto put = [&](std::string_view text) {
      if (!text.empty()) out.append(std::exchange(owed, 0), ' ').append(text);
    };
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t padding = widths_[i] - std::min(DisplayWidth(row[i].text), widths_[i]);
      if (grid_.is_number(i)) owed += padding;
      put(row[i].text);
      owed += 2 + (grid_.is_number(i) ? 0 : padding);
    }
    const std::optional<double> measure = MeasureOf(row);
    if (measure && measures_ > 1 && largest_ > 0) put(TextBar(*measure / largest_));
    out += '\n';
  }

 private:
  std::optional<double> MeasureOf(Row row) const {
    const std::optional<size_t> column = grid_.measure();
    return column ? row[*column].number : std::nullopt;
  }

  const Grid& grid_;
  std::vector<size_t> widths_;
  double largest_ = 0;
  size_t measures_ = 0;
};

}  // namespace

Status PrintAligned(const ResultTable& table, const Printer& printer) {
  const Grid grid(table, printer.zone);
  std::vector<Cell> header;
  for (const SzlColumn& column : grid.columns()) header.push_back({Printable(column.name)});
  Layout layout(grid);
  layout.Fit(header);
  SZL_RETURN_IF_ERROR(grid.ForEachRow([&](Row row) {
    layout.Fit(row);
    return Status();
  }));

  std::string text = Printable(table.name) + '\n';
  layout.Append(header, text);
  layout.Append(layout.Rule(), text);
  SZL_RETURN_IF_ERROR(grid.ForEachRow([&](Row row) {
    layout.Append(row, text);
    return text.size() < kWriteSize ? Status() : printer.write(std::exchange(text, {}));
  }));
  return printer.write(text);
}

}  // namespace szl
