#include "input/logs/content_index.h"

#include <algorithm>

namespace szl {

bool ContentMatch::MayBeStartOf(const Digest& digest) const {
  return size && *size < digest.whole.size && marks.size() <= digest.marks.size() &&
         std::equal(marks.begin(), marks.end(), digest.marks.begin());
}

void ContentIndex::Add(Log& log) {
  const Digest& digest = log.counted.digest;
  Checksum mark;
  for (size_t i = 0; i < digest.marks.size(); ++i) {
    stops_[mark].insert(Digest::MarkSize(i));
    mark = {Digest::MarkSize(i), digest.marks[i]};
  }
  // The stop after the end shows whether a file has more.
  stops_[mark].insert({digest.whole.size, digest.whole.size + 1});
  logs_[digest.whole].emplace(log.file.modified, &log);
}

void ContentIndex::Remove(const Log& log) {
  const auto found = logs_.find(log.counted.digest.whole);
  if (found == logs_.end()) return;
  Alike& alike = found->second;
  const auto [first, end] = alike.equal_range(log.file.modified);
  for (auto at = end; at != first;) {
    if ((--at)->second != &log) continue;
    alike.erase(at);
    return;
  }
}

Result<ContentMatch> ContentIndex::Match(const LogFile& file) const {
  SZL_ASSIGN_OR_RETURN(const LogFile::Content content, file.OpenContent());
  ContentMatch match = {.is_compressed = content.log->is_compressed()};
  ChecksumCursor cursor(*content.log);
  for (auto stops = stops_.find(Checksum()); stops != stops_.end();) {
    for (const uint64_t stop : stops->second) {
      SZL_ASSIGN_OR_RETURN(const bool has_reached, cursor.AdvanceTo(stop));
      if (!has_reached) {
        match.size = cursor.checksum().size;
        match.is_unfinished = content.log->has_peeked_past_end();
        break;
      }
      if (logs_.contains(cursor.checksum()) &&
          (match.logs.empty() || match.logs.back() != cursor.checksum()))
        match.logs.push_back(cursor.checksum());
    }
    if (cursor.checksum().size != Digest::MarkSize(match.marks.size())) break;
    match.marks.push_back(cursor.checksum().crc);
    stops = match.size ? stops_.end() : stops_.find(cursor.checksum());
  }
  std::ranges::reverse(match.logs);
  return match;
}

}  // namespace szl
