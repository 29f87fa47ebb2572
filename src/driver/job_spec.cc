#include "driver/job_spec.h"

#include <algorithm>
#include <cstdlib>

#include "base/suggest.h"
#include "codec/duration.h"
#include "codec/time/zone.h"
#include "formats/logs/log_layout.h"
#include "input/reader.h"
#include "job/options.h"
#include "os/file_set.h"
#include "os/resources.h"

namespace szl {
namespace {

constexpr OptionInfo<JobSpec> kJobOptions[] = {
#define SZL_OPTION(group, type, name, initial, value_name, help) \
  OptionInfo<JobSpec>::Of<&JobSpec::name>(group, #name, #initial, value_name, help),
#include "driver/options.def"
#undef SZL_OPTION
};

constexpr int64_t kNoLimit = -1;  // As the original writes it.
constexpr const char* kZoneVariable = "SZL_TIMEZONE";

bool IsLimit(JobSpec::OptionalInt value) { return value.value_or(kNoLimit) != kNoLimit; }

std::optional<char> ParseDelimiter(std::string_view text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0) return std::nullopt;
  return text[0];
}

// Before "local" is resolved.
std::string ChosenZoneName(const JobSpec& spec) {
  if (!spec.timezone.empty()) return spec.timezone;
  const char* const variable = std::getenv(kZoneVariable);
  if (variable != nullptr && *variable != '\0') return variable;
  return spec.is_original ? std::string(kOriginalTimeZone) : "UTC";
}

Status CheckNumbers(const JobSpec& spec) {
  SZL_RETURN_IF_ERROR(CheckRange("begin_record", spec.begin_record, 0));
  SZL_RETURN_IF_ERROR(CheckRange("end_record", spec.end_record, kNoLimit));
  SZL_RETURN_IF_ERROR(CheckRange("num_records", spec.num_records, kNoLimit));
  SZL_RETURN_IF_ERROR(CheckRange("block_size", spec.block_size, 1, kMaxRecordSize));
  SZL_RETURN_IF_ERROR(CheckRange("max_undefs", spec.max_undefs, 0));
  return CheckRange("threads", spec.threads, 0, kMaxThreads);
}

Status CheckCombinations(const JobSpec& spec, bool infers_format) {
  const bool resumes = !spec.resume.empty();
  const bool has_range = spec.begin_record || spec.end_record || spec.num_records;
  const auto has_other_format = [&](std::string_view name) {
    return !spec.format.empty() && spec.format != name;
  };
  SZL_RETURN_IF_ERROR(CheckConflicts({
      {spec.e && spec.program, "-e", "--program"},
      {IsLimit(spec.end_record) && IsLimit(spec.num_records), "--end_record", "--num_records"},
      {spec.use_recordio && spec.csv, "--use_recordio", "--csv"},
      {spec.use_recordio && !spec.encoding.empty(), "--use_recordio", "--encoding"},
      {spec.csv && has_other_format("csv"), "--format", "--csv"},
      {spec.use_recordio && has_other_format("recordio"), "--format", "--use_recordio"},
      {resumes && spec.window, "--resume", "--window"},
      {spec.follow && has_range, "--follow", "a range of records"},
      {resumes && has_range, "--resume", "a range of records"},
  }));
  if (spec.accept_changes && !resumes) return Error("--accept_changes needs --resume");
  if (!spec.assume.empty() && !resumes && !spec.follow)
    return Error("--assume needs --resume or --follow");
  if (!spec.query && !infers_format && !(spec.since.empty() && spec.until.empty()))
    return Error("--since and --until need a query");
  for (const std::string& moment : {spec.since, spec.until}) {
    if (resumes && ReadDuration(moment) && !ParseNumber(moment)) {
      return Error(
          "--resume reads each record once, so --since and --until need a fixed time, not `{}` ago",
          moment);
    }
  }
  if (!spec.decimal.empty() && !infers_format)
    return Error("--decimal needs a query; a program calls plainnumber()");
  if (!spec.decimal.empty() && spec.decimal != "point" && spec.decimal != "comma")
    return Error("--decimal takes point or comma, not '{}'", spec.decimal);
  return spec.pattern.empty() || infers_format ? Status() : Error("--pattern needs --query");
}

Status CheckInputDescription(const JobSpec& spec, bool infers_format) {
  if (!spec.delimiter.empty() && !ParseDelimiter(spec.delimiter)) {
    return Error("--delimiter takes `tab` or one ASCII character other than a quote, not '{}'",
                 spec.delimiter);
  }
  if (!spec.format.empty()) SZL_RETURN_IF_ERROR(FindFileFormat(spec.format).status());
  if (!spec.log_format.empty()) SZL_RETURN_IF_ERROR(LogLayout::Parse(spec.log_format).status());
  if (spec.quote.size() > 1 && spec.quote != "none")
    return Error("--quote takes `none` or one ASCII character, not '{}'", spec.quote);
  if (spec.escape.size() > 1 && spec.escape != "none")
    return Error("--escape takes `none` or one ASCII character, not '{}'", spec.escape);
  if (!spec.assume.empty() && spec.assume != "new" && spec.assume != "counted")
    return Error("--assume takes `new` or `counted`, not '{}'", spec.assume);
  return infers_format && !HasFormat(spec) ? Status() : CheckInputOptions(InputOptionsOf(spec));
}

}  // namespace

const OptionInfo<JobSpec>* FindJobOption(std::string_view name) {
  const auto* const found = std::ranges::find(kJobOptions, name, &OptionInfo<JobSpec>::name);
  return found == std::end(kJobOptions) ? nullptr : found;
}

Status UnknownJobOption(std::string_view name) {
  std::vector<std::string_view> names;
  for (const OptionInfo<JobSpec>& option : kJobOptions) names.push_back(option.name);
  const auto nearest = NearestName(name, names);
  return Error("there is no option `{}`{}", name,
               nearest ? fmt::format("; did you mean `{}`?", *nearest) : "");
}

Status CheckSpec(const JobSpec& spec, bool infers_format) {
  SZL_RETURN_IF_ERROR(CheckNumbers(spec));
  SZL_RETURN_IF_ERROR(CheckCombinations(spec, infers_format));
  SZL_RETURN_IF_ERROR(CheckInputDescription(spec, infers_format));
  if (!spec.date_order.empty() && !FindDateOrder(spec.date_order))
    return Error("--date_order takes dmy, mdy or ymd, not '{}'", spec.date_order);
  for (const std::string& setting : spec.set) {
    if (setting.find('=') == std::string::npos)
      return Error("--set takes NAME=VALUE, not '{}'", setting);
  }
  for (const std::string& renaming : spec.rename)
    SZL_RETURN_IF_ERROR(Renaming::Parse(renaming).status());
  const Result<std::string> zone = ResolveZone(ChosenZoneName(spec));
  if (zone.ok()) return {};
  return Error("{}: {}", spec.timezone.empty() ? kZoneVariable : "--timezone",
               zone.status().message());
}

bool HasFormat(const JobSpec& spec) {
  return !spec.format.empty() || spec.csv || spec.use_recordio || spec.row_stream;
}

std::string ZoneOf(const JobSpec& spec, const Lineage& earlier) {
  if (spec.timezone.empty() && !earlier.zone().empty()) return earlier.zone();
  return *ResolveZone(ChosenZoneName(spec));
}

InputOptions InputOptionsOf(const JobSpec& spec) {
  InputOptions options;
  if (!spec.format.empty()) options.format = FindFormat(spec.format);
  if (spec.csv) options.format = FindFormat("csv");
  if (spec.use_recordio) options.format = FindFormat("recordio");
  if (spec.row_stream) options.format = FindFormat("arrow");
  options.row_stream = spec.row_stream;
  options.record_start = spec.record_start;
  options.date_order = FindDateOrder(spec.date_order);
  options.json_root = spec.json_root;
  options.include = spec.include;
  options.exclude = spec.exclude;
  options.encoding = spec.encoding;
  options.delimiter = ParseDelimiter(spec.delimiter);
  options.has_header = spec.header;
  options.is_inferred = spec.format_is_inferred;
  options.forces_header = spec.force_header;
  if (!spec.quote.empty()) options.quote = spec.quote == "none" ? '\0' : spec.quote[0];
  if (!spec.escape.empty()) options.escape = spec.escape == "none" ? '\0' : spec.escape[0];
  options.null_texts = spec.null;
  options.comment = spec.comment;
  options.skips_foreign_lines = spec.skip_foreign_lines;
  if (!spec.assume.empty())
    options.assumption = spec.assume == "new" ? Assumption::kNew : Assumption::kCounted;
  options.block_size = spec.block_size.value_or(options.block_size);
  options.begin_record = spec.begin_record.value_or(0);
  if (IsLimit(spec.end_record)) options.end_record = *spec.end_record;
  if (IsLimit(spec.num_records)) options.end_record = options.begin_record + *spec.num_records;
  if (spec.skip_files) options.end_record = 0;
  return options;
}

LibraryOptions LibraryOptionsOf(const JobSpec& spec, const Lineage& earlier) {
  return {.time_zone = ZoneOf(spec, earlier),
          .zone_use = std::make_shared<ZoneUse>(),
          .variable_use = std::make_shared<VariableUse>(),
          .side_files = std::make_shared<FileSet>(),
          .restricted = spec.restrict,
          .log_format = spec.log_format,
          .seeded = spec.seed.has_value()};
}

ResultOptions ResultOptionsOf(const JobSpec& spec) {
  const int64_t threads = spec.threads.value_or(0);
  return WithDefaults({.threads = threads == 0 ? AvailableCores() : static_cast<int>(threads),
                       .memory_limit = spec.memory_limit.bytes,
                       .temp_dir = spec.temp_dir});
}

std::vector<Renaming> RenamingsOf(const JobSpec& spec) {
  std::vector<Renaming> renamings;
  for (const std::string& text : spec.rename) renamings.push_back(*Renaming::Parse(text));
  return renamings;
}

}  // namespace szl
