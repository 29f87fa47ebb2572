#include "base/control_group.h"

#include <sstream>

#include "base/read_file.h"

namespace szl {

std::vector<std::string> ControlGroupFolders(std::string_view controller) {
  std::vector<std::string> folders;
  const Result<std::string> membership = ReadFile("/proc/self/cgroup", 1 << 16);
  if (!membership.ok()) return folders;

  // Each line is "id:controllers:path". Version 2 lists no controllers.
  std::istringstream lines(*membership);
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

}  // namespace szl
