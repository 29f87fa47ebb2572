#include "cli/results.h"

#include <algorithm>
#include <utility>

#include "cli/delivery.h"
#include "cli/hadoop_reporter.h"
#include "cli/options.h"
#include "job/destinations.h"
#include "job/excerpt.h"
#include "results/deferred_output.h"
#include "results/open_results.h"
#include "results/reduce.h"

namespace szl {
namespace {

// Does what the program of a cluster job asked of stdout, file() and proc().
Status Replay(const Results& results, bool restricted) {
  Destinations destinations;
  const Status replayed =
      ReplayOutput(results, [&](Destination kind, std::string_view name, std::string_view text) {
        const bool is_file = kind == Destination::kFile;
        if (restricted && !(is_file && name == kStandardOutput)) {
          return Error("--restrict forbids the results' output to {}({})",
                       is_file ? "file" : "proc", Excerpt(name));
        }
        return destinations.Write(kind, name, text);
      });
  const Status closed = destinations.Close();
  return replayed.ok() ? closed : replayed;
}

}  // namespace

Status DumpCommand(const CommandLine& line) {
  const Flags& flags = line.flags;
  if (line.operands.empty()) return Error("no results: name their files, or - for standard input");
  SZL_ASSIGN_OR_RETURN(Delivery delivery, Delivery::Prepare(flags, /*adapt_to_terminal=*/true));
  SZL_ASSIGN_OR_RETURN(Results results, OpenResults(line.operands, ResultOptionsOf(flags)));

  const std::vector<std::string> names = ChosenTableNames(flags);
  if (!names.empty() && std::ranges::count(names, "*") == 0) {
    SZL_RETURN_IF_ERROR(SelectTables(results, names));
  }
  SZL_RETURN_IF_ERROR(delivery.Check(
      std::ranges::count_if(results.tables, [](const auto& table) { return !table.is_hidden(); })));
  SZL_RETURN_IF_ERROR(Replay(results, flags.restrict));
  std::erase_if(results.tables, [](const ResultTable& table) { return table.is_hidden(); });
  return std::move(delivery).Deliver(results);
}

Status MergeCommand(const CommandLine& line) {
  if (line.flags.save.empty()) return Error("szl merge needs --save=FILE; szl dump prints");
  return DumpCommand(line);
}

Status ReduceCommand(const CommandLine& line) {
  SZL_RETURN_IF_ERROR(StartHeartbeat());
  SZL_ASSIGN_OR_RETURN(File out, File::StandardOutput());
  for (const std::string& path : line.operands.empty() ? Flags::List{"-"} : line.operands) {
    SZL_ASSIGN_OR_RETURN(File in, File::Open(path));
    SZL_RETURN_IF_ERROR(ReduceStateLines(in, out));
  }
  return {};
}

}  // namespace szl
