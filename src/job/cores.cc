#include "job/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <thread>

#include "base/control_group.h"
#include "base/read_file.h"

namespace szl {
namespace {

std::string TextOrNothing(const std::string& path) {
  Result<std::string> text = ReadFile(path, 64);
  return text.ok() ? *std::move(text) : "";
}

// In cores, or not positive if the group has none.
double QuotaIn(const std::string& folder) {
  std::string text = TextOrNothing(folder + "/cpu.max");  // "quota period"
  if (text.empty()) {
    text = TextOrNothing(folder + "/cpu.cfs_quota_us");
    text += TextOrNothing(folder + "/cpu.cfs_period_us");
  }
  char* rest = nullptr;
  const double quota = std::strtod(text.c_str(), &rest);
  const double period = std::strtod(rest, nullptr);
  return period > 0 ? quota / period : 0;
}

}  // namespace

int AvailableCores() {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<int>(std::thread::hardware_concurrency());
  for (const std::string& folder : ControlGroupFolders("cpu")) {
    if (const double quota = QuotaIn(folder); quota > 0) cores = std::min(cores, quota);
  }
  return std::max(1, static_cast<int>(std::ceil(cores)));
}

}  // namespace szl
