#include "driver/kept_fields.h"

#include <algorithm>

#include "driver/driver.h"
#include "formats/inference/census.h"
#include "input/sampled_file.h"
#include "results/rows.h"

namespace szl {
namespace {

// The fields and the number of the records that the program keeps.
std::optional<Schema> SurveyKeptRecords(JobSpec spec, const std::string& program, Schema schema,
                                        const InputOptions& input) {
  spec.e = program;
  spec.query.reset();
  spec.since = spec.until = "";
  spec.decimal.clear();
  spec.format = schema.format->name;
  spec.table_output.clear();
  spec.trace_files = spec.trace_input = false;
  Driver driver(spec);
  if (driver.Prepare()) return std::nullopt;
  driver.options().input = input;
  driver.Start();
  const JobReport& report = driver.Wait();
  if (report.failure) return std::nullopt;

  const Result<Rows> rows = Rows::Ranked(**FindTable(report.results, query::kAnswerTable), {},
                                         UnsetFields::kAbsent, ResultOptionsOf(spec));
  if (!rows.ok()) return std::nullopt;
  const std::unique_ptr<FieldCensus> census = *FieldCensus::Of(schema, {}, /*finds_types=*/false);
  Context context;
  RowCursor cursor(*rows);
  for (schema.records = 0; cursor.Next(); ++schema.records)
    census->AddRecord(context, cursor.cells()[0].text(), {});
  if (!cursor.status().ok()) return std::nullopt;

  std::vector<SchemaField> partitions = std::exchange(schema.fields, {});
  std::erase_if(partitions, [](const SchemaField& field) { return !field.is_partition; });
  census->Report(schema);
  schema.fields.insert(schema.fields.end(), partitions.begin(), partitions.end());
  return schema;
}

// Reads the whole lines that have been taken from the pipe, and leaves the pipe alone.
Result<InputOptions> StartOfPipe(InputOptions input) {
  const SampledPipe& pipe = *input.sampled_pipe;
  SZL_ASSIGN_OR_RETURN(File start, File::InMemory());
  SZL_RETURN_IF_ERROR(start.Write(pipe.first_bytes.substr(0, pipe.first_bytes.rfind('\n') + 1)));
  input.sampled_pipe = std::make_shared<SampledPipe>(SampledPipe{pipe.path, std::move(start)});
  return input;
}

}  // namespace

Result<std::optional<std::vector<SchemaField>>> FieldsOfKeptRecords(const JobSpec& spec,
                                                                    const CheckedQuery& lines,
                                                                    const Schema& schema,
                                                                    InputOptions& input) {
  using Fields = std::optional<std::vector<SchemaField>>;
  const bool is_piped =
      input.sampled_pipe != nullptr || std::ranges::count(spec.inputs, kStandardInputPath) != 0;
  if (is_piped && spec.inputs.size() != 1) return Fields();
  if (input.sampled_pipe != nullptr && lines.traits.first_rows) {
    SZL_ASSIGN_OR_RETURN(const InputOptions start, StartOfPipe(input));
    const std::optional<Schema> kept = SurveyKeptRecords(spec, lines.text, schema, start);
    if (kept && kept->records == *lines.traits.first_rows) return Fields(kept->fields);
  }
  if (is_piped) {
    SZL_ASSIGN_OR_RETURN(SampledFile pipe, SampledFile::Of(spec.inputs[0], input));
    SZL_RETURN_IF_ERROR(pipe.KeepWhole(input));
  }
  const std::optional<Schema> kept = SurveyKeptRecords(spec, lines.text, schema, input);
  if (!kept) return Fields();
  return Fields(kept->records == 0 ? schema.fields : kept->fields);
}

}  // namespace szl
