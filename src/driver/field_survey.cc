#include "driver/field_survey.h"

#include <algorithm>

#include "driver/driver.h"
#include "formats/inference/census.h"
#include "input/sampled_file.h"
#include "results/rows.h"

namespace szl {
namespace {

struct SurveyedRows {
  uint64_t count = 0;
  std::vector<std::vector<SchemaField>> fields;
};

// It has no tables if the input is at fault, which the job itself will meet and report.
Result<Results> RunForTexts(JobSpec spec, const std::string& program, const InputOptions& input) {
  spec.e = program;
  spec.query.reset();
  spec.since = spec.until = spec.decimal = spec.pattern = "";
  spec.format = input.format->name;
  spec.table_output.clear();
  spec.trace_files = spec.trace_input = false;
  Driver driver(spec);
  if (const std::optional<JobFailure> failure = driver.Prepare())
    return Error("{}", failure->message);
  driver.options().input = input;
  driver.Start();
  const JobReport& report = driver.Wait();
  if (report.failure && report.failure->code == JobFailure::Code::kOutput)
    return Error("{}", report.failure->message);
  return report.results;
}

Result<SurveyedRows> SurveyRows(const JobSpec& spec, const CheckedQuery& query,
                                const InputOptions& input) {
  const std::vector<query::SurveyedText>& texts = query.traits.surveyed_texts;
  SurveyedRows surveyed = {.fields = std::vector<std::vector<SchemaField>>(texts.size())};
  SZL_ASSIGN_OR_RETURN(const Results results, RunForTexts(spec, query.text, input));
  const Result<const ResultTable*> answer = FindTable(results, query::kAnswerTable);
  if (!answer.ok()) return surveyed;
  SZL_ASSIGN_OR_RETURN(const Rows rows,
                       Rows::Ranked(**answer, {}, UnsetFields::kAbsent, ResultOptionsOf(spec)));
  for (size_t i = 0; i < texts.size(); ++i) {
    Schema schema = {.converter = texts[i].format};
    SZL_ASSIGN_OR_RETURN(const std::unique_ptr<FieldCensus> census,
                         FieldCensus::Of(schema, {}, /*finds_types=*/false));
    Context context;
    RowCursor cursor(rows);
    for (surveyed.count = 0; cursor.Next(); ++surveyed.count)
      census->AddRecord(context, cursor.cells()[i].text(), {});
    SZL_RETURN_IF_ERROR(cursor.status());
    census->Report(schema);
    surveyed.fields[i] = std::move(schema.fields);
  }
  return surveyed;
}

// Reads the whole lines that have been taken from the pipe, and leaves the pipe alone.
Result<InputOptions> StartOfPipe(InputOptions input) {
  std::shared_ptr<const SampledPipe>& pipe = input.sampled_pipes.begin()->second;
  SZL_ASSIGN_OR_RETURN(File start, File::InMemory());
  SZL_RETURN_IF_ERROR(start.Write(pipe->first_bytes.substr(0, pipe->first_bytes.rfind('\n') + 1)));
  pipe = std::make_shared<SampledPipe>(SampledPipe{std::move(start)});
  return input;
}

// A pipe may never end, so its start is tried first.
Result<SurveyedRows> SurveyInput(const JobSpec& spec, const CheckedQuery& query,
                                 InputOptions& input) {
  if (!input.sampled_pipes.empty() && query.traits.first_rows) {
    SZL_ASSIGN_OR_RETURN(const InputOptions start, StartOfPipe(input));
    SZL_ASSIGN_OR_RETURN(SurveyedRows rows, SurveyRows(spec, query, start));
    if (rows.count == *query.traits.first_rows) return rows;
  }
  if (IsPiped(spec, input)) {
    SZL_ASSIGN_OR_RETURN(SampledFile pipe, SampledFile::Of(spec.inputs[0], input));
    SZL_RETURN_IF_ERROR(pipe.KeepWhole(input));
  }
  return SurveyRows(spec, query, input);
}

}  // namespace

bool IsPiped(const JobSpec& spec, const InputOptions& input) {
  return !input.sampled_pipes.empty() || std::ranges::count(spec.inputs, kStandardInputPath) != 0;
}

bool IsWorthSurveying(const query::PlanTraits& traits) {
  return std::ranges::any_of(traits.surveyed_texts, [&](const query::SurveyedText& text) {
    return !text.is_record || traits.has_limit;
  });
}

Result<std::vector<std::vector<SchemaField>>> SurveyFields(const JobSpec& spec,
                                                           const CheckedQuery& query,
                                                           const Schema& schema,
                                                           InputOptions& input) {
  SZL_ASSIGN_OR_RETURN(SurveyedRows rows, SurveyInput(spec, query, input));
  if (query.traits.surveyed_texts[0].is_record) {
    std::ranges::copy_if(
        schema.fields, std::back_inserter(rows.fields[0]),
        [&](const SchemaField& field) { return field.is_partition || rows.count == 0; });
  }
  return std::move(rows.fields);
}

}  // namespace szl
