#include "cli/options.h"

#include <cstdint>
#include <optional>

#include "codec/time/calendar.h"
#include "codec/time/zone.h"
#include "os/standard_streams.h"
#include "os/terminal.h"
#include "results/columns.h"

namespace szl {
namespace {

Status CheckFlagRanges(const Flags& flags) {
  SZL_RETURN_IF_ERROR(CheckRange("limit", flags.limit, 0));
  SZL_RETURN_IF_ERROR(CheckRange("reducers", flags.reducers, 1, INT32_MAX));
  SZL_RETURN_IF_ERROR(CheckRange("split_size", flags.split_size, 1, INT32_MAX));
  SZL_RETURN_IF_ERROR(CheckRange("task_index", flags.task_index, 0, kMaxInputFiles - 1));
  SZL_RETURN_IF_ERROR(CheckRange("task_length", flags.task_length, 0));
  SZL_RETURN_IF_ERROR(CheckRange("task_head", flags.task_head, 0, int64_t{1} << 30));
  SZL_RETURN_IF_ERROR(CheckRange("task_modified", flags.task_modified, 0, kLastSecond));
  return CheckRange("task_offset", flags.task_offset, 0, (int64_t{1} << kRecordNumberBits) - 1);
}

Status CheckFlagCombinations(const Flags& flags) {
  const bool saves = !flags.save.empty();
  SZL_RETURN_IF_ERROR(CheckConflicts({
      {saves && !flags.output_format.empty(), "--save", "--output_format"},
      {saves && !flags.output_dir.empty(), "--save", "--output_dir"},
      {saves && !flags.sort.empty(), "--save", "--sort"},
      {saves && flags.limit, "--save", "--limit"},
      {flags.restrict && flags.effects == "run", "--restrict", "--effects=run"},
      {flags.restrict && !flags.plugin.empty(), "--restrict", "--plugin"},
  }));
  const bool writes_results = saves || !flags.output_format.empty() || !flags.output_dir.empty();
  if (writes_results && !flags.output.empty())
    return Error("--output leaves the result on the cluster; print or save it with szl dump");
  return {};
}

}  // namespace

Status CheckFlagValues(const Flags& flags, bool infers_format) {
  SZL_RETURN_IF_ERROR(CheckSpec(flags, infers_format));
  SZL_RETURN_IF_ERROR(CheckFlagRanges(flags));
  SZL_RETURN_IF_ERROR(CheckFlagCombinations(flags));
  if (!flags.effects.empty() && flags.effects != "run" && flags.effects != "skip")
    return Error("--effects takes `run` or `skip`, not '{}'", flags.effects);
  for (const std::string& setting : flags.conf) {
    if (setting.find('=') == std::string::npos)
      return Error("--conf takes KEY=VALUE, not '{}'", setting);
  }
  if (flags.output_format.empty()) return {};
  SZL_ASSIGN_OR_RETURN(const OutputFormat format, ParseOutputFormat(flags.output_format));
  if (IsBinary(format) && flags.output_dir.empty() &&
      (flags.every || IsTerminal(StandardStream::kOutput))) {
    return Error("--output_format={} writes a binary file; give --output_dir{}",
                 flags.output_format, flags.every ? "" : ", or redirect the output");
  }
  return {};
}

OutputOptions OutputOptionsOf(const Flags& flags, bool adapt_to_terminal, const Lineage& earlier) {
  OutputFormat format = OutputFormat::kSzl;
  if (!flags.output_format.empty()) {
    format = *ParseOutputFormat(flags.output_format);
  } else if (adapt_to_terminal && flags.output_dir.empty() && IsTerminal(StandardStream::kOutput)) {
    format = OutputFormat::kTable;
  }
  // Reading a zone's rules takes time, and only the table and HTML formats show local times.
  const bool shows_zone = format == OutputFormat::kTable || format == OutputFormat::kHtml;
  const std::optional<TimeZone> zone =
      shows_zone ? TimeZone::Find(ZoneOf(flags, earlier)) : std::nullopt;
  return {.format = format,
          .output_dir = flags.output_dir,
          .zone = zone.value_or(TimeZone::Utc()),
          .sort = flags.sort,
          .limit = flags.limit,
          .guards_formulas = flags.formula_guard,
          .resources = ResultOptionsOf(flags),
          .terminal_width = flags.output_dir.empty() && IsTerminal(StandardStream::kOutput)
                                ? FullScreen::Size().columns
                                : 0};
}

void SuitOutputToQuery(const Flags& flags, const QueryRecord& query,
                       std::span<const ResultTable> tables, OutputOptions& output) {
  if (query.text.empty() || !flags.output_format.empty()) return;
  const auto is_lines = [](const ResultTable& table) {
    const std::vector<SzlColumn> columns = Columns(*table.writer).all;
    return columns.size() == 1 && columns[0].name == "line";
  };
  if (tables.size() == 1 && is_lines(tables[0])) {
    output.format = OutputFormat::kLines;
  } else if (output.format == OutputFormat::kSzl) {
    output.format = OutputFormat::kTsv;
  }
}

}  // namespace szl
