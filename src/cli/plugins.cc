#include "cli/plugins.h"

#include <string_view>

#include "api/registration_failures.h"
#include "os/process.h"

namespace szl {
namespace {

// Whether dlopen missed a symbol of namespace sawzall, whose mangled name has "7sawzall". The
// plugin was then built for another version of our interface: see sawzall/registration.h.
bool LacksOurSymbol(std::string_view cause) {
  return cause.find("7sawzall", cause.find("undefined symbol")) != std::string_view::npos;
}

}  // namespace

Status LoadPlugins(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    // Without a slash, dlopen would search the system's libraries and not this folder.
    const std::string file = path.find('/') == std::string::npos ? "./" + path : path;
    Status loaded;
    const Status registered = CatchRegistrationFailure(
        [&] { loaded = LoadSharedLibrary(file, Binding::kImmediate).status(); });
    if (!registered.ok()) return Error("cannot load plugin {}: {}", path, registered.message());
    if (loaded.ok()) continue;
    const std::string& cause = loaded.message();
    if (!LacksOurSymbol(cause)) return Error("cannot load plugin {}", cause);
    return Error(
        "cannot load plugin {}: it was built for another version of szl or of the C++ library; "
        "rebuild it for szl " SZL_VERSION " and libstdc++",
        path);
  }
  return {};
}

}  // namespace szl
