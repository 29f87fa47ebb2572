#include "input/logs/upgrade.h"

#include <xxhash.h>

#include <algorithm>

namespace szl {
namespace {

constexpr size_t kGoneOldLogsKept = 32;

enum class OldMatch : uint8_t { kSame, kShorter, kOther };

Result<OldMatch> CompareSamples(const LogFile& file, const OldLog& log) {
  SZL_ASSIGN_OR_RETURN(const LogFile::Content content, file.OpenContent());
  for (const OldLog::Sample& sample : log.samples) {
    SZL_ASSIGN_OR_RETURN(const std::string_view bytes,
                         content.log->Peek(sample.end - sample.size, sample.size));
    if (bytes.size() < sample.size) return OldMatch::kShorter;
    if (XXH3_64bits(bytes.data(), bytes.size()) != sample.hash) return OldMatch::kOther;
  }
  return OldMatch::kSame;
}

}  // namespace

LedgerUpgrade::LedgerUpgrade(OldLedger& old, const InputOptions& options)
    : old_(old), options_(options), whole_files_(old.whole_files.begin(), old.whole_files.end()) {
  for (OldLog& log : old.logs) {
    head_sizes_.insert(log.head.size);
    by_head_[log.head].push_back(&log);
  }
}

Result<LedgerUpgrade::Finding> LedgerUpgrade::Find(const LogFile& file) {
  if (IsIndivisible(options_)) return FindWhole(file);
  SZL_ASSIGN_OR_RETURN(const LogFile::Content content, file.OpenContent());
  SZL_ASSIGN_OR_RETURN(const std::string_view head, content.log->Peek(0, ReadPosition::kHeadSize));
  std::vector<OldLog*> candidates;
  Checksum start;
  for (const uint64_t size : head_sizes_) {
    if (size > head.size()) break;
    start.Add(head.substr(start.size, size - start.size));
    if (const auto logs = by_head_.find(start); logs != by_head_.end())
      candidates.insert(candidates.end(), logs->second.begin(), logs->second.end());
  }
  std::erase_if(candidates, [](const OldLog* log) { return log->is_found; });
  std::ranges::sort(candidates, std::greater(), [&](const OldLog* log) {
    return std::pair(log->name == file.name(), log->offset);
  });

  Finding finding;
  for (OldLog* const log : candidates) {
    SZL_ASSIGN_OR_RETURN(const OldMatch match, CompareSamples(file, *log));
    if (match == OldMatch::kSame) {
      log->is_found = true;
      SZL_ASSIGN_OR_RETURN(Bookmark counted, file.Skip({}, log->offset));
      return Finding{.counted = std::move(counted)};
    }
    if (match == OldMatch::kShorter || log->name == file.name()) finding.resembled = log;
  }
  return finding;
}

Result<LedgerUpgrade::Finding> LedgerUpgrade::FindWhole(const LogFile& file) {
  const uint64_t size = file.info().size;
  const uint64_t first =
      std::min<uint64_t>(size, options_.format->is_whole_file ? options_.max_record_size : 4096);
  const uint64_t last = std::min(first, size - first);
  std::string ends(first + last, '\0');
  SZL_RETURN_IF_ERROR(file.stored()->ReadAt(0, std::span(ends).first(first)).status());
  SZL_RETURN_IF_ERROR(file.stored()->ReadAt(size - last, std::span(ends).last(last)).status());
  ends += std::to_string(size);

  const auto found = whole_files_.find(XXH3_64bits(ends.data(), ends.size()));
  if (found == whole_files_.end()) return Finding();
  whole_files_.erase(found);
  SZL_ASSIGN_OR_RETURN(Bookmark counted, file.SkipBytes());
  return Finding{.counted = std::move(counted)};
}

void LedgerUpgrade::Finish() {
  old_.whole_files.clear();
  if (IsIndivisible(options_)) old_.whole_files.assign(whole_files_.begin(), whole_files_.end());
  std::vector<OldLog> kept;
  size_t gone = 0;
  for (auto log = old_.logs.rbegin(); log != old_.logs.rend(); ++log) {
    if (log->is_found) continue;
    if (SourceOf(log->name, options_).Stat(log->name).ok() || ++gone <= kGoneOldLogsKept)
      kept.push_back(std::move(*log));
  }
  old_.logs.assign(std::move_iterator(kept.rbegin()), std::move_iterator(kept.rend()));
}

}  // namespace szl
