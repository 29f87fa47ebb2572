#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace szl {

// The folders under /sys/fs/cgroup whose limits bind this process: those of its own control group
// and of all above it, in either version of the hierarchy. `controller` is "cpu" or "memory".
std::vector<std::string> ControlGroupFolders(std::string_view controller);

}  // namespace szl
