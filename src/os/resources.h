// What this process may use of the machine, and what it has used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace szl {

// How many threads can run at once, given the process's affinity and its control group's quota.
int AvailableCores();

// The least that the machine, the control group and the process's own limits allow, in bytes.
size_t AvailableMemory();

// The lower of `ulimit -v` and `ulimit -d`, or SIZE_MAX.
size_t AddressSpaceLimit();

// $TMPDIR, or else /tmp.
std::string TemporaryFolder();

struct ResourceUsage {
  uint64_t peak_memory = 0;  // In bytes.
  uint64_t user_microseconds = 0;
  uint64_t system_microseconds = 0;
};
ResourceUsage MeasureResourceUsage();

}  // namespace szl
