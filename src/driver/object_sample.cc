#include "driver/object_sample.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "base/url.h"
#include "driver/finisher.h"
#include "driver/partition_pruning.h"
#include "input/folders.h"
#include "input/logs/ledger.h"
#include "input/partitions.h"

namespace szl {
namespace {

// Null if no object has been counted. The job reports a ledger that is damaged.
ObjectSample::PathTest IsCountedIn(const Lineage& earlier, std::shared_ptr<const Source> source) {
  if (earlier.ledger.empty()) return nullptr;
  const Result<Ledger> ledger = Ledger::Parse(earlier.ledger);
  if (!ledger.ok() || ledger->objects.empty()) return nullptr;
  const auto counted = std::make_shared<absl::flat_hash_set<std::pair<std::string, uint64_t>>>();
  for (const Log& log : ledger->objects) {
    if (!log.has_rest || log.file.size == 0) counted->emplace(log.path, log.file.identity.inode);
  }
  return [counted, source = std::move(source)](const std::string& path) {
    if (!IsUrl(path)) return false;
    const Result<FileInfo> info = source->Stat(path);
    return info.ok() && counted->contains({WithoutSecrets(path), info->identity.inode});
  };
}

// The line of a query's program. Empty if it has none.
std::string_view DeclarationOfNow(std::string_view program) {
  program.remove_prefix(std::min(program.find("static NOW := "), program.size()));
  return program.substr(0, program.find('\n'));
}

}  // namespace

ObjectSample::ObjectSample(const JobSpec& spec, const Lineage& earlier, const InputOptions& input,
                           query::BindOptions bind_options, const FrontEndOptions& options)
    : spec_(spec),
      earlier_(earlier),
      input_(input),
      options_(options),
      bind_options_(std::move(bind_options)),
      has_urls_(std::ranges::any_of(spec.inputs, IsUrl)) {
  if (!has_urls_) return;
  // The sample reports any failure.
  const Result<std::vector<std::string>> paths = ExpandFolders(spec.inputs, input);
  if (!paths.ok()) return;
  is_counted_ = IsCountedIn(earlier, input.buckets);
  are_all_counted_ = is_counted_ && std::ranges::all_of(*paths, is_counted_);
  Guess(*paths);
}

void ObjectSample::Guess(std::span<const std::string> paths) {
  has_guessed_ = true;
  Schema schema;
  schema.format = schema.converter = &kJsonFormat;
  schema.has_lines = input_.format->is_text;
  schema.records = 1;
  AddPartitionFields(paths, schema);
  if (schema.fields.empty() && !are_all_counted_) return;
  query::BindOptions bind_options = bind_options_;
  bind_options.schema = &schema;
  guess_ = CheckQuery(*spec_.query, bind_options, options_);
  PathTest fails_test = LeftOutOfJob(guess_);
  if (!fails_test) return;
  // A file outside the partitions may have their fields as columns, which the sample must see.
  is_ruled_out_ = [fails_test = std::move(fails_test),
                   fields = schema.fields](const std::string& path) {
    const auto is_in_path = [&](const SchemaField& field) {
      return HasPartition(path, field.name);
    };
    return std::ranges::all_of(fields, is_in_path) && fails_test(path);
  };
}

std::optional<CheckedQuery> ObjectSample::FinisherIfAllAreCounted() const {
  QueryRecord saved = earlier_.query;
  if (!are_all_counted_ || spec_.follow || spec_.accept_changes || !spec_.rename.empty() ||
      saved.text != *spec_.query || saved.finisher.empty())
    return std::nullopt;
  // What a finisher takes for `now` is the time of the run that saved it.
  if (const std::string_view then = DeclarationOfNow(saved.finisher); !then.empty()) {
    const std::string_view now = DeclarationOfNow(guess_.text);
    if (now.empty()) return std::nullopt;
    saved.finisher.replace(then.data() - saved.finisher.data(), then.size(), now);
  }
  CheckedQuery checked = {CheckFinisher(saved, options_), saved.finisher, saved.finisher};
  checked.traits.prints_lines = guess_.traits.prints_lines;
  if (!checked.program->ok || !IsConfined(*checked.program, saved)) return std::nullopt;
  checked.program->diagnostics.clear();
  return checked;
}

ObjectSample::PathTest ObjectSample::LeftOutOfSample() {
  return [this](const std::string& path) {
    // Local folders are not listed ahead, so the first file in a partition names them.
    if (!has_guessed_ && path.find('=') != std::string::npos) Guess({&path, 1});
    return (is_ruled_out_ && is_ruled_out_(path)) || (is_counted_ && is_counted_(path));
  };
}

ObjectSample::PathTest ObjectSample::LeftOutOfJob(const CheckedQuery& checked) const {
  return CompilePartitionTest(checked.partition_test, options_, input_);
}

bool ObjectSample::WidenIfUnfit(const Schema& schema, const CheckedQuery& checked) {
  std::string& test = guess_.partition_test;
  if (test.empty() && !is_counted_) return false;
  if (checked.program->ok && !schema.is_blank && (test.empty() || test == checked.partition_test))
    return false;
  test.clear();
  is_ruled_out_ = is_counted_ = nullptr;
  return true;
}

}  // namespace szl
