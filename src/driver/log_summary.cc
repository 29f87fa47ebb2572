#include "driver/log_summary.h"

#include "codec/time/print.h"
#include "codec/value_text.h"
#include "driver/driver.h"
#include "intrinsics/time.h"
#include "output/safe_text.h"
#include "results/rows.h"

namespace szl {
namespace {

constexpr std::chrono::seconds kLongestSummary(5);
constexpr uint64_t kMostSummaryRows = 10;

// The field of that name, if some sampled record has it and it is no object or array.
const SchemaField* FindValue(const Schema& schema, std::string_view name) {
  const SchemaField* field = schema.Find(name);
  return field != nullptr && field->shape == SchemaField::Shape::kValue && field->present > 0
             ? field
             : nullptr;
}

std::string Quoted(std::string_view name) {
  std::string literal;
  AppendStringLiteral(name, literal);
  return literal;
}

// The time is converted apart, so that an entry with a bad time still counts by level and kind.
std::string SummaryProgram(const Schema& schema, const SchemaField* time,
                           const SchemaField* level) {
  std::string text = fmt::format(
      R"(
    entries: table sum of int;
    span: table group of {{earliest: min of time, latest: max of time, timed: count of bool}};
    levels: table sum[level: optional verbatim] of entries: int;
    kinds: table sum[kind: optional verbatim] of entries: int;
    type Entry = {{message: optional verbatim, {}}};
    entry := {};
    emit entries <- 1;
    emit kinds[pattern(entry.message)] <- 1;)",
      level == nullptr ? "" : fmt::format("level: optional verbatim from {}", Quoted(level->name)),
      schema.Conversion("Entry", "input"));
  if (level != nullptr) text += "emit levels[entry.level] <- 1;";
  if (time == nullptr) return text;
  return text + fmt::format(R"(
    type Stamped = {{at: optional time from {}}};
    at := {}.at;
    emit span <- {{at, at, true}};)",
                            Quoted(time->name), schema.Conversion("Stamped", "input"));
}

class SummaryWriter {
 public:
  SummaryWriter(const Results& results, const ResultOptions& options)
      : results_(results), options_(options) {}

  std::string& text() { return text_; }

  Status WriteEntries(bool is_whole) {
    return ForEachRow("entries", {}, [&](Cells row) {
      entries_ = row[0].as_int();
      text_ +=
          fmt::format("#\n# entries{}: {}\n",
                      is_whole ? "" : " read in the first seconds, which are not all", entries_);
    });
  }

  Status WriteSpan(TimeZone zone) {
    return ForEachRow("span", {}, [&](Cells row) {
      const int64_t timed = row[2].as_int();
      if (timed > 0) {
        std::ignore = AppendRfc3339(row[0].as_uint(), zone, text_ += "# time: ");
        std::ignore = AppendRfc3339(row[1].as_uint(), zone, text_ += " to ");
        text_ += '\n';
      }
      if (timed < entries_)
        text_ +=
            fmt::format("# entries with no time, or one that is unclear: {}\n", entries_ - timed);
    });
  }

  Status WriteCommonest(std::string_view table, std::string_view heading) {
    constexpr size_t kWidestText = 110;
    text_ += fmt::format("#\n# {}\n", heading);
    const size_t width = std::to_string(entries_).size();
    uint64_t rows = 0;
    SZL_RETURN_IF_ERROR(ForEachRow(table, {.sort = {"-entries"}}, [&](Cells row) {
      if (++rows > kMostSummaryRows) return;
      text_ += fmt::format(
          "#   {:{}}  {}\n", row[1].as_int(), width,
          row[0].is_absent() ? "(none)" : Shortened(Printable(row[0].text()), kWidestText));
    }));
    if (rows > kMostSummaryRows) text_ += fmt::format("#   and {} more\n", rows - kMostSummaryRows);
    return {};
  }

 private:
  Status ForEachRow(std::string_view name, const SzlRanking& ranking, auto visit) const {
    SZL_ASSIGN_OR_RETURN(const ResultTable* table, FindTable(results_, name));
    SZL_ASSIGN_OR_RETURN(const Rows rows,
                         Rows::Ranked(*table, ranking, UnsetFields::kFlagged, options_));
    RowCursor cursor(rows);
    while (cursor.Next()) visit(cursor.cells());
    return cursor.status();
  }

  const Results& results_;
  const ResultOptions options_;
  int64_t entries_ = 0;
  std::string text_;
};

Result<std::string> RunSummary(const JobSpec& spec, const InputOptions& input, bool has_time,
                               bool has_level) {
  Driver driver(spec);
  if (const auto failure = driver.Prepare()) return Error("{}", failure->message);
  driver.options().input = input;
  driver.Start();
  const bool is_whole = driver.WaitFor(kLongestSummary);
  Results results;
  if (is_whole) {
    const JobReport& report = driver.Wait();
    if (report.failure) return Error("{}", report.failure->message);
    results = report.results;
  } else {
    SZL_ASSIGN_OR_RETURN(JobSnapshot snapshot, driver.job().Snapshot(/*runs_finally=*/false));
    driver.job().Cancel();
    results = std::move(snapshot.results);
  }
  SummaryWriter writer(results, ResultOptionsOf(spec));
  SZL_RETURN_IF_ERROR(writer.WriteEntries(is_whole));
  if (has_time) SZL_RETURN_IF_ERROR(writer.WriteSpan(DefaultZone(LibraryOptionsOf(spec))));
  if (has_level) SZL_RETURN_IF_ERROR(writer.WriteCommonest("levels", "levels:"));
  SZL_RETURN_IF_ERROR(writer.WriteCommonest("kinds", "commonest kinds, by pattern(message):"));
  return std::move(writer.text());
}

}  // namespace

std::string SummarizeLog(JobSpec spec, const InputOptions& input, const Schema& schema) {
  const SchemaField* time =
      schema.time_field.empty() ? nullptr : FindValue(schema, schema.time_field);
  const SchemaField* level = FindValue(schema, "level");
  if (level == nullptr) level = FindValue(schema, "severity");
  if (!schema.has_lines || FindValue(schema, "message") == nullptr ||
      (time == nullptr && level == nullptr))
    return "";
  spec.e = SummaryProgram(schema, time, level);
  spec.pattern.clear();
  spec.format = schema.format->name;
  spec.ignore_undefs = true;
  const Result<std::string> summary = RunSummary(spec, input, time != nullptr, level != nullptr);
  return summary.ok() ? *summary
                      : fmt::format("#\n# note: no summary, since {}\n",
                                    Printable(summary.status().message()));
}

}  // namespace szl
