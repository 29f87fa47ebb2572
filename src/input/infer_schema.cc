// Inference has three phases. ChooseFormat shows the sniffer the start of a few files. Survey opens
// them as the job will, so that the format finds each one's header and dialect, and counts the
// fields of their first records. Conclude says what is certain and what is not.
#include "input/infer_schema.h"

#include <algorithm>

#include "formats/columnar/column_fields.h"
#include "formats/csv/extra_rows.h"
#include "formats/inference/census.h"
#include "formats/inference/sniffer.h"
#include "input/columnar_file.h"
#include "input/folders.h"
#include "input/partitions.h"
#include "input/reader.h"
#include "input/sampled_file.h"

namespace szl {
namespace {

constexpr size_t kSampledFiles = 5;

// Of each file. A query needs only enough to suggest names.
constexpr uint64_t kRecordsDescribed = 2000;
constexpr uint64_t kRecordsSampled = 200;
constexpr size_t kRowsBelowUnits = 20;

class SchemaInference {
 public:
  SchemaInference(InputOptions& options, const SchemaRequest& request)
      : options_(options), request_(request) {}

  Result<Schema> Run(std::span<const std::string> roots) {
    if (options_.row_stream) {
      SZL_RETURN_IF_ERROR(ChooseConverter());
      AddColumnFields(*options_.row_stream->schema(), schema_.fields);
      schema_.is_closed = true;
      return std::move(schema_);
    }
    options_.roots.assign(roots.begin(), roots.end());
    SZL_ASSIGN_OR_RETURN(paths_, ExpandFolders(roots, options_, request_.may_be_empty));
    SZL_RETURN_IF_ERROR(ChooseFiles());
    SZL_RETURN_IF_ERROR(ChooseFormat());
    SZL_RETURN_IF_ERROR(CheckInputOptions(options_));
    SZL_RETURN_IF_ERROR(Survey());
    if (header_looks_like_data_ && options_.is_inferred) {
      const bool could_be_header = CouldBePivotHeader(options_.expected_columns, schema_);
      options_.has_header = header_looks_like_data_ = false;
      options_.expected_columns.clear();
      schema_ = {};
      SZL_RETURN_IF_ERROR(Survey());
      if (could_be_header)
        schema_.ambiguity = fmt::format("{}: {}", files_[0].name(), kHeaderLooksLikeData);
    }
    Conclude();
    return std::move(schema_);
  }

 private:
  // They are spread over the inputs, since a log's fields change with time.
  Status ChooseFiles() {
    const size_t count =
        request_.reads_all ? paths_.size() : std::min(paths_.size(), kSampledFiles);
    for (size_t i = 0; i < count; ++i) {
      const size_t index = count == paths_.size() ? i : i * (paths_.size() - 1) / (count - 1);
      SZL_ASSIGN_OR_RETURN(SampledFile file, SampledFile::Of(paths_[index], options_));
      if (request_.reads_all) SZL_RETURN_IF_ERROR(file.KeepWhole(options_));
      files_.push_back(std::move(file));
      // The next input may be a pipe that is not written until this one has been read.
      if (!request_.reads_all && options_.FindSampledPipe(paths_[index]) != nullptr) break;
    }
    ExpectSample(Need::kStart);
    return {};
  }

  void ExpectSample(Need need) const {
    std::vector<std::string> paths;
    for (const SampledFile& file : files_) paths.push_back(file.path());
    options_.buckets->Expect(paths, need);
  }

  Status ChooseFormat() {
    const Format* const implied = FormatOfOptions(options_, request_.library);
    if (!request_.has_format && request_.pattern.empty()) {
      if (implied != nullptr) options_.format = implied;
      if (implied == nullptr) SZL_RETURN_IF_ERROR(Sniff());
    }
    options_.skips_foreign_lines |= options_.format->finds_own_starts;
    // With --log_format or --pattern, the format's own test of a line's start does not apply.
    if (options_.format->begins == nullptr || !request_.pattern.empty() ||
        !request_.library.log_format.empty())
      return {};
    // The user may have named the format precisely because the lines do not look like it, as when a
    // timestamp precedes logfmt's pairs. Such lines must not be skipped.
    options_.skips_foreign_lines |=
        options_.is_inferred || files_.empty() || StartsAsItsFormat(files_[0]);
    return {};
  }

  bool StartsAsItsFormat(const SampledFile& file) const {
    const Result<std::string> text = TextOf(file);
    return !text.ok() || SuitsFormat(*text, *options_.format, options_);
  }

  Status Sniff() {
    options_.is_inferred = true;
    const Format* chosen = nullptr;
    size_t deciding = 0;
    std::string deciding_text;
    for (size_t i = 0; i < files_.size(); ++i) {
      std::string text;
      const Result<const Format*> format = FormatOfFile(files_[i], text);
      // The job reports the failure of a later file in its turn.
      if (chosen == nullptr) SZL_RETURN_IF_ERROR(format.status());
      if (!format.ok() || *format == nullptr) continue;
      if (chosen != nullptr && !IsMoreParticular(**format, *chosen)) continue;
      chosen = *format;
      deciding = i;
      deciding_text = std::move(text);
    }
    schema_.is_blank = chosen == nullptr;
    if (schema_.is_blank) return {};
    options_.format = chosen;
    if (chosen->infer_options != nullptr) chosen->infer_options(deciding_text, options_);
    // The other files' headers are checked against this one's.
    if (chosen->cells) std::swap(files_[0], files_[deciding]);
    return {};
  }

  Result<const Format*> FormatOfFile(const SampledFile& file, std::string& text) const {
    InputOptions binary = OptionsForLooking(kFileFormat);
    binary.encoding.clear();
    SZL_ASSIGN_OR_RETURN(const std::shared_ptr<FileReader> bytes, file.Open(binary));
    if (const Format* const format = FormatOfSignature(bytes->Head(8))) return format;
    SZL_ASSIGN_OR_RETURN(text, TextOf(file));
    const Result<const Format*> format = FormatOfText(file.path(), text, options_);
    return format.ok() ? format : Error("{}: {}", file.name(), format.status().message());
  }

  Result<std::string> TextOf(const SampledFile& file) const {
    const InputOptions plain = OptionsForLooking(kLinesFormat);
    SZL_ASSIGN_OR_RETURN(const std::shared_ptr<FileReader> reader, file.Open(plain));
    std::string text(reader->Head(kSniffedBytes));
    SZL_RETURN_IF_ERROR(reader->failure());
    return text;
  }

  InputOptions OptionsForLooking(const Format& format) const {
    InputOptions options = options_;
    options.format = &format;
    options.is_inferred = true;
    options.record_start.clear();
    return options;
  }

  Status ChooseConverter() {
    const Format& format = *options_.format;
    if (format.columnar && !request_.pattern.empty())
      return Error("--pattern means nothing to the format `{}`", format.name);
    schema_.format = &format;
    if (request_.decimal_mark && !format.cells && !schema_.is_blank)
      return Error("--decimal means nothing to the format `{}`", format.name);
    schema_.pattern = request_.pattern;
    schema_.has_lines = format.is_text;
    // Records that are yet to come may have any fields.
    schema_.converter = schema_.is_blank ? &kJsonFormat : &ConverterOf(format, request_.pattern);
    schema_.is_positional = schema_.converter->cells && !options_.has_header;
    return {};
  }

  Status Survey() {
    SZL_RETURN_IF_ERROR(ChooseConverter());
    SZL_ASSIGN_OR_RETURN(census_,
                         FieldCensus::Of(schema_, request_.library, request_.needs_examples));
    const bool is_columnar = options_.format->columnar.has_value();
    for (SampledFile& file : files_) {
      if (is_columnar) SZL_RETURN_IF_ERROR(file.KeepWhole(options_));
    }
    // Files may differ in their columns, and a footer is quick to read, so read them all.
    if (is_columnar) options_.buckets->Expect(paths_, NeedOf(options_));
    for (size_t i = 0; is_columnar && files_.size() < paths_.size() && i < paths_.size(); ++i)
      SZL_RETURN_IF_ERROR(AddColumnsOf(paths_[i]));
    ExpectSample(is_columnar || request_.reads_all ? NeedOf(options_) : Need::kStart);
    for (const SampledFile& file : files_) SZL_RETURN_IF_ERROR(Read(file));
    census_->Report(schema_, request_.decimal_mark);
    if (is_columnar) {
      CopyExamples(schema_.fields, columns_);
      schema_.fields = std::move(columns_);
    }
    return {};
  }

  // The job reports a file that is missing or damaged.
  Status AddColumnsOf(const std::string& path) {
    if (!SourceOf(path, options_).Stat(path).ok()) return {};
    SZL_ASSIGN_OR_RETURN(SampledFile file, SampledFile::Of(path, options_));
    SZL_RETURN_IF_ERROR(file.KeepWhole(options_));
    SZL_ASSIGN_OR_RETURN(const std::shared_ptr<FileReader> reader, file.Open(options_));
    if (reader->columnar() != nullptr) NoteColumns(path, reader->columnar()->schema());
    return {};
  }

  void NoteColumns(const std::string& path, const Column& schema) {
    AddColumnFields(schema, columns_);
    for (const Partition& partition : PartitionsOf(path)) {
      if (std::ranges::count(schema.children, partition.name, &Column::name) == 0)
        lacking_columns_.insert(partition.name);
    }
  }

  Status Read(const SampledFile& file) {
    InputOptions options = options_;
    const uint64_t wanted = request_.reads_all        ? UINT64_MAX - options.begin_record
                            : request_.needs_examples ? kRecordsDescribed
                                                      : kRecordsSampled;
    options.end_record = std::min(options.end_record, options.begin_record + wanted);
    options.forces_header = true;
    if (!request_.reads_all) options.block_size = kSniffedBytes;
    SZL_ASSIGN_OR_RETURN(const std::shared_ptr<FileReader> opened, file.Open(options));
    if (const ColumnarFile* const columnar = opened->columnar()) {
      NoteColumns(file.path(), columnar->schema());
      if (!request_.needs_examples) return {};
    }
    Reader reader({opened}, 0, options);
    const uint64_t earlier = schema_.records;
    std::vector<std::string> first_rows;
    char delimiter = ',';
    for (Block block; schema_.records - earlier < wanted && reader.Next(block);) {
      for (const Block::Section& section : block.sections) NoteSource(*section.source, file);
      block.ForEachRecord([&](size_t i, const InputSource& source) {
        Count(block.record(i), source);
        if (options.format->cells && first_rows.size() < kRowsBelowUnits)
          first_rows.emplace_back(block.record(i));
        delimiter = source.delimiter;
        return true;
      });
      schema_.foreign_lines += block.foreign_lines;
      if (block.error.ok()) continue;
      // The job meets a later failure too, and reports it in its turn.
      if (schema_.records == 0 || request_.reads_all) return block.error;
      schema_.remarks.push_back(block.error.message());
    }
    if (!options.is_inferred || !options.has_header || options.begin_record != 0) return {};
    if (const Status units = CheckHasNoUnitsRow(first_rows, delimiter); !units.ok())
      schema_.doubt = fmt::format("{}: {}", file.name(), units.message());
    return {};
  }

  void NoteSource(const InputSource& source, const SampledFile& file) {
    if (std::exchange(source_id_, source.id) == source.id) return;
    census_->AddHeader(source);
    has_archive_ |= source.name != file.path();
    header_looks_like_data_ |= source.header_looks_like_data && !options_.forces_header;
    is_named_as_table_ |= TableFormatOfName(source.name) != nullptr;
    if (options_.is_inferred && options_.format->cells && options_.expected_columns.empty())
      options_.expected_columns = source.columns;
  }

  void Count(std::string_view record, const InputSource& source) {
    ++schema_.records;
    context_.source = &source;
    if (!census_->AddRecord(context_, record, source) && schema_.misfits++ == 0)
      schema_.remarks.push_back("the first record that does not fit: " + context_.cause.Message());
  }

  void Conclude() {
    const bool has_header = schema_.converter->cells && options_.has_header;
    const bool saw_all_headers =
        files_.size() == paths_.size() && !has_archive_ && !schema_.fields.empty();
    schema_.is_closed |= request_.reads_all || (has_header && saw_all_headers) ||
                         (options_.format->columnar && !schema_.fields.empty());
    if (has_header && header_looks_like_data_) {
      schema_.ambiguity = fmt::format("{}: {}", files_[0].name(), kHeaderLooksLikeData);
    } else if (has_header && options_.is_inferred && !options_.forces_header &&
               !is_named_as_table_ && !IsHeaderEvident(schema_)) {
      schema_.ambiguity = fmt::format(
          "the first line of {} may be a header or a record; give --format={} if it is a header, "
          "and --format=lines or --noheader if not",
          files_[0].name(), options_.format->name);
    }
    schema_.flags = FlagsOf(options_, request_.library.log_format);
    AddPartitionFields(paths_, schema_, lacking_columns_);
  }

  InputOptions& options_;
  const SchemaRequest& request_;
  std::vector<std::string> paths_;
  std::set<std::string> lacking_columns_;
  std::vector<SampledFile> files_;
  Schema schema_;

  std::unique_ptr<FieldCensus> census_;
  std::vector<SchemaField> columns_;  // Of all the files, if they are columnar.
  Context context_;
  uint64_t source_id_ = 0;
  bool header_looks_like_data_ = false;
  bool is_named_as_table_ = false;
  bool has_archive_ = false;
};

}  // namespace

Result<Schema> InferSchema(std::span<const std::string> paths, InputOptions& options,
                           const SchemaRequest& request) {
  return SchemaInference(options, request).Run(paths);
}

}  // namespace szl
