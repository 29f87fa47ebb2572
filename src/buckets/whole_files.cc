#include "buckets/whole_files.h"

#include <algorithm>
#include <filesystem>

#include "base/url.h"
#include "buckets/client.h"
#include "os/resources.h"

namespace szl {
namespace {

using Failure = BucketRequest::Failure;

Status Cannot(std::string_view verb, const std::string& url, const Status& cause) {
  return cause.ok() ? cause : Error("cannot {} {}: {}", verb, WithoutSecrets(url), cause.message());
}

}  // namespace

Result<File> OpenFileOrObject(const std::string& path, const std::string& temp_dir) {
  if (!IsUrl(path)) return File::Open(path);
  SZL_ASSIGN_OR_RETURN(File copy, File::Temporary(temp_dir));
  SZL_RETURN_IF_ERROR(Cannot("read", path, BucketClient().Download(path, copy).status()));
  copy.set_name(WithoutSecrets(path));
  return copy;
}

Result<std::string> ReadFileOrObject(const std::string& path, size_t limit) {
  if (!IsUrl(path)) return ReadFile(path, limit);
  const Status too_large = Cannot("read", path, Error("it has more than {} bytes", limit));
  if (const auto found = BucketClient().Stat(path).Objects();
      found.ok() && found->front().size > limit)
    return too_large;
  SZL_ASSIGN_OR_RETURN(const File copy, OpenFileOrObject(path, TemporaryFolder()));
  const uint64_t size = copy.Info().size;
  return size > limit ? too_large : copy.ReadAt(0, size);
}

Result<AtomicFile> CreateFileOrObject(const std::string& path) {
  if (!IsUrl(path)) return AtomicFile::Create(path);
  if (IsWebUrl(path))
    return Cannot("write", path, Error("only s3://, gs:// and az:// take output"));
  if (path.ends_with('/') || std::ranges::count(path, '/') < 3)
    return Cannot("write", path, Error("it is a folder"));
  SZL_ASSIGN_OR_RETURN(File draft, File::Temporary(TemporaryFolder()));
  return AtomicFile(std::move(draft), [path](const File& whole) {
    return Cannot("write", path, BucketClient().Upload(path, whole).status());
  });
}

Result<std::string> StartOfFileOrObject(const std::string& path, size_t size) {
  if (!IsUrl(path)) {
    const Result<FileInfo> info = InfoOf(path);
    if (path == kStandardInputPath || !info.ok() || !info->is_regular() || info->size == 0)
      return std::string();
    SZL_ASSIGN_OR_RETURN(const File file, File::Open(path));
    return file.ReadAt(0, size);
  }
  if (IsWebUrl(path) || path.ends_with('/')) return std::string();
  BucketClient client;
  const BucketRequest stat = client.Stat(path);
  if (stat.failure() == Failure::kMissing || stat.failure() == Failure::kDenied)
    return std::string();
  SZL_RETURN_IF_ERROR(Cannot("write", path, stat.status()));
  const ObjectInfo object = stat.Objects()->front();
  std::string start(std::min<uint64_t>(size, object.size), '\0');
  if (start.empty()) return start;
  SZL_RETURN_IF_ERROR(
      Cannot("read", path, client.Fetch(path, object, {0, start.size()}).CopyTo(0, start)));
  return start;
}

Result<std::optional<std::vector<std::string>>> NamesInFolder(const std::string& path) {
  namespace fs = std::filesystem;
  std::optional<std::vector<std::string>> names;
  if (IsUrl(path)) {
    if (IsWebUrl(path)) return names;
    BucketClient client;
    const bool is_prefix = path.ends_with('/') || std::ranges::count(path, '/') < 3;
    if (!is_prefix && client.Stat(path).failure() != Failure::kMissing) return names;
    const Result<std::vector<ObjectInfo>> objects =
        client.List(path, /*is_recursive=*/false).Objects();
    SZL_RETURN_IF_ERROR(Cannot("read", path, objects.status()));
    for (const ObjectInfo& object : *objects) {
      if (!names) names.emplace();
      if (!object.is_folder) names->push_back(fs::path(object.key).filename());
    }
    return names;
  }
  std::error_code error;
  if (path == kStandardInputPath || !fs::is_directory(path, error)) return names;
  names.emplace();
  for (fs::directory_iterator it(path, error), end; !error && it != end; it.increment(error))
    names->push_back(it->path().filename());
  if (error) return Error("cannot read {}: {}", path, error.message());
  return names;
}

}  // namespace szl
