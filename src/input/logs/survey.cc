#include "input/logs/survey.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "input/folders.h"
#include "input/logs/log_file.h"
#include "input/logs/rotation_names.h"

namespace szl {

Surveyor::Surveyor(std::vector<std::string> paths, std::vector<std::string> ignored,
                   const InputOptions& options)
    : paths_(std::move(paths)), ignored_(std::move(ignored)), options_(options) {
  for (const std::string& path : paths_) {
    const Source& source = SourceOf(path, options_);
    const Result<FileInfo> info = source.Stat(path);
    const bool is_folder = info.ok() && info->type == FileInfo::Type::kFolder;
    std::string home = source.Resolve(is_folder ? path : std::string(FolderPart(path)) + '.');
    if (!home.ends_with('/')) home += '/';
    homes_.push_back(is_folder ? home : home.append(NamePart(path)));
  }
  sorted_homes_ = homes_;
  std::ranges::sort(sorted_homes_);
}

// Whether it is one of the job's paths, or below one.
bool Surveyor::IsWanted(std::string_view home) const {
  for (; !home.empty(); home = FolderPart(home.substr(0, home.size() - 1))) {
    if (std::ranges::binary_search(sorted_homes_, home, std::less())) return true;
  }
  return false;
}

Result<std::vector<SurveyedFile>> Surveyor::SurveyInputs() const {
  SZL_ASSIGN_OR_RETURN(std::vector<ListedFile> listed,
                       ListInputs(paths_, options_, /*may_be_empty=*/true));
  std::vector<SurveyedFile> files;
  files.reserve(listed.size());
  for (ListedFile& file : listed) {
    if (!file.info.is_regular()) continue;
    const std::string& root = paths_[file.root];
    const bool is_named = file.path == root;
    std::string home = homes_[file.root];
    if (!is_named) home += file.path.substr(file.path.find_first_not_of('/', root.size()));
    std::string path =
        is_named || file.is_linked ? SourceOf(root, options_).Resolve(file.path) : home;
    if (std::ranges::count(ignored_, path) != 0) continue;
    files.push_back({std::move(file.path), std::move(path), std::move(home), file.info,
                     /*is_input=*/true, is_named});
  }
  return files;
}

Result<std::vector<SurveyedFile>> Surveyor::Survey(const Ledger& ledger) {
  SZL_ASSIGN_OR_RETURN(std::vector<SurveyedFile> files, SurveyInputs());
  // A path that is given twice is still one log.
  absl::flat_hash_set<FileIdentity> seen;
  std::erase_if(files,
                [&](const SurveyedFile& file) { return !seen.insert(file.info.identity).second; });
  AddNeighbours(ledger, files);
  return files;
}

void Surveyor::AddNeighbours(const Ledger& ledger, std::vector<SurveyedFile>& files) {
  const bool is_filtered = !options_.include.empty() || !options_.exclude.empty();
  absl::flat_hash_set<FileIdentity> seen;
  absl::flat_hash_map<std::string, std::string> home_of_path;
  absl::flat_hash_map<std::pair<FileIdentity, int64_t>, const Log*> log_of_file;
  std::map<std::string, std::string> folders;  // Each with the user's spelling of it.
  for (const SurveyedFile& file : files) {
    seen.insert(file.info.identity);
    if (!file.is_named && !is_filtered) continue;
    home_of_path.emplace(file.path, file.home);
    const std::string_view folder = FolderPart(file.path);
    folders.emplace(folder, file.path == file.home ? FolderPart(file.name) : folder);
  }
  for (const Log& log : ledger.logs) {
    if (seen.contains(log.file.identity) || !IsWanted(log.home)) continue;
    home_of_path.emplace(log.home, log.home);
    log_of_file[{log.file.identity, log.file.created}] = &log;
    if (log.is_present()) folders.emplace(FolderPart(log.path), FolderPart(log.path));
  }

  const auto find_home = [&](SurveyedFile& file) {
    for (std::string& original : PossibleOriginals(file.path)) {
      const auto home = home_of_path.find(original);
      if (home == home_of_path.end() || FolderPart(original) != FolderPart(file.path)) continue;
      file.home = home->second;
      file.original = std::move(original);
      break;
    }
    if (const auto log = log_of_file.find({file.info.identity, file.info.created});
        log != log_of_file.end()) {
      file.home = log->second->home;
      file.was_input = !log->second->is_copy();
    }
    // A file that is at its home, and yet no input, has been excluded.
    return !file.home.empty() && file.home != file.path;
  };
  for (const auto& [folder, spelling] : folders) {
    const Source& source = SourceOf(folder, options_);
    const Result<FileInfo> info = source.Stat(folder);
    if (!info.ok()) continue;
    // Listing a large folder five times a second would cost more than reading the logs.
    Neighbours& known = neighbours_[folder];
    std::vector<FolderEntry> entries;
    if (known.modified != 0 && known.modified == info->modified) {
      for (const std::string& name : known.names)
        entries.push_back({name, source.Stat(folder + name)});
    } else if (Result<std::vector<FolderEntry>> listed = source.List(folder); listed.ok()) {
      entries = *std::move(listed);
    }
    known = {.modified = IsFresh(*info, source.Now()) ? 0 : info->modified};
    for (const FolderEntry& entry : entries) {
      const std::string path = folder + entry.name;
      if (!entry.info.ok() || !entry.info->is_regular() || entry.is_link ||
          seen.contains(entry.info->identity) || std::ranges::count(ignored_, path) != 0)
        continue;
      SurveyedFile file = {
          .name = spelling + entry.name, .path = path, .info = *entry.info, .is_input = false};
      if (!find_home(file)) continue;
      seen.insert(file.info.identity);
      known.names.push_back(entry.name);
      files.push_back(std::move(file));
    }
  }
}

}  // namespace szl
