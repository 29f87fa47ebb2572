#include "job/destinations/input_files.h"

#include "base/url.h"

namespace szl {
namespace {

Status WouldLoseInput(const std::string& output) {
  return Error("cannot write {}: it is also an input, which would be lost", WithoutSecrets(output));
}

}  // namespace

InputFiles::InputFiles(std::span<const std::string> paths,
                       std::shared_ptr<const FileSet> side_files)
    : side_files_(std::move(side_files)) {
  for (const std::string& path : paths) {
    if (IsUrl(path)) {
      urls_.insert(path);
      continue;
    }
    const Result<FileInfo> info = InfoOf(path);
    if (info.ok() && info->is_regular()) identities_.insert(info->identity);
  }
}

bool InputFiles::Contains(const std::string& path) const {
  if (IsUrl(path)) return urls_.contains(path) || (side_files_ && side_files_->ContainsUrl(path));
  const Result<FileInfo> info = InfoOf(path);
  return path != kStandardInputPath && info.ok() && Contains(info->identity);
}

bool InputFiles::Contains(FileIdentity identity) const {
  return identities_.contains(identity) || (side_files_ && side_files_->Contains(identity));
}

Status InputFiles::Protect(const std::string& output) const {
  return Contains(output) ? WouldLoseInput(output) : Status();
}

Status InputFiles::Protect(const std::string& output, const FileInfo& info) const {
  return Contains(info.identity) ? WouldLoseInput(output) : Status();
}

}  // namespace szl
