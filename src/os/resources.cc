#include "os/resources.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace szl {
namespace {

std::string TextOrNothing(const std::string& path, size_t limit = 64) {
  Result<std::string> text = ReadFile(path, limit);
  return text.ok() ? *std::move(text) : "";
}

// The folders under /sys/fs/cgroup whose limits bind this process: those of its own control group
// and of all above it, in either version of the hierarchy. `controller` is "cpu" or "memory".
std::vector<std::string> ControlGroupFolders(std::string_view controller) {
  std::vector<std::string> folders;
  // Each line is "id:controllers:path". Version 2 lists no controllers.
  std::istringstream lines(TextOrNothing("/proc/self/cgroup", 1 << 16));
  for (std::string id, names, path;
       getline(lines, id, ':') && getline(lines, names, ':') && getline(lines, path);) {
    const bool listed = ("," + names + ",").find(fmt::format(",{},", controller)) != names.npos;
    if (!listed && !names.empty()) continue;
    const std::string root = listed ? "/sys/fs/cgroup/" + names : "/sys/fs/cgroup";
    for (; path.size() > 1 && path.starts_with('/'); path.resize(path.rfind('/'))) {
      folders.push_back(root + path);
    }
    folders.push_back(root);
  }
  return folders;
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

// Past memory.high a process is not killed, but is slowed almost to a halt.
size_t MemoryLimitIn(const std::string& folder) {
  size_t least = SIZE_MAX;
  for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
    const std::string text = TextOrNothing(folder + name);
    size_t limit = SIZE_MAX;
    std::from_chars(text.data(), text.data() + text.size(), limit);  // The text may be "max".
    least = std::min(least, limit);
  }
  return least;
}

}  // namespace

int AvailableCores() {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  for (const std::string& folder : ControlGroupFolders("cpu")) {
    if (const double quota = QuotaIn(folder); quota > 0) cores = std::min(cores, quota);
  }
  return std::max(1, static_cast<int>(std::ceil(cores)));
}

size_t AvailableMemory() {
  const size_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  // Threads and libraries reserve far more addresses than they use.
  size_t least = std::min(machine, AddressSpaceLimit() / 2);
  for (const std::string& folder : ControlGroupFolders("memory")) {
    least = std::min(least, MemoryLimitIn(folder));
  }
  return least;
}

size_t AddressSpaceLimit() {
  size_t least = SIZE_MAX;
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) least = std::min(least, limit.rlim_cur);
  }
  return least;
}

std::string TemporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

ResourceUsage MeasureResourceUsage() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto microseconds = [](const timeval& time) -> uint64_t {
    return time.tv_sec * 1'000'000 + time.tv_usec;
  };
  return {static_cast<uint64_t>(usage.ru_maxrss) * 1024, microseconds(usage.ru_utime),
          microseconds(usage.ru_stime)};
}

}  // namespace szl
