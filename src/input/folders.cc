#include "input/folders.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "os/file.h"
#include "os/standard_streams.h"

namespace szl {
namespace {

namespace fs = std::filesystem;

constexpr const char* kArchiveNames[] = {"*.zip", "*.tgz", "*.tar", "*.tar[.*]*"};

bool IsHiddenName(std::string_view name) {
  return (name.starts_with('.') && name != "." && name != "..") || name.starts_with('_');
}

// A pattern with a slash is for the end of the path, and any other for one name in it.
bool Matches(std::string_view pattern, const fs::path& path, const fs::path& name) {
  const std::string glob =
      (fs::path(pattern).lexically_normal() / "").parent_path().native();  // No `./` or last `/`.
  if (glob.find('/') == std::string::npos) return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  return fnmatch(glob.c_str(), path.c_str(), 0) == 0 ||
         fnmatch(("*/" + glob).c_str(), path.c_str(), 0) == 0;
}

bool IsIncluded(const fs::path& path, std::span<const std::string> patterns) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return Matches(pattern, path, path.filename());
         });
}

bool IsExcluded(const fs::path& path, const InputOptions& options) {
  return std::ranges::any_of(options.exclude, [&](const std::string& pattern) {
    return Matches(pattern, path, path.filename());
  });
}

bool IsPassedOver(const fs::path& path, const InputOptions& options) {
  const auto reveals = [&](const std::string& pattern) {
    return IsHiddenName(pattern) && Matches(pattern, path, path.filename());
  };
  return IsExcluded(path, options) ||
         (IsHiddenName(path.filename().native()) && std::ranges::none_of(options.include, reveals));
}

bool IsStandardOutput(const fs::path& path) {
  const FileInfo output = InfoOf(StandardStream::kOutput);
  if (!output.is_regular()) return false;
  const Result<FileInfo> info = InfoOf(path);
  return info.ok() && info->identity == output.identity;
}

// Files and folders may vanish meanwhile, as when a log is rotated.
Status AddFolder(const fs::path& folder, const InputOptions& options,
                 std::vector<std::string>& files) {
  std::vector<fs::path> subfolders;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const fs::path& path = it->path();
    if (const fs::path name = path.filename();
        (name == "_delta_log" || name == ".hoodie") && !IsExcluded(path, options)) {
      return Error(
          "{} is a Delta Lake or Hudi table, which keeps files that are no longer part of it; to "
          "read them all, give --exclude={}",
          folder.native(), name.native());
    }
    if (IsPassedOver(path, options)) continue;
    std::error_code unknown;
    if (it->is_directory(unknown)) {
      if (!it->is_symlink(unknown)) subfolders.push_back(path);
    } else if (!IsIncluded(path, options.include)) {
      continue;
    } else if (unknown && unknown != std::errc::no_such_file_or_directory) {
      return Error("cannot read {}: {}", path.native(), unknown.message());
    } else if (it->is_regular_file(unknown) && !IsStandardOutput(path)) {
      files.push_back(path);
    }
  }
  if (error && error != std::errc::no_such_file_or_directory)
    return Error("cannot read {}: {}", folder.native(), error.message());
  for (const fs::path& subfolder : subfolders)
    SZL_RETURN_IF_ERROR(AddFolder(subfolder, options, files));
  return {};
}

}  // namespace

bool IsWantedMember(std::string_view archive_path, std::string_view member,
                    const InputOptions& options) {
  std::vector<std::string> patterns = options.include;
  std::erase_if(patterns, [&](const std::string& pattern) {
    return IsIncluded(archive_path, {&pattern, 1}) ||
           std::ranges::any_of(kArchiveNames, [&](const char* name) {
             return fnmatch(name, pattern.c_str(), 0) == 0;
           });
  });
  fs::path path = archive_path;
  for (const fs::path& name : fs::path(member).lexically_normal().relative_path()) {
    if (IsPassedOver(path /= name, options)) return false;
  }
  return IsIncluded(path, patterns);
}

Result<std::vector<std::string>> ExpandFolders(std::span<const std::string> paths,
                                               const InputOptions& options, bool may_be_empty) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    const Result<FileInfo> info = InfoOf(path);
    if (path == kStandardInputPath || !info.ok() || info->type != FileInfo::Type::kFolder) {
      files.push_back(path);
      continue;
    }
    const size_t earlier = files.size();
    SZL_RETURN_IF_ERROR(AddFolder(path, options, files));
    std::sort(files.begin() + static_cast<ptrdiff_t>(earlier), files.end());
    if (files.size() == earlier && !may_be_empty) {
      const bool is_filtered = !options.include.empty() || !options.exclude.empty();
      return Error("the directory {} has no files to read{}", path,
                   is_filtered ? " that suit --include and --exclude" : "");
    }
  }
  if (files.size() >= kMaxInputFiles)
    return Error("there are more than the limit of {} input files", kMaxInputFiles - 1);
  return files;
}

}  // namespace szl
