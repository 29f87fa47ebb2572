#include "cli/plugins.h"

#include <dlfcn.h>

namespace szl {

Status LoadPlugins(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    // Without a slash, dlopen would search the system's libraries and not this folder.
    const std::string file = path.find('/') == std::string::npos ? "./" + path : path;
    if (dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
      return Error("cannot load plugin {}", dlerror());
    }
  }
  return {};
}

}  // namespace szl
