#include "job/reports/mistakes.h"

#include <algorithm>

#include "base/warnings.h"
#include "results/merge/merge.h"

namespace szl {
namespace {

// A failure to read the table is left for whoever prints it.
void NoteOverflows(const ResultTable& table, Notices& notices) {
  uint64_t keys = 0;
  std::ignore = ForEachItem(table, [&](MergedItem& item) {
    keys += item.Rows().size() == 0 ? 1 : 0;
    return Status();
  });
  if (keys == 0) return;
  notices.Raise("overflow " + table.name,
                warning::kSetOverflow(table.name, CountOf(keys, "key"),
                                      table.writer->type().parameter.value_or(0)));
}

}  // namespace

void NoteLikelyMistakes(const Program& program, const JobOptions& options,
                        const JobOutcome& outcome, Notices& notices) {
  constexpr double kLongSeconds = 1;
  if (const Status native = program.native_status();
      !native.ok() && outcome.totals.seconds >= kLongSeconds) {
    notices.Raise("native", warning::kInterpreted(native.message()));
  }
  // One task of a cluster job sees too little to judge by.
  if (options.state_lines != nullptr) return;
  for (const ResultTable& table : outcome.results.tables) {
    if (table.writer->type().kind == "set") NoteOverflows(table, notices);
  }
  const bool is_discarding =
      std::ranges::any_of(program.tables(), [&](const TableDeclaration& table) {
        return !table.is_predeclared && table.type->destination == Destination::kAggregator &&
               options.table_uses[&table - program.tables().data()] == TableUse::kDiscard;
      });
  const bool is_empty = std::ranges::all_of(
      outcome.results.tables, [](const ResultTable& table) { return table.runs.empty(); });
  if (outcome.totals.records > 0 && is_empty && !outcome.has_said_anything && !is_discarding &&
      !options.window) {
    notices.Raise("nothing",
                  warning::kNothingEmitted(CountOf(outcome.totals.records, "record") +
                                           (outcome.totals.records == 1 ? " was" : " were")));
  }
}

}  // namespace szl
