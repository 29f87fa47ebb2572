#include "driver/compile_query.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include <set>
#include <thread>

#include "base/url.h"
#include "driver/field_survey.h"
#include "driver/finisher.h"
#include "driver/object_sample.h"
#include "input/infer_schema.h"
#include "input/partitions.h"
#include "query/migration/guesses.h"

namespace szl {
namespace {

constexpr char kFlagSeparator = QueryRecord::kFlagSeparator;

struct OptionSetting {
  std::string name;
  std::string value;
};

// `flag` is "--name=value", "--name" or "--noname".
OptionSetting SettingOf(std::string_view flag) {
  if (flag.starts_with("--")) flag.remove_prefix(2);
  if (const size_t equals = flag.find('='); equals != std::string_view::npos)
    return {std::string(flag.substr(0, equals)), std::string(flag.substr(equals + 1))};
  if (flag.starts_with("no")) return {std::string(flag.substr(2)), "false"};
  return {std::string(flag), "true"};
}

std::optional<DecimalMark> DecimalMarkOf(const JobSpec& spec) {
  if (spec.decimal.empty()) return std::nullopt;
  return spec.decimal == "comma" ? DecimalMark::kComma : DecimalMark::kPoint;
}

// Has the job refuse what the sample was too short to show.
void GuardAssumptions(const Schema& schema, const query::PlanTraits& traits, InputOptions& input) {
  if (!schema.converter->cells) return;
  input.refuses_total_row = input.is_inferred;
  if (!schema.is_closed || !traits.needs_all_fields) return;
  for (const SchemaField& field : schema.fields) input.all_columns.push_back(field.name);
}

// The files that were there at the start settled which fields come from the names of folders.
void GuardPartitions(const query::PlanTraits& traits, InputOptions& input) {
  input.check_path = [partitions = traits.partitions,
                      unseen = traits.unseen_fields](const std::string& path) -> Status {
    for (const std::string& name : partitions) {
      if (!HasPartition(path, name))
        return Error("{} is in no folder `{}=...`, as the others are; leave it out with --exclude",
                     path, name);
    }
    for (const query::UnseenField& field : unseen) {
      if (HasPartition(path, field.path))
        return Error(
            "{} is in a folder `{}=...`, as no file was when the job began; start it again", path,
            field.path);
    }
    return {};
  };
}

// What later runs and a cluster's tasks need, to read the input as this job does.
std::string InputFlagsToSave(const Schema& schema, const InputOptions& input) {
  std::vector<std::string> flags = schema.flags;
  if (!schema.is_blank && schema.format == &kLinesFormat && schema.pattern.empty())
    flags.emplace_back("--format=lines");
  if (!schema.is_blank && input.is_inferred) flags.emplace_back("--format_is_inferred");
  return absl::StrJoin(flags, std::string(1, kFlagSeparator));
}

// A signed URL is needed only to read the file, so what is saved lacks its signature.
std::string WithoutSecretsOf(const std::set<std::string>& files, std::string text) {
  for (const std::string& file : files) absl::StrReplaceAll({{file, WithoutSecrets(file)}}, &text);
  return text;
}

Result<Schema> InferSideFile(const JobSpec& spec, const LibraryOptions& library,
                             const std::string& path) {
  if (spec.restrict) return Error("--restrict lets no query read a side file");
  InputOptions options;
  return InferSchema({&path, 1}, options, {.library = library, .reads_all = true});
}

}  // namespace

std::vector<std::string> InputFlagsOf(const QueryRecord& query) {
  return absl::StrSplit(query.input_flags, kFlagSeparator, absl::SkipEmpty());
}

Status AdoptInputFlags(const QueryRecord& earlier, JobSpec& spec) {
  if (HasFormat(spec) || earlier.input_flags.empty()) return {};
  std::set<std::string> given;
  for (const std::string& flag : FlagsOf(InputOptionsOf(spec), spec.log_format))
    given.insert(SettingOf(flag).name);
  for (const std::string& flag : InputFlagsOf(earlier)) {
    const auto [name, value] = SettingOf(flag);
    const OptionInfo<JobSpec>* const option = FindJobOption(name);
    if (option == nullptr || option->group != kInput)
      return Error("the saved query was read with `{}`, which this szl does not know", flag);
    if (!given.contains(name)) SZL_RETURN_IF_ERROR(option->Set(spec, value));
  }
  return CheckSpec(spec, /*infers_format=*/true);
}

Result<CheckedQuery> ExpandQuery(const JobSpec& spec, const Lineage& resumed,
                                 const FrontEndOptions& options, const KeepsWaiting& keeps_waiting,
                                 CompiledProgram& compiled) {
  constexpr std::chrono::milliseconds kLookInterval(100);
  constexpr std::chrono::milliseconds kListingInterval(1000);
  const QueryRecord& earlier = resumed.query;
  SchemaRequest request = {.has_format = HasFormat(spec),
                           .pattern = spec.pattern,
                           .library = options.library,
                           .decimal_mark = DecimalMarkOf(spec),
                           .may_be_empty = IsLive(spec)};
  query::BindOptions bind_options = {.library = options.library,
                                     .infer_side_file =
                                         [&](const std::string& path) {
                                           compiled.side_files.push_back(path);
                                           return InferSideFile(spec, options.library, path);
                                         },
                                     .now = static_cast<uint64_t>(absl::ToUnixMicros(absl::Now())),
                                     .since = spec.since,
                                     .until = spec.until,
                                     .has_pattern = !spec.pattern.empty(),
                                     .may_print_lines = spec.may_print_lines,
                                     .is_migrated = !earlier.rewritten.empty()};

  const InputOptions input = InputOptionsOf(spec);
  ObjectSample objects(spec, resumed, input, bind_options, options);
  if (std::optional<CheckedQuery> finisher = objects.FinisherIfAllAreCounted()) {
    compiled.input = input;
    compiled.query = earlier;
    compiled.traits = finisher->traits;
    compiled.is_input_blank = true;
    return *std::move(finisher);
  }

  while (true) {
    auto pipes = std::move(compiled.input.sampled_pipes);
    compiled.input = input;
    compiled.input.sampled_pipes = std::move(pipes);
    compiled.input.is_ruled_out = objects.LeftOutOfSample();
    SZL_ASSIGN_OR_RETURN(Schema schema, InferSchema(PathsOf(spec), compiled.input, request));
    if (bind_options.is_migrated) {
      SZL_ASSIGN_OR_RETURN(const auto guesses, migration::Guesses::Of(earlier));
      guesses.Declare(schema);
    }
    bind_options.schema = &schema;
    const bool may_survey = !IsLive(spec) && !spec.inputs.empty() &&
                            (spec.inputs.size() == 1 || !IsPiped(spec, compiled.input));
    bind_options.survey = may_survey ? query::FieldSurvey::kLater : query::FieldSurvey::kNever;
    // In JSON, text of no type has that of its whole column, unless the column has no end.
    const bool has_own_types = schema.converter->new_parser == nullptr;
    bind_options.may_print_json =
        spec.may_print_json && spec.null.empty() && (has_own_types || spec.follow);
    const std::string& text = bind_options.is_migrated ? earlier.rewritten : *spec.query;
    CheckedQuery checked = CheckQuery(text, bind_options, options);
    const query::PlanTraits& traits = checked.traits;
    if (objects.WidenIfUnfit(schema, checked)) continue;
    if (!checked.program->ok) return checked;
    if (!schema.doubt.empty()) return Error("{}", schema.doubt);
    if (!schema.ambiguity.empty() && !traits.names_known_field)
      return Error("{}", schema.ambiguity);

    // `*` must not lose a field that only later records have.
    const bool is_surveyed = IsWorthSurveying(traits);
    const bool surveys_records = is_surveyed && traits.surveyed_texts[0].is_record;
    if (traits.lists_open_fields && !surveys_records && !schema.is_blank && !spec.follow &&
        !request.reads_all && !PathsOf(spec).empty()) {
      request.reads_all = true;
      continue;
    }
    if (is_surveyed) {
      query::BindOptions surveying = bind_options;
      surveying.survey = query::FieldSurvey::kNow;
      SZL_ASSIGN_OR_RETURN(
          surveying.surveyed_fields,
          SurveyFields(spec, CheckQuery(text, surveying, options), schema, compiled.input));
      surveying.survey = query::FieldSurvey::kDone;
      checked = CheckQuery(text, surveying, options);
      if (!checked.program->ok) return checked;
    }
    const bool lacks_format =
        schema.is_blank && spec.follow && !spec.is_only_checked &&
        compiled.input.sampled_pipes.empty() &&
        (traits.reads_fields || traits.lists_open_fields || !spec.resume.empty());
    if (lacks_format && !keeps_waiting)
      return Error("the log has no line yet to tell its format by");
    if (lacks_format && keeps_waiting()) {
      std::this_thread::sleep_for(objects.has_urls() ? kListingInterval : kLookInterval);
      input.buckets->Forget();
      continue;
    }

    compiled.query =
        bind_options.is_migrated ? earlier : QueryRecord{WithoutSecretsOf(traits.files, text)};
    compiled.query.finisher =
        WithoutSecretsOf(traits.files, checked.finisher) + ProofsOfFiles(checked);
    compiled.query.input_flags = InputFlagsToSave(schema, compiled.input);
    GuardAssumptions(schema, traits, compiled.input);
    if (spec.follow) GuardPartitions(traits, compiled.input);
    compiled.input.is_ruled_out = objects.LeftOutOfJob(checked);
    compiled.query_text = checked.text;
    compiled.traits = traits;
    compiled.traits.lists_open_fields |= request.reads_all || is_surveyed;
    compiled.is_input_blank = schema.is_blank;
    return checked;
  }
}

}  // namespace szl
