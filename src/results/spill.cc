#include "results/spill.h"

#include <algorithm>
#include <span>

#include "results/frames.h"

namespace szl {
namespace {

using Runs = std::vector<std::shared_ptr<const Run>>;

// Each merging thread holds a few spans of every run.
size_t FanIn(const ResultOptions& options) {
  return std::clamp<size_t>(options.memory_limit / (16 * kSpanBytes * options.threads), 8, 128);
}

size_t CountOnDisk(const Runs& runs) { return std::ranges::count_if(runs, &Run::is_on_disk); }

// Merges groups from the front, and stops as soon as few enough are left.
Status MergeGroups(ResultTable& table, SpillFile& spill, const ResultOptions& options) {
  const size_t fan_in = FanIn(options);
  size_t excess = CountOnDisk(table.runs) - fan_in;
  Runs merged;
  ResultTable group{table.name, table.writer};
  for (std::shared_ptr<const Run>& run : table.runs) {
    group.runs.push_back(std::move(run));
    if (excess == 0 || CountOnDisk(group.runs) < std::min(fan_in, excess + 1)) continue;
    SZL_ASSIGN_OR_RETURN(merged.emplace_back(), spill.Spill(group, options.threads));
    excess -= CountOnDisk(group.runs) - 1;
    group.runs.clear();
  }
  merged.insert(merged.end(), group.runs.begin(), group.runs.end());
  table.runs = std::move(merged);
  return {};
}

}  // namespace

Result<std::shared_ptr<const Run>> SpillFile::Spill(const ResultTable& table, int threads) {
  if (!file_) {
    SZL_ASSIGN_OR_RETURN(File file, File::Temporary(folder_));
    file_ = std::make_shared<File>(std::move(file));
  }
  FrameWriter frames(*file_, size_);
  SZL_RETURN_IF_ERROR(frames.WriteItems(table, 0, FrameWriter::Orders::kKeep, threads));
  const uint64_t begin = std::exchange(size_, frames.offset());
  return DiskRun(file_, begin, size_);
}

Status LimitFanIn(Results& results, const ResultOptions& options) {
  for (bool merged_any = true; merged_any;) {
    merged_any = false;
    SpillFile spill(options.temp_dir);  // One a pass, so that the last pass's can go.
    for (ResultTable& table : results.tables) {
      if (CountOnDisk(table.runs) <= FanIn(options)) continue;
      SZL_RETURN_IF_ERROR(MergeGroups(table, spill, options));
      merged_any = true;
    }
  }
  return {};
}

}  // namespace szl
