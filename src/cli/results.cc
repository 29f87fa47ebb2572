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
#include "results/saved_file.h"

namespace szl {
namespace {

// Does what the program of a cluster job asked of stdout, file() and proc().
Status Replay(const Results& results, const CommandLine& line) {
  Destinations destinations(line.operands);
  const Status replayed =
      ReplayOutput(results, [&](Destination kind, std::string_view name, std::string_view text) {
        const bool is_file = kind == Destination::kFile;
        if (line.flags.restrict && !(is_file && name == kStandardOutput)) {
          return Error("--restrict forbids the results' output to {}({})",
                       is_file ? "file" : "proc", RecordExcerpt(name));
        }
        return destinations.Write(kind, name, text);
      });
  const Status closed = destinations.Close();
  return replayed.ok() ? closed : replayed;
}

Result<Results> OpenChosenResults(const CommandLine& line) {
  if (line.operands.empty()) return Error("no results: name their files, or - for standard input");
  SZL_ASSIGN_OR_RETURN(Results results, OpenResults(line.operands, ResultOptionsOf(line.flags)));
  const std::vector<std::string> names = ChosenTableNames(line.flags);
  if (!names.empty() && std::ranges::count(names, "*") == 0) {
    SZL_RETURN_IF_ERROR(SelectTables(results, names));
  }
  return results;
}

}  // namespace

Status DumpCommand(const CommandLine& line) {
  SZL_ASSIGN_OR_RETURN(Delivery delivery,
                       Delivery::Prepare(line.flags, /*adapt_to_terminal=*/true));
  SZL_ASSIGN_OR_RETURN(const Results all, OpenChosenResults(line));
  Results visible = all;
  std::erase_if(visible.tables, [](const ResultTable& table) { return table.is_hidden(); });
  std::vector<std::string> names;
  for (const ResultTable& table : visible.tables) names.push_back(table.name);
  SZL_RETURN_IF_ERROR(delivery.Check(names, line.operands));
  SZL_RETURN_IF_ERROR(Replay(all, line));
  return std::move(delivery).Deliver(visible);
}

Status MergeCommand(const CommandLine& line) {
  if (line.flags.save.empty()) return Error("szl merge needs --save=FILE; szl dump prints");
  SZL_ASSIGN_OR_RETURN(AtomicFile target, CreateSavedFile(line.flags.save));
  SZL_ASSIGN_OR_RETURN(const Results results, OpenChosenResults(line));
  return SaveResults(results, std::move(target));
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
