#include "output/html/page.h"

#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include "output/grid.h"
#include "output/html/figure.h"
#include "output/safe_text.h"

namespace szl {
namespace {

constexpr size_t kMostRows = 1000;
constexpr size_t kWidestCell = 500;

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>szl results</title>
<style>
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1c2330; --soft: #5f6b7c;
  --line: #e2e6ec; --main: #2f6fde }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151b; --card: #1b2029; --ink: #e4e8ef; --soft: #98a3b3; --line: #2e3644;
    --main: #5b93f5 } }
body { margin: 0 auto; padding: 24px 16px; max-width: 928px; background: var(--page);
  color: var(--ink); font: 14px/1.5 system-ui, sans-serif }
h1 { margin: 0 0 8px; font-size: 22px }
h2 { margin: 0; font-size: 17px }
.query { margin-bottom: 12px; font-family: ui-monospace, monospace; white-space: pre-wrap;
  overflow-wrap: anywhere }
nav { display: flex; flex-wrap: wrap; gap: 4px 16px }
a { color: var(--main); text-decoration: none }
section { margin: 20px 0; padding: 18px 24px; background: var(--card); border-radius: 10px;
  border: 1px solid var(--line) }
.type, .note { margin: 2px 0 12px; color: var(--soft); font-size: 12px }
.type { font-family: ui-monospace, monospace }
.note { margin-top: 8px }
.rows { max-height: 320px; overflow: auto }
table { min-width: 50%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 12px; text-align: left; vertical-align: top; white-space: pre-wrap;
  overflow-wrap: anywhere; border-bottom: 1px solid var(--line) }
th { position: sticky; top: 0; background: var(--card); color: var(--soft); font-weight: 600 }
.n { text-align: right; white-space: nowrap }
.single table { min-width: 0 }
.single th, .single td { padding: 0 32px 0 0; border: 0; text-align: left }
.single td { font-size: 28px; font-weight: 600 }
svg { display: block; margin: 0 0 12px; font-size: 12px; color: var(--main) }
text { fill: var(--ink) }
rect, circle { fill: currentColor }
.bar rect { rx: 3px }
.tick { fill: var(--soft) }
.end { text-anchor: end }
.middle { text-anchor: middle }
.grid { stroke: var(--line) }
.axis { stroke: var(--soft) }
.curve { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round;
  stroke-linecap: round }
.area { fill: currentColor; opacity: .1 }
.legend { display: flex; flex-wrap: wrap; justify-content: center; align-items: center;
  gap: 2px 16px; margin: 0 0 12px; font-size: 12px }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px;
  border-radius: 2px; background: currentColor }
.legend .scale { width: 160px; margin: 0;
  background: linear-gradient(90deg, color-mix(in srgb, var(--main) 10%, transparent), var(--main)) }
.c0 { color: var(--main) } .c1 { color: #e8833a } .c2 { color: #1fa187 } .c3 { color: #d9486b }
.c4 { color: #8f63d2 } .c5 { color: #b99a12 } .c6 { color: #3bb4d8 } .c7 { color: #85909e }
</style>
</head>
<body>
)";

std::string Escaped(std::string_view text) { return HtmlEscaped(Printable(text)); }

std::string TableRow(const Grid& grid, Row row, std::string_view tag) {
  std::string html = "<tr>";
  for (size_t i = 0; i < row.size(); ++i) {
    html += fmt::format("<{0}{1}>{2}</{0}>", tag, grid.is_number(i) ? R"( class="n")" : "",
                        HtmlEscaped(Shortened(row[i].text, kWidestCell)));
  }
  return html + "</tr>\n";
}

std::string RowsElement(const Grid& grid, std::string_view rows, size_t count) {
  if (count == 0) return Note("No rows.");
  const std::vector<Cell> header = HeaderOf(grid.rows().columns());
  const bool is_single = grid.key_count() == 0 && grid.rows().writer().HasOneRow();
  std::string html = fmt::format(R"(<div class="rows{}"><table>)"
                                 "\n<thead>{}</thead>\n<tbody>\n{}</tbody></table></div>\n",
                                 is_single ? " single" : "", TableRow(grid, header, "th"), rows);
  if (count <= kMostRows) return html;
  return html +
         Note(fmt::format("Showing the first {} of {} rows. The other formats have them all.",
                          kMostRows, count));
}

std::string Heading(const Rows& table, const Printer& printer) {
  const std::string& heading = printer.HeadingOf(table.name());
  if (heading == table.name()) {
    return fmt::format("<h2>{}</h2>\n<p class=\"type\">{}</p>\n", Escaped(heading),
                       Escaped(table.writer().type().ToString()));
  }
  std::vector<std::string> lines = absl::StrSplit(heading, '\n');
  for (std::string& line : lines) line = Escaped(line);
  return fmt::format("<h2 class=\"query\">{}</h2>\n", fmt::join(lines, "\n"));
}

Result<std::string> Section(const Rows& table, const Printer& printer) {
  SZL_ASSIGN_OR_RETURN(const Grid grid, Grid::Of(table, printer.zone));
  const std::unique_ptr<Figure> figure = FigureFor(grid);
  std::string rows;
  size_t count = 0;
  const auto add = [&](Row row, std::string& /*out*/) {
    if (figure) figure->Add(row);
    if (++count <= kMostRows) rows += TableRow(grid, row, "td");
  };
  const auto discard = [](std::string_view /*text*/) { return Status(); };
  SZL_RETURN_IF_ERROR(table.FormatSerially(grid.Formatter(add), discard));
  return fmt::format("<section id=\"{}\">\n{}{}{}</section>\n", Escaped(table.name()),
                     Heading(table, printer), figure ? figure->Draw() : "",
                     RowsElement(grid, rows, count));
}

}  // namespace

Status PrintPage(std::span<const Rows> tables, const Printer& printer) {
  std::string head(kHead);
  if (printer.reload_seconds != 0) {
    head.insert(
        head.find("<meta name"),
        fmt::format("<meta http-equiv=\"refresh\" content=\"{}\">\n", printer.reload_seconds));
  }
  std::string links;
  for (const Rows& table : tables) {
    links += fmt::format(R"(<a href="#{0}">{0}</a>)", Escaped(table.name()));
  }
  const bool is_answer = tables.size() == 1 && printer.HeadingOf(tables[0].name()) == printer.query;
  if (!is_answer) head += fmt::format("<h1>Results</h1>\n<nav>{}</nav>\n", links);
  SZL_RETURN_IF_ERROR(printer.write(head));
  for (const Rows& table : tables) {
    SZL_ASSIGN_OR_RETURN(const std::string section, Section(table, printer));
    SZL_RETURN_IF_ERROR(printer.write(section));
  }
  return printer.write("</body>\n</html>\n");
}

}  // namespace szl
