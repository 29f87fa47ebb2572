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

std::string Tidied(std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(2);
  return std::string(path.substr(0, path.find_last_not_of('/') + 1));
}

// Which files below a folder, or in an archive, are read. Paths are relative to that root.
class FileChoice {
 public:
  FileChoice(std::string_view root, std::span<const std::string> include,
             std::span<const std::string> exclude)
      : prefix_(Tidied(root) + '/') {
    std::ranges::transform(include, std::back_inserter(include_), Tidied);
    std::ranges::transform(exclude, std::back_inserter(exclude_), Tidied);
  }

  bool Includes(const fs::path& path) const { return include_.empty() || MatchAny(include_, path); }
  bool Excludes(const fs::path& path) const { return MatchAny(exclude_, path); }

  // It looks at the last name alone.
  bool PassesOver(const fs::path& path) const {
    const auto reveals = [&](const std::string& pattern) {
      return IsHiddenName(pattern) && Matches(pattern, path);
    };
    return Excludes(path) ||
           (IsHiddenName(path.filename().native()) && std::ranges::none_of(include_, reveals));
  }

 private:
  // A pattern with a slash is for the whole path, with or without the root, and any other for a
  // name.
  bool Matches(const std::string& pattern, const fs::path& path) const {
    const bool has_slash = pattern.find('/') != std::string::npos;
    return fnmatch(pattern.c_str(), (has_slash ? path : path.filename()).c_str(), 0) == 0 ||
           (pattern.starts_with(prefix_) &&
            fnmatch(pattern.c_str() + prefix_.size(), path.c_str(), 0) == 0);
  }

  bool MatchAny(std::span<const std::string> patterns, const fs::path& path) const {
    return std::ranges::any_of(patterns,
                               [&](const std::string& pattern) { return Matches(pattern, path); });
  }

  std::string prefix_;
  std::vector<std::string> include_;
  std::vector<std::string> exclude_;
};

// Files and folders may vanish meanwhile, as when a log is rotated.
Status AddFolder(const fs::path& root, const fs::path& folder, const FileChoice& choice,
                 std::vector<std::string>& files) {
  const FileInfo output = InfoOf(StandardStream::kOutput);
  const auto is_output = [&](const fs::path& file) {
    const Result<FileInfo> info = output.is_regular() ? InfoOf(file) : FileInfo();
    return info.ok() && info->is_regular() && info->identity == output.identity;
  };
  std::vector<fs::path> subfolders;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const fs::path path = it->path().lexically_relative(root);
    if (const fs::path name = path.filename();
        (name == "_delta_log" || name == ".hoodie") && !choice.Excludes(path)) {
      return Error(
          "{} is a Delta Lake or Hudi table, which keeps files that are no longer part of it; to "
          "read them all, give --exclude={}",
          folder.native(), name.native());
    }
    if (choice.PassesOver(path)) continue;
    std::error_code unknown;
    if (it->is_directory(unknown)) {
      if (!it->is_symlink(unknown)) subfolders.push_back(it->path());
    } else if (!choice.Includes(path)) {
      continue;
    } else if (unknown && unknown != std::errc::no_such_file_or_directory) {
      return Error("cannot read {}: {}", it->path().native(), unknown.message());
    } else if (it->is_regular_file(unknown) && !is_output(it->path())) {
      files.push_back(it->path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory)
    return Error("cannot read {}: {}", folder.native(), error.message());
  for (const fs::path& subfolder : subfolders)
    SZL_RETURN_IF_ERROR(AddFolder(root, subfolder, choice, files));
  return {};
}

}  // namespace

bool IsWantedMember(std::string_view archive_path, std::string_view member,
                    const InputOptions& options) {
  // A pattern such as `*.tgz` is for archives, and leaves the choice of members to the others.
  std::vector<std::string> patterns = options.include;
  std::erase_if(patterns, [](const std::string& pattern) {
    return std::ranges::any_of(
        kArchiveNames, [&](const char* name) { return fnmatch(name, pattern.c_str(), 0) == 0; });
  });
  // Any other that matches the archive in its folder takes all of it.
  const auto is_matched_in = [&](const std::string& root) {
    const fs::path below = fs::path(archive_path).lexically_relative(root);
    return !below.empty() && below != "." && *below.begin() != ".." &&
           FileChoice(root, patterns, {}).Includes(below);
  };
  if (std::ranges::any_of(options.roots, is_matched_in)) patterns.clear();
  const FileChoice choice(archive_path, patterns, options.exclude);
  fs::path path;
  for (const fs::path& name : fs::path(member).lexically_normal()) {
    if (choice.PassesOver(path /= name)) return false;
  }
  return choice.Includes(path);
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
    SZL_RETURN_IF_ERROR(AddFolder(path, path, {path, options.include, options.exclude}, files));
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
