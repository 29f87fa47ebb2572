#include "cli/help.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "formats/format.h"

namespace szl {
namespace {

constexpr std::pair<OptionGroups, std::string_view> kHeadings[] = {
    {kProgram, "Program"},
    {kQuery, "Fields"},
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
    {kTask, "As a task of a cluster job"},
    {kGeneral, "General"},
};

constexpr std::string_view kQueryHelp = R"(
The aggregates are count, count(CONDITION), sum(x), mean(x), min(x), max(x), median(x),
percentiles such as p99(x), unique(x), and arithmetic on them. NAME: names a column.
  szl query 'n: count, p99(size) by path where status >= 500' --sort=-n --limit=10 access.log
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
  for (const Command& command : AllCommands()) text += CommandRow(command);
  return text;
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
