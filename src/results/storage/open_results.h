#pragma once

#include <span>
#include <string>

#include "base/status.h"
#include "results/adaptation.h"
#include "results/options.h"
#include "results/results.h"

namespace szl {

struct LoadChoices {
  std::vector<std::string> tables;  // If there are any, no other is opened but the hidden one.
  std::vector<Renaming> renamings;  // For saved files. They come before the choice of tables.
  bool is_forced = false;           // Whether to merge what a MergeGuard would refuse.
};

// The merged results of `paths`. Each is a file of saved results or of state lines in any order,
// "-" for standard input, or the output folder of a finished cluster job. All are read and checked
// before this returns, in bounded memory and with a bounded number of open files.
Result<Results> OpenResults(std::span<const std::string> paths, const ResultOptions& options,
                            const LoadChoices& choices = {});

}  // namespace szl
