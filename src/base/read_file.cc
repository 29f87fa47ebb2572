#include "base/read_file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace szl {

Result<std::string> ReadFile(const std::string& path, size_t limit) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return SystemError("open", path);

  std::string contents;
  std::array<char, 1 << 16> buffer;
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    if (count > limit - contents.size()) {
      return Error("cannot read {}: it is larger than the limit of {} bytes", path, limit);
    }
    contents.append(buffer.data(), count);
  }
  if (std::ferror(file.get())) return SystemError("read", path);
  return contents;
}

Status SystemError(std::string_view verb, std::string_view path) {
  return Error("cannot {} {}: {}", verb, path, std::generic_category().message(errno));
}

}  // namespace szl
