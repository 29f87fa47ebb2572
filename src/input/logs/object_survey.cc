#include "input/logs/object_survey.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "base/url.h"
#include "input/logs/log_file.h"

namespace szl {
namespace {

constexpr std::chrono::seconds kLeastListingInterval(2);

void SeeObject(Log& log, const ListedFile& file) {
  log.name = file.path;
  log.file = file.info;
  log.is_in_view = true;
}

}  // namespace

bool HasObjectChanged(const std::string& url, const FileInfo& listed, const InputOptions& options) {
  if (!IsUrl(url)) return false;
  options.buckets->Forget();
  if (const Result<FileInfo> now = options.buckets->Stat(url); now.ok())
    return now->identity != listed.identity || now->size != listed.size;
  if (IsWebUrl(url)) return false;
  const size_t slash = url.rfind('/');
  const auto entries = options.buckets->List(url.substr(0, slash));
  return entries.ok() &&
         std::ranges::count(*entries, url.substr(slash + 1), &FolderEntry::name) == 0;
}

Status ObjectSurveyor::Update(Ledger& ledger, const Doubts& doubts) {
  const Clock::time_point start = Clock::now();
  if (urls_.empty() || (next_listing_ && start < *next_listing_)) return {};
  if (next_listing_) options_.buckets->Forget();
  SZL_ASSIGN_OR_RETURN(std::vector<ListedFile> files,
                       ListInputs(urls_, options_, /*may_be_empty=*/true));
  const Clock::time_point end = Clock::now();
  next_listing_ = end + std::max<Clock::duration>(kLeastListingInterval, 4 * (end - start));
  std::erase_if(
      files, [&](const ListedFile& file) { return std::ranges::count(ignored_, file.path) != 0; });
  return Reconcile(files, ledger, doubts);
}

Status ObjectSurveyor::Reconcile(std::span<const ListedFile> files, Ledger& ledger,
                                 const Doubts& doubts) const {
  absl::flat_hash_map<std::string_view, std::vector<Log*>> versions;  // The latest is last.
  for (Log& log : ledger.objects) {
    log.is_in_view = false;
    versions[log.path].push_back(&log);
  }
  const auto versions_of = [&](const ListedFile& file) {
    const auto found = versions.find(WithoutSecrets(file.path));
    return found == versions.end() ? std::span<Log*>() : std::span(found->second);
  };
  const auto is_known = [&](const ListedFile& file) {
    const std::span<Log*> logs = versions_of(file);
    const auto same = std::ranges::find_if(logs, [&](const Log* log) {
      return log->file.identity.inode == file.info.identity.inode &&
             log->file.size == file.info.size && (!log->is_in_view || log->name == file.path);
    });
    if (same != logs.end()) SeeObject(**same, file);
    return same != logs.end();
  };

  // URLs that differ only in their query strings share a key, so match the known versions first.
  std::vector<const ListedFile*> strangers;
  for (const ListedFile& file : files) {
    if (!is_known(file)) strangers.push_back(&file);
  }
  for (const ListedFile* const file : strangers) {
    if (is_known(*file)) continue;  // It has been named twice.
    if (const std::span<Log*> logs = versions_of(*file);
        !logs.empty() && !logs.back()->is_in_view) {
      const Result<bool> is_same_log = Continue(*logs.back(), *file, doubts);
      // The next listing has the version that took its place.
      if (!is_same_log.ok() && HasObjectChanged(file->path, file->info, options_)) continue;
      SZL_RETURN_IF_ERROR(is_same_log.status());
      if (*is_same_log) continue;
    }
    Log& log = ledger.objects.emplace_back(Log{.path = WithoutSecrets(file->path)});
    SeeObject(log, *file);
    versions[log.path].push_back(&log);
  }
  return {};
}

Result<bool> ObjectSurveyor::Continue(Log& log, const ListedFile& file,
                                      const Doubts& doubts) const {
  const auto read_on = [&](bool has_rest) {
    SeeObject(log, file);
    log.has_rest = has_rest;
    log.last_reading.reset();
    return true;
  };
  const bool has_bookmark = log.counted.offset() != 0;
  if (!has_bookmark && log.has_rest) return read_on(true);
  SZL_ASSIGN_OR_RETURN(auto stored, options_.buckets->Open(file.path));
  const LogFile content(file.path, std::move(stored), options_);
  SharedLines shared;
  if (has_bookmark) {
    SZL_ASSIGN_OR_RETURN(const bool holds_log, content.StartsWith(log.counted.digest.whole));
    if (holds_log) return read_on(true);
    SZL_ASSIGN_OR_RETURN(shared, content.FindLines(log.counted.digest));
    if (!shared.has_first && !shared.suggests_edit) return false;
  } else if (!IsIndivisible(options_) && !log.is_passed_over) {
    return read_on(true);  // It had only a header.
  }
  SZL_ASSIGN_OR_RETURN(const Assumption answer,
                       doubts.AskNow(file.path, "has been replaced since it was counted"));
  if (answer == Assumption::kNew) return false;
  if (IsIndivisible(options_)) return read_on(false);
  SZL_ASSIGN_OR_RETURN(log.counted, content.Skip({}, shared.end));
  return read_on(true);
}

}  // namespace szl
