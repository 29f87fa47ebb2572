#include "results/options.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>

#include "base/control_group.h"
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

size_t ControlGroupLimit() {
  size_t limit = kUnlimited;
  for (const std::string& folder : ControlGroupFolders("memory")) {
    limit = std::min(
        {limit, LimitIn(folder + "/memory.max"), LimitIn(folder + "/memory.limit_in_bytes")});
  }
  return limit;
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
