// Checks the flags that only the command has, and turns them into options for printing.
#pragma once

#include "base/status.h"
#include "cli/flags.h"
#include "output/print.h"

namespace szl {

// CheckSpec, and the same for the command's own flags.
Status CheckFlagValues(const Flags& flags, bool infers_format);

// With no --output_format, the format is `szl` unless `adapt_to_terminal` and there is one. Times
// are shown in the zone that ZoneOf gives with `earlier`.
OutputOptions OutputOptionsOf(const Flags& flags, bool adapt_to_terminal,
                              const Lineage& earlier = {});

inline bool MayPrintLines(const Flags& flags) {
  return flags.output_format.empty() || flags.output_format == "lines";
}

// How a query's answer is printed if no flag says: a column of lines as those lines, and any other
// as a table on a terminal, or else as TSV. It changes nothing for the results of a program.
void SuitOutputToQuery(const Flags& flags, const QueryRecord& query,
                       std::span<const ResultTable> tables, OutputOptions& output);

}  // namespace szl
