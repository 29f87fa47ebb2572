#include "job/input_files.h"

#include <sys/stat.h>
#include <unistd.h>

namespace szl {

InputFiles::InputFiles(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    struct stat facts{};
    const int failed = path == "-" ? fstat(STDIN_FILENO, &facts) : stat(path.c_str(), &facts);
    if (failed == 0 && S_ISREG(facts.st_mode)) identities_.emplace(facts.st_dev, facts.st_ino);
  }
}

bool InputFiles::Contains(const std::string& path) const {
  struct stat facts{};
  return stat(path.c_str(), &facts) == 0 && identities_.contains({facts.st_dev, facts.st_ino});
}

Status InputFiles::Protect(const std::string& output) const {
  if (!Contains(output)) return {};
  return Error("cannot write {}: it is also an input, which would be lost", output);
}

}  // namespace szl
