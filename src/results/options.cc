#include "results/options.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/read_file.h"

namespace szl {
namespace {

constexpr size_t kUnlimited = SIZE_MAX;

size_t LimitIn(const std::string& path) {
  size_t limit = kUnlimited;
  if (const Result<std::string> text = ReadFile(path, 64); text.ok()) {
    std::from_chars(text->data(), text->data() + text->size(), limit);  // Or "max".
  }
  return limit;
}

// A group is bound by the limits of all groups above it. `label` precedes the group's path in
// `membership`, the text of /proc/self/cgroup.
size_t ControlGroupLimit(std::string_view membership, std::string_view label, std::string_view root,
                         std::string_view file) {
  const size_t start = membership.find(label);
  if (start == std::string_view::npos) return kUnlimited;
  std::string_view group = membership.substr(start + label.size() - 1);
  group = group.substr(0, group.find('\n'));
  size_t limit = kUnlimited;
  for (;; group = group.substr(0, group.rfind('/'))) {
    limit = std::min(limit, LimitIn(fmt::format("{}{}/{}", root, group, file)));
    if (group.empty()) return limit;
  }
}

size_t ControlGroupLimit() {
  const Result<std::string> groups = ReadFile("/proc/self/cgroup", 1 << 16);
  if (!groups.ok()) return kUnlimited;
  return std::min(
      ControlGroupLimit(*groups, "0::/", "/sys/fs/cgroup", "memory.max"),
      ControlGroupLimit(*groups, ":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
}

// These limits count addresses, of which threads and libraries reserve far more than they use.
size_t AddressLimit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur / 2 : kUnlimited;
}

}  // namespace

size_t DefaultMemoryLimit() {
  const size_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(
             {machine, ControlGroupLimit(), AddressLimit(RLIMIT_AS), AddressLimit(RLIMIT_DATA)}) /
         2;
}

ResultOptions WithDefaults(ResultOptions options) {
  if (options.memory_limit == 0) options.memory_limit = DefaultMemoryLimit();
  if (options.temp_dir.empty()) {
    const char* folder = std::getenv("TMPDIR");
    options.temp_dir = folder != nullptr && *folder != '\0' ? folder : "/tmp";
  }
  return options;
}

}  // namespace szl
