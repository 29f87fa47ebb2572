#include "input/folders.h"

#include <absl/container/flat_hash_map.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <set>

#include "base/url.h"
#include "os/file.h"
#include "os/standard_streams.h"

namespace szl {
namespace {

namespace fs = std::filesystem;

constexpr const char* kArchiveNames[] = {"*.zip", "*.tgz", "*.tar", "*.tar[.*]*"};

// What Hadoop, Spark, Hive, Impala and macOS leave beside data. cluster/common/FileChoice.java has
// the same list.
constexpr const char* kMarkers[] = {"_SUCCESS",
                                    "_SUCCESS.*",
                                    "_temporary",
                                    "_metadata",
                                    "_common_metadata",
                                    "_spark_metadata",
                                    "_delta_log",
                                    "_started_[0-9]*",
                                    "_committed_[0-9]*",
                                    "_committed_vacuum*",
                                    "_tmp.*",
                                    "_task_tmp.*",
                                    "_orc_acid_version",
                                    "_metadata_acid",
                                    "_impala_insert_staging",
                                    "_symlink_format_manifest",
                                    "__magic*",
                                    "__MACOSX",
                                    "*_$folder$"};

bool IsHiddenOrMarker(const std::string& name) {
  if (name.starts_with('.')) return name != "." && name != "..";
  return (name.starts_with('_') || name.ends_with('$')) &&
         std::ranges::any_of(
             kMarkers, [&](const char* marker) { return fnmatch(marker, name.c_str(), 0) == 0; });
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

  // Whether to skip the path. The test for hidden names looks only at its last component.
  bool PassesOver(const fs::path& path) const {
    const auto reveals = [&](const std::string& pattern) {
      return (pattern.starts_with('.') || pattern.starts_with('_')) && Matches(pattern, path);
    };
    return Excludes(path) ||
           (IsHiddenOrMarker(path.filename()) && std::ranges::none_of(include_, reveals));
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

// Finds the wanted files below one folder. Folders that are reached without a link are walked
// first, so that a file keeps its own name if it has one there.
class FolderWalk {
 public:
  FolderWalk(const std::string& root, const InputOptions& options)
      : source_(SourceOf(root, options)),
        root_(root),
        choice_(root, options.include, options.exclude) {}

  Result<std::vector<ListedFile>> Run(const FileInfo& root) {
    pending_.push_back({"", root.identity, /*is_linked=*/false});
    while (!pending_.empty()) {
      const Folder folder = std::move(pending_.front());
      pending_.pop_front();
      if (visited_.insert(folder.identity).second) SZL_RETURN_IF_ERROR(Visit(folder));
    }
    std::ranges::sort(files_, {}, &ListedFile::path);
    return std::move(files_);
  }

 private:
  struct Folder {
    fs::path path;  // From the root.
    FileIdentity identity;
    bool is_linked = false;
  };

  Status Visit(const Folder& folder) {
    const fs::path whole = folder.path.empty() ? root_ : root_ / folder.path;
    SZL_ASSIGN_OR_RETURN(std::vector<FolderEntry> entries, source_.List(whole));
    std::ranges::sort(entries, {}, &FolderEntry::name);
    for (const FolderEntry& entry : entries) {
      const fs::path path = folder.path / entry.name;
      if ((entry.name == "_delta_log" || entry.name == ".hoodie") && !choice_.Excludes(path)) {
        return Error(
            "{} is a Delta Lake or Hudi table, which keeps files that are no longer part of it; to "
            "read them all, give --exclude={}",
            whole.native(), entry.name);
      }
      if (choice_.PassesOver(path)) continue;
      const bool is_linked = folder.is_linked || entry.is_link;
      if (entry.info.ok() && entry.info->type == FileInfo::Type::kFolder) {
        if (entry.is_link && LeadsUp(root_ / path, whole)) continue;
        pending_.insert(entry.is_link ? pending_.end() : pending_.begin(),
                        {path, entry.info->identity, is_linked});
      } else if (choice_.Includes(path)) {
        SZL_RETURN_IF_ERROR(entry.info.status());
        const bool is_output = output_.is_regular() && entry.info->identity == output_.identity;
        if (entry.info->is_regular() && !is_output)
          files_.push_back({root_ / path, *entry.info, is_linked});
      }
    }
    return {};
  }

  // A link to a folder that holds the link, or holds the root, is a loop.
  bool LeadsUp(const fs::path& link, const fs::path& folder) const {
    const std::string target = fs::path(source_.Resolve(link)) / "";
    return std::ranges::any_of(std::array{folder, root_}, [&](const fs::path& below) {
      return (source_.Resolve(below) + '/').starts_with(target);
    });
  }

  const Source& source_;
  const fs::path root_;
  const FileChoice choice_;
  const FileInfo output_ = InfoOf(StandardStream::kOutput);
  std::deque<Folder> pending_;
  std::set<FileIdentity> visited_;
  std::vector<ListedFile> files_;
};

// No shell expands the wildcards in a bucket's URL, so this does, a level of folders at a time.
// `**` stands for any number of levels.
class Glob {
 public:
  static bool IsOne(std::string_view path) {
    return IsUrl(path) && !IsWebUrl(path) && path.find_first_of(kWildcards) != std::string::npos &&
           WithoutSecrets(path) == path;
  }

  explicit Glob(const Source& source) : source_(source) {}

  Result<std::vector<ListedFile>> Expand(const std::string& pattern) const {
    const size_t fixed = pattern.rfind('/', pattern.find_first_of(kWildcards));
    if (fixed < pattern.find("//") + 2)
      return Error("{}: a bucket's name has no wildcards", pattern);
    std::vector<ListedFile> found = {{pattern.substr(0, fixed), {FileInfo::Type::kFolder}}};
    for (const fs::path& part : fs::path(pattern.substr(fixed + 1))) {
      std::erase_if(found, [](const ListedFile& file) { return file.info.is_regular(); });
      if (part.empty()) continue;
      std::vector<std::string> folders;
      for (const ListedFile& folder : found) folders.push_back(folder.path);
      source_.Expect(folders, part == "**" ? Need::kTree : Need::kListing);
      if (part != "**") found.clear();
      for (const std::string& folder : folders) SZL_RETURN_IF_ERROR(Match(folder, part, found));
    }
    std::ranges::sort(found, {}, &ListedFile::path);
    return found;
  }

 private:
  static constexpr const char* kWildcards = "*?[";

  Status Match(const std::string& folder, const std::string& part,
               std::vector<ListedFile>& found) const {
    SZL_ASSIGN_OR_RETURN(const std::vector<FolderEntry> entries, source_.List(folder));
    const bool is_literal = std::ranges::count(entries, part, &FolderEntry::name) != 0;
    const bool reveals = part.starts_with('.') || part.starts_with('_');
    for (const FolderEntry& entry : entries) {
      if (IsHiddenOrMarker(entry.name) && !reveals) continue;
      if (is_literal ? entry.name != part : fnmatch(part.c_str(), entry.name.c_str(), 0) != 0)
        continue;
      if (part == "**" && entry.info->is_regular()) continue;
      const std::string path = folder + '/' + entry.name;
      found.push_back({path, *entry.info});
      if (part == "**") SZL_RETURN_IF_ERROR(Match(path, part, found));
    }
    return {};
  }

  const Source& source_;
};

// The files and folders that a path stands for. A local one that is missing fails when it is read.
Result<std::vector<ListedFile>> FindNamed(const std::string& path, const InputOptions& options,
                                          bool may_be_empty) {
  const Source& source = SourceOf(path, options);
  if (!Glob::IsOne(path)) {
    const Result<FileInfo> info = source.Stat(path);
    if (!info.ok() && IsUrl(path)) {
      // A bucket has no empty folders, so a prefix is missing until its first object comes.
      const bool is_prefix = !IsWebUrl(path) && path.ends_with('/');
      if (may_be_empty && is_prefix && source.List(path).ok()) return std::vector<ListedFile>();
      return info.status();
    }
    return std::vector<ListedFile>{{source.NameOf(path), info.ok() ? *info : FileInfo()}};
  }
  SZL_ASSIGN_OR_RETURN(std::vector<ListedFile> found, Glob(source).Expand(path));
  if (found.empty() && !may_be_empty) return Error("no object matches {}", path);
  std::vector<std::string> folders;
  for (const ListedFile& file : found) {
    if (!file.info.is_regular()) folders.push_back(file.path);
  }
  source.Expect(folders, Need::kTree);
  return found;
}

// Drops the files that the partition filter rules out. One is always kept, to infer the format and
// fields from.
void DropRuledOut(std::vector<ListedFile>& files, const InputOptions& options) {
  if (!options.is_ruled_out || files.empty()) return;
  const ListedFile first = files.front();
  std::erase_if(files, [&](const ListedFile& file) { return options.is_ruled_out(file.path); });
  if (files.empty()) files.push_back(first);
}

// Keeps one name of each file: the first that is no link, or else the first. A path that is given
// twice in the same spelling is meant twice.
void DropOtherNames(std::vector<ListedFile>& files, std::span<const std::string> paths) {
  const auto can_repeat = [](const ListedFile& file) {
    return !file.info.is_regular() || file.path == kStandardInputPath;
  };
  absl::flat_hash_map<FileIdentity, size_t> chosen;
  for (size_t i = 0; i < files.size(); ++i) {
    if (can_repeat(files[i])) continue;
    size_t& best = chosen.try_emplace(files[i].info.identity, i).first->second;
    if (files[best].is_linked && !files[i].is_linked) best = i;
  }
  if (chosen.size() == files.size()) return;
  std::vector<ListedFile> kept;
  for (size_t i = 0; i < files.size(); ++i) {
    const ListedFile& file = files[i];
    const ListedFile& best = can_repeat(file) ? file : files[chosen[file.info.identity]];
    const bool is_repeat =
        file.root != best.root && paths[file.root] == paths[best.root] && file.path == best.path;
    if (&file == &best || is_repeat) kept.push_back(file);
  }
  files = std::move(kept);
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
  // If any other pattern matches the archive itself, all its members are included.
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

Result<std::vector<std::string>> ExpandBucketGlobs(std::span<const std::string> paths) {
  std::vector<std::string> expanded;
  for (const std::string& path : paths) {
    if (!Glob::IsOne(path)) {
      expanded.push_back(path);
      continue;
    }
    SZL_ASSIGN_OR_RETURN(const auto found, FindNamed(path, {}, /*may_be_empty=*/false));
    for (const ListedFile& file : found) expanded.push_back(file.path);
  }
  return expanded;
}

Result<std::vector<ListedFile>> ListInputs(std::span<const std::string> paths,
                                           const InputOptions& options, bool may_be_empty) {
  std::vector<ListedFile> files;
  // Register URLs without secrets first, so that they keep their own names and the others get the
  // `#2` suffixes.
  for (const bool has_secrets : {false, true}) {
    for (const std::string& path : paths) {
      if (IsUrl(path) && !Glob::IsOne(path) && (WithoutSecrets(path) != path) == has_secrets)
        options.buckets->Expect({&path, 1}, Need::kInfo);
    }
  }
  for (size_t root = 0; root < paths.size(); ++root) {
    const size_t earlier = files.size();
    SZL_ASSIGN_OR_RETURN(const std::vector<ListedFile> named,
                         FindNamed(paths[root], options, may_be_empty));
    for (const ListedFile& each : named) {
      if (each.path == kStandardInputPath || each.info.type != FileInfo::Type::kFolder) {
        files.push_back(each);
        continue;
      }
      SZL_ASSIGN_OR_RETURN(auto found, FolderWalk(each.path, options).Run(each.info));
      std::ranges::move(found, std::back_inserter(files));
    }
    if (files.size() == earlier && !may_be_empty) {
      const bool is_filtered = !options.include.empty() || !options.exclude.empty();
      return Error("the directory {} has no files to read{}", paths[root],
                   is_filtered ? " that suit --include and --exclude" : "");
    }
    for (ListedFile& file : std::span(files).subspan(earlier)) file.root = root;
  }
  for (size_t i = 0; options.check_path && i < files.size(); ++i)
    SZL_RETURN_IF_ERROR(options.check_path(files[i].path));
  DropRuledOut(files, options);
  DropOtherNames(files, paths);
  if (files.size() >= kMaxInputFiles)
    return Error("there are more than the limit of {} input files", kMaxInputFiles - 1);
  return files;
}

Result<std::vector<std::string>> ExpandFolders(std::span<const std::string> paths,
                                               const InputOptions& options, bool may_be_empty) {
  SZL_ASSIGN_OR_RETURN(std::vector<ListedFile> files, ListInputs(paths, options, may_be_empty));
  std::vector<std::string> names;
  names.reserve(files.size());
  for (ListedFile& file : files) names.push_back(std::move(file.path));
  return names;
}

}  // namespace szl
