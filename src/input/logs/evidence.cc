#include "input/logs/evidence.h"

#include <algorithm>

#include "input/logs/rotation_names.h"

namespace szl {
namespace {

Verdict SameIf(bool is_sure) { return is_sure ? Verdict::kSame : Verdict::kUnclear; }
Verdict DifferentUnless(bool is_unclear) {
  return is_unclear ? Verdict::kUnclear : Verdict::kDifferent;
}

// Whether the file got its time from another, as with `rsync -a` and `gunzip`.
bool HasBorrowedTime(const FileInfo& file) { return file.modified < file.created; }

bool IsNamedAfter(const SurveyedFile& file, const Log& log) {
  return std::ranges::count(PossibleOriginals(file.path), log.path) != 0;
}

// Whether the file is what `copytruncate` or compression would leave of the log.
bool IsRotationOf(const Log& log, const SurveyedFile& file, const ContentMatch& match) {
  if (file.path != log.path && UnrotatedPath(file.path) == log.path) return true;
  return file.path != log.path &&
         (log.fate == Log::Fate::kOverwritten || (match.is_compressed && !log.is_compressed)) &&
         (NamePart(UnrotatedPath(file.path)) == NamePart(UnrotatedPath(log.path)) ||
          IsNamedAfter(file, log));
}

}  // namespace

int64_t OriginOf(const FileInfo& file) {
  return file.created == 0 ? file.modified : std::min(file.created, file.modified);
}

// A write sets the times of modification and change. `touch` sets that of access too.
bool WasRewritten(const Log& log, const SurveyedFile& file) {
  const FileInfo& now = file.info;
  return now.size == log.file.size && now.modified > log.file.modified &&
         now.modified != now.accessed && (now.modified == now.changed || file.path != log.path);
}

Verdict JudgeSuccessor(const Log& log, const SurveyedFile& file, const ContentMatch& match) {
  const bool is_distinctive = log.counted.digest.is_distinctive();
  const bool has_same_time = file.info.modified == log.file.modified;
  if (log.is_present()) {
    // The log's file is still there, outside the inputs: they may have been copied elsewhere.
    const bool has_same_name = NamePart(file.path) == NamePart(log.path);
    if (has_same_name && (is_distinctive || (has_same_time && HasBorrowedTime(file.info))))
      return Verdict::kSame;
    return DifferentUnless(has_same_name || is_distinctive);
  }
  if (file.path == log.path && log.has_moved_away()) return Verdict::kDifferent;
  if (has_same_time) return Verdict::kSame;
  // An older file beside an input is probably an earlier rotation, which was never counted. The
  // slack is for compressors that keep only whole seconds.
  const int64_t slack = file.info.modified % 1'000'000'000 == 0 ? 1'000'000'000 : 0;
  if (!file.is_input && file.info.modified + slack < log.file.modified)
    return DifferentUnless(is_distinctive);
  // The file appeared after the log had gone, so it cannot be a copy.
  if (OriginOf(file.info) > log.left_at) return DifferentUnless(is_distinctive);
  const bool may_be_copy = log.fate != Log::Fate::kDeleted;
  if (file.path == log.path) {
    // A longer version has been fetched, or else a program has written the same lines again.
    return SameIf(
        match.size != log.counted.offset() &&
        (is_distinctive || HasBorrowedTime(file.info) || (may_be_copy && !log.is_watched)));
  }
  return SameIf(IsRotationOf(log, file, match) ||
                (may_be_copy && (is_distinctive || IsNamedAfter(file, log))));
}

Verdict JudgeEarlierCopy(const Log& log, const SurveyedFile& file, const ContentMatch& match) {
  const int64_t origin = OriginOf(file.info);
  if (file.info.identity == log.file.identity && file.info.created == log.file.created)
    return Verdict::kDifferent;
  // A copy that is older than our knowledge of the log may be of an earlier log in the same file.
  if (IsRotationOf(log, file, match) && OriginOf(log.file) <= origin && origin <= log.file.modified)
    return SameIf(origin > log.first_seen || *match.size >= Digest::kLeastDistinctiveSize);
  return DifferentUnless(origin <= log.left_at && *match.size >= Digest::kLeastDistinctiveSize &&
                         2 * *match.size > log.counted.offset());
}

Verdict JudgeCopy(const Log& original, const FileInfo& first, const SurveyedFile& file,
                  const Digest& digest) {
  if (WithoutCompressionSuffix(file.path) == WithoutCompressionSuffix(original.path)) {
    const bool is_unpacked = file.path == WithoutCompressionSuffix(file.path);
    if (!is_unpacked)
      return OriginOf(file.info) < OriginOf(first) ? Verdict::kDifferent : Verdict::kSame;
    if (file.info.created < first.created ||
        (file.info.modified == first.modified && HasBorrowedTime(file.info)))
      return Verdict::kSame;
    // It is being unpacked, or else it is the log that came after the compressed one.
    return DifferentUnless(digest.is_distinctive());
  }
  // A rotated log is older than the next, and a copy is younger than its original.
  if (OriginOf(file.info) < OriginOf(first)) return Verdict::kDifferent;
  // If the original was written after the copy was made, it may have been truncated and refilled
  // with the same first lines.
  const bool has_stood_still =
      std::max(original.watched_since, first.modified) < OriginOf(file.info);
  return SameIf(NamePart(UnrotatedPath(file.path)) == NamePart(original.path) &&
                (digest.is_distinctive() || has_stood_still));
}

Verdict JudgeEdit(const Log& log, const SurveyedFile& file, const ContentMatch& match,
                  const SharedLines& shared) {
  const bool is_start = shared.has_first && match.MayBeStartOf(log.counted.digest);
  // A log that is seen to shrink, and to begin again as it did, is that of a restarted program.
  const bool was_seen_truncated = log.is_watched && file.info.identity == log.file.identity;
  if (is_start && was_seen_truncated && !(shared.has_last && log.counted.digest.is_distinctive()))
    return Verdict::kDifferent;
  return DifferentUnless(is_start || shared.suggests_edit);
}

}  // namespace szl
