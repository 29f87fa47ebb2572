// Whether a file that has a log's bytes *is* that log. The bytes cannot say: a compressed copy has
// them, and so has the output of a program that was restarted. These rules weigh what else is
// known, which is names, inodes and times. They read no file.
#pragma once

#include "input/logs/content_index.h"
#include "input/logs/survey.h"

namespace szl {

enum class Verdict : uint8_t { kDifferent, kUnclear, kSame };

// When the content began to exist. Compressing or moving a file keeps the time it was modified.
int64_t OriginOf(const FileInfo& file);

// For a file whose content is as it was: whether it has been written again, and not just touched.
bool WasRewritten(const Log& log, const SurveyedFile& file);

// For a new file that starts with all that `log` has counted, when no surveyed file holds `log`.
Verdict JudgeSuccessor(const Log& log, const SurveyedFile& file, const ContentMatch& match);

// For a new file that may be the start of `log`, whose own file is gone: whether it is a copy that
// was made before the last lines were written.
Verdict JudgeEarlierCopy(const Log& log, const SurveyedFile& file, const ContentMatch& match);

// For a new file whose content is the start of that of `original`, which is present. `first` is the
// original's file as it is now, and `digest` is of the new one.
Verdict JudgeCopy(const Log& original, const FileInfo& first, const SurveyedFile& file,
                  const Digest& digest);

// For a new file that has taken the path of `log`, and does not start with all that it counted.
Verdict JudgeEdit(const Log& log, const SurveyedFile& file, const ContentMatch& match,
                  const SharedLines& shared);

}  // namespace szl
