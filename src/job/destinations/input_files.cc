#include "job/destinations/input_files.h"

namespace szl {

InputFiles::InputFiles(std::span<const std::string> paths,
                       std::shared_ptr<const FileSet> side_files)
    : side_files_(std::move(side_files)) {
  for (const std::string& path : paths) {
    const Result<FileInfo> info = InfoOf(path);
    if (info.ok() && info->is_regular()) identities_.insert(info->identity);
  }
}

bool InputFiles::Contains(const std::string& path) const {
  const Result<FileInfo> info = InfoOf(path);
  return path != kStandardInputPath && info.ok() && Contains(info->identity);
}

bool InputFiles::Contains(FileIdentity identity) const {
  return identities_.contains(identity) || (side_files_ && side_files_->Contains(identity));
}

Status InputFiles::Protect(const std::string& output) const {
  return Contains(output) ? Protect(output, *InfoOf(output)) : Status();
}

Status InputFiles::Protect(const std::string& output, const FileInfo& info) const {
  if (!Contains(info.identity)) return {};
  return Error("cannot write {}: it is also an input, which would be lost", output);
}

}  // namespace szl
