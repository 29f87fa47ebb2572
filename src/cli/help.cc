#include "cli/help.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "formats/format.h"

namespace szl {
namespace {

// A task's flags are given by `szl spark` and `szl hadoop`, and so have no heading.
constexpr std::pair<OptionGroups, std::string_view> kHeadings[] = {
    {kProgram, "Program"},
    {kQuery, "Queries"},
    {kInput, "Input"},
    {kLive, "Live and incremental"},
    {kLoading | kMerging, "Loading results"},
    {kEffects, "Effects of results"},
    {kEvaluation | kRunning, "Running"},
    {kTables, "Tables"},
    {kSaving, "Saving"},
    {kPrinting, "Printing"},
    {kInspection, "Inspecting"},
    {kCluster, "Cluster"},
    {kSpark, "Spark"},
    {kGeneral, "General"},
};

constexpr std::string_view kQueryHelp = R"(
A query is one or more stages, with | between them:
  COLUMNS [by KEYS] [where CONDITION]   a row for each group, or with no aggregate, for each row
  where CONDITION                       the rows that meet it
  each NAME in ARRAY                    a row for each element
  extract PATTERN [in TEXT]             the rows that match, with the named groups as fields
  join "FILE" on FIELD                  each row with the columns of its match in the file
  sort COLUMN, -COLUMN                  the rows in that order
  limit N [by KEYS]                     the first N rows, or the first N of each group

The aggregates are count, sum, mean, stddev, min, max, median, percentiles such as p99, unique,
first, last, argmin, argmax and total, and the estimates approx_unique, approx_median and so on.
NAME: names a column. bucket(time, 5m) groups by period, and pattern(message) by kind of message.

Examples:
  szl query 'n: count, p99(size) by path where status >= 500 | sort -n | limit 10' access.log
  szl query 'count by pattern(message) where level == "ERROR"' --since=1h app.log
  szl query 'where message ~ "timeout"' --follow app.log
)";

// Two columns. A long term has its meaning on the next line.
std::string Row(std::string_view term, size_t width, std::string_view meaning) {
  if (term.size() >= width) return fmt::format("  {}\n  {:{}}{}\n", term, "", width, meaning);
  return fmt::format("  {:{}}{}\n", term, width, meaning);
}

std::string CommandRow(const Command& command) {
  constexpr size_t kWidth = 28;
  return Row(fmt::format("{} {}", FullName(command), command.operands), kWidth, command.summary);
}

std::string FlagRow(const FlagInfo& flag) {
  constexpr size_t kWidth = 26;
  const std::string_view dashes = flag.on_by_default ? "--no" : flag.name.size() == 1 ? "-" : "--";
  const std::string_view joint = flag.value_name.empty() ? "" : flag.name.size() == 1 ? " " : "=";
  return Row(fmt::format("{}{}{}{}", dashes, flag.name, joint, flag.value_name), kWidth, flag.help);
}

std::string ListFormats() {
  constexpr size_t kWidth = 90;
  std::string text;
  std::string line = "\nFormats:";
  for (const Format* format : AllFormats()) {
    if (!FindFileFormat(format->name).ok()) continue;
    if (line.size() + format->name.size() > kWidth) text += std::exchange(line, " ") + '\n';
    line += fmt::format(" {}", format->name);
  }
  return text + line + '\n';
}

}  // namespace

std::string Usage() {
  std::string text = "Usage:\n";
  const std::span<const Command> commands = AllCommands();
  for (const Command& command : commands.subspan(1)) text += CommandRow(command);
  return text + CommandRow(commands.front());  // Plain `szl`, which few need.
}

std::string Help(const Command& command) {
  std::string text = command.name.empty() ? Usage() : "Usage:\n" + CommandRow(command);
  if (command.name == "query") text += kQueryHelp;
  text += "\nFlags may come anywhere, with one dash or two. The file - is standard input.\n";
  for (const auto& [groups, heading] : kHeadings) {
    const OptionGroups shown = groups & (command.flags | kGeneral);
    if (shown == 0) continue;
    text += fmt::format("\n{}:\n", heading);
    for (const FlagInfo& flag : AllFlags()) {
      if ((flag.group & shown) != 0 && !flag.help.empty()) text += FlagRow(flag);
    }
  }
  if ((command.flags & kInput) != 0) text += ListFormats();
  return text;
}

}  // namespace szl
