// The format `table`. It reads a table twice, first to size the columns and bars, and so lines up
// any number of rows without holding them. Rows that stream are sized as they come.
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "output/column_layout.h"
#include "output/formats.h"
#include "output/grid.h"
#include "output/safe_text.h"

namespace szl {
namespace {

std::string FittedLine(std::string_view text, size_t terminal_width) {
  const std::string line = Printable(text);
  return (terminal_width == 0 ? line : Shortened(line, terminal_width)) + '\n';
}

std::string NoteOfHiddenColumns(const ColumnLayout& layout, const Columns& columns,
                                size_t terminal_width) {
  if (layout.hidden_count() == 0) return "";
  std::string note = "no room for:";
  for (const SzlColumn& column : std::span(columns.all).last(layout.hidden_count()))
    note += ' ' + column.name;
  return FittedLine(note, terminal_width);
}

// Takes rows as lines with tabs between the cells, which printable text cannot hold.
class StreamLayout {
 public:
  StreamLayout(const std::string& name, const Columns& columns, const Printer& printer)
      : columns_(columns),
        terminal_width_(printer.terminal_width),
        heading_(FittedLine(printer.HeadingOf(name), terminal_width_)),
        layout_(StylesOf(columns), std::nullopt, terminal_width_) {}

  void Append(std::string_view lines, std::string& out) {
    const std::vector<Cell> header = HeaderOf(columns_);
    layout_.Measure(header);
    ForEachRow(lines, [&](Row row) { layout_.Measure(row); });
    layout_.Settle();
    if (!heading_.empty()) layout_.AppendHeader(header, out += std::exchange(heading_, ""));
    ForEachRow(lines, [&](Row row) { layout_.Append(row, out); });
    if (std::exchange(hidden_count_, layout_.hidden_count()) != layout_.hidden_count())
      out += NoteOfHiddenColumns(layout_, columns_, terminal_width_);
  }

 private:
  static std::vector<ColumnLayout::Style> StylesOf(const Columns& columns) {
    std::vector<ColumnLayout::Style> styles;
    for (const SzlColumn& column : columns.all)
      styles.push_back({IsQuantity(column.type), column.type.plain().kind == SzlType::Kind::kTime});
    return styles;
  }

  static void ForEachRow(std::string_view lines, const std::function<void(Row)>& visit) {
    std::vector<Cell> row;
    for (size_t end = 0; !lines.empty(); lines.remove_prefix(end + 1)) {
      end = lines.find_first_of("\t\n");
      row.push_back(TextCell(std::string(lines.substr(0, end))));
      if (lines[end] == '\t') continue;
      visit(row);
      row.clear();
    }
  }

  const Columns& columns_;
  const size_t terminal_width_;
  std::string heading_;  // Until it is written.
  ColumnLayout layout_;
  size_t hidden_count_ = 0;
};

}  // namespace

RowFormat AlignedRows(const std::string& name, const Columns& columns, const Printer& printer) {
  return {
      .format =
          [presenter = RowPresenter(columns, printer.zone)](Cells row, std::string& out) mutable {
            const char* separator = "";
            for (const Cell& cell : presenter.Present(row))
              out.append(std::exchange(separator, "\t")).append(cell.text);
            out += '\n';
          },
      .lay_out = std::bind_front(&StreamLayout::Append,
                                 std::make_shared<StreamLayout>(name, columns, printer))};
}

Status PrintAligned(const Rows& rows, const Printer& printer) {
  SZL_ASSIGN_OR_RETURN(const Grid grid, Grid::Of(rows, printer.zone));
  const std::vector<Cell> header = HeaderOf(rows.columns());
  std::vector<ColumnLayout::Style> styles;
  for (size_t i = 0; i < header.size(); ++i) styles.push_back({grid.is_number(i), grid.is_time(i)});
  ColumnLayout layout(std::move(styles), grid.measure(), printer.terminal_width);
  layout.Measure(header);
  const auto measure = [&](Row row, std::string& /*out*/) { layout.Measure(row); };
  SZL_RETURN_IF_ERROR(rows.Format(grid.Formatter(measure), printer.write));
  layout.Settle();

  std::string heading = FittedLine(printer.HeadingOf(rows.name()), printer.terminal_width);
  layout.AppendHeader(header, heading);
  SZL_RETURN_IF_ERROR(printer.write(heading));
  const auto append = [&](Row row, std::string& out) { layout.Append(row, out); };
  SZL_RETURN_IF_ERROR(rows.Format(grid.Formatter(append), printer.write));
  return printer.write(NoteOfHiddenColumns(layout, rows.columns(), printer.terminal_width));
}

}  // namespace szl
