#include "job/resume.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/url_secrets.h"
#include "check/front_end.h"
#include "tables/hash.h"

namespace szl {
namespace {

// The lines between those that both texts start and end with.
std::string Difference(const std::string& before, const std::string& after) {
  constexpr ptrdiff_t kMostLines = 20;
  std::vector<std::string> removed = absl::StrSplit(before, '\n', absl::SkipEmpty());
  std::vector<std::string> added = absl::StrSplit(after, '\n', absl::SkipEmpty());
  for (int end = 0; end < 2; ++end) {
    const auto [old_line, new_line] = std::ranges::mismatch(removed, added);
    removed.erase(removed.begin(), old_line);
    added.erase(added.begin(), new_line);
    std::ranges::reverse(removed);
    std::ranges::reverse(added);
  }
  std::string text;
  for (const auto& [sign, lines] : {std::pair('-', &removed), std::pair('+', &added)}) {
    for (ptrdiff_t i = 0; i < std::min(kMostLines, std::ssize(*lines)); ++i)
      text += fmt::format("\n  {} {}", sign, (*lines)[i]);
  }
  return text;
}

}  // namespace

std::string DescribeProgram(const Program& program, const JobOptions& options) {
  std::string text =
      options.query.text.empty() ? program.checked().printed_source : options.query.text;
  for (const auto& [name, value] : program.checked().settings)
    text += fmt::format("\n--set={}={}", name, value);
  for (const std::string& flag : FlagsOf(options.input, program.library().log_format))
    text += '\n' + flag;
  for (const std::string& flag : options.query_flags) text += '\n' + flag;
  if (options.input.begin_record != 0)
    text += fmt::format("\n--begin_record={}", options.input.begin_record);
  if (options.input.end_record != UINT64_MAX)
    text += fmt::format("\n--end_record={}", options.input.end_record);
  return text;
}

JobRecord StartJobRecord(const Program& program, const JobOptions& options) {
  JobRecord record = options.resumed && options.checkpoint ? options.resumed->lineage.jobs[0]
                                                           : JobRecord{.id = NewJobId()};
  std::vector<std::string> lines =
      absl::StrSplit(DescribeProgram(program, options).substr(options.query.text.size()), '\n');
  // Runs over different periods are of one program, so that a merge can see if they overlap.
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with("--since=") || line.starts_with("--until=");
  });
  const std::string text = WithoutSpacing(options.query.text) + absl::StrJoin(lines, "\n");
  record.program_hash = fmt::format("{:016x}", StableHash(text));
  record.period = options.period;
  record.zone = program.library().time_zone;
  return record;
}

Lineage LineageOf(const Program& program, const JobOptions& options, JobRecord record) {
  Lineage lineage = {.jobs = {std::move(record)}, .query = options.query};
  const LibraryOptions& library = program.library();
  if (library.zone_use == nullptr || library.zone_use->has_decided ||
      (options.resumed && !options.resumed->lineage.deciding_zone.empty()))
    lineage.deciding_zone = library.time_zone;
  for (const auto& [name, value] : program.checked().settings)
    lineage.settings[name] = MaskUrlSecrets(value) == value ? std::optional(value) : std::nullopt;
  return lineage;
}

std::vector<JobRecord::Input> InputsOf(const Ledger& ledger) {
  std::vector<JobRecord::Input> inputs;
  inputs.reserve(ledger.logs.size());
  const auto add = [&](const Log& log) {
    inputs.push_back({log.name, log.counted.offset(), log.counted.fingerprint,
                      log.counted.digest.whole.crc, log.counted.digest.marks});
  };
  for (const Log& log : ledger.logs) {
    if (!log.is_copy() && log.counted.offset() != 0) add(log);
  }
  // An object that is counted all at once has no bookmark, and is known by its version.
  for (const Log& log : ledger.objects) {
    if (log.counted.offset() != 0) {
      add(log);
    } else if (!log.has_rest) {
      inputs.push_back({log.name, log.file.size, log.file.identity.inode});
    }
  }
  return inputs;
}

Status CheckCanResume(const Program& program, const JobOptions& options, bool accepts_changes) {
  if (!options.resumed) return {};
  const Lineage& earlier = options.resumed->lineage;
  if (earlier.ledger.empty() || earlier.jobs.size() != 1) {
    return Error("it was not written by --resume, so it does not say which bytes it has counted");
  }
  if (accepts_changes) return {};
  constexpr std::string_view kRemedy = "give --accept_changes to count on all the same";
  const std::string& zone = program.library().time_zone;
  if (!earlier.deciding_zone.empty() && !IsSameZone(earlier.deciding_zone, zone))
    return Error("it was counted in the zone {}, not {}; {}", earlier.deciding_zone, zone, kRemedy);
  const std::string text = DescribeProgram(program, options);
  // A query of 1.1 had no such flag, and counted no foreign line either.
  if (earlier.query.is_from_release_1_1() &&
      absl::StrReplaceAll(text, {{"\n--skip_foreign_lines", ""}}) == earlier.program)
    return {};
  // Release 1.1 saved the text as it was.
  if (text == earlier.program || DigestUrlSecrets(text) == earlier.program) return {};
  return Error(
      "it was counted by another program; start another state or, if the tables' columns are the "
      "same, {}. The change is:{}",
      kRemedy, Difference(earlier.program, DigestUrlSecrets(text)));
}

}  // namespace szl
