#include "query/sample.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>

#include "formats/field_names.h"
#include "input/folders.h"
#include "input/reader.h"
#include "query/columnar_fields.h"
#include "query/field_census.h"
#include "query/partitions.h"
#include "query/saved_guesses.h"
#include "query/sniff.h"

namespace szl {
namespace {

constexpr size_t kSampledBlockSize = size_t{64} << 10;
constexpr size_t kSampledFiles = 5;
constexpr uint64_t kSampledRecords = 2000;  // Of each file.

// Null unless the name ends in .csv or .tsv, or does so before a suffix such as .gz.
const Format* TableFormatByName(const SampledFile& file) {
  std::filesystem::path name = absl::AsciiStrToLower(file.path());
  for (const std::string_view suffix : {".bz2", ".gz", ".lz4", ".snappy", ".xz", ".zip", ".zst"}) {
    if (name.extension() == suffix) name.replace_extension();
  }
  const std::string extension = name.extension();
  return extension == ".csv" || extension == ".tsv" ? FindFormat(extension.substr(1)) : nullptr;
}

// Fields keep the types that they had, even if this sample has no value of them.
void KeepEarlierTypes(const SavedGuesses& earlier, std::vector<SampledField>& fields) {
  for (const SampledField& field : earlier.fields) {
    const auto known = std::ranges::find(fields, field.name, &SampledField::name);
    if (known == fields.end()) {
      fields.insert(
          std::ranges::partition_point(fields, &std::string::empty, &SampledField::partition),
          field);
    } else {
      known->partition = std::exchange(*known, field).partition;
    }
  }
}

class Sampler {
 public:
  Sampler(InputOptions& options, const SampleRequest& request)
      : options_(options), request_(request) {}

  Result<InputSample> Run(std::span<const std::string> roots) {
    if (options_.row_stream) {
      SZL_RETURN_IF_ERROR(ChooseConversion());
      sample_.fields = FieldsOfColumns(*options_.row_stream->schema(), {});
      return std::move(sample_);
    }
    options_.roots.assign(roots.begin(), roots.end());
    SZL_ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                         ExpandFolders(roots, options_, request_.may_be_empty));
    std::vector<SampledFile> files;
    for (size_t i = 0; i < std::min(paths.size(), kSampledFiles) && !options_.sampled_pipe; ++i) {
      // Spread over the inputs, since a log's fields change with time.
      const size_t index =
          paths.size() <= kSampledFiles ? i : i * (paths.size() - 1) / (kSampledFiles - 1);
      SZL_ASSIGN_OR_RETURN(SampledFile file, SampledFile::Of(paths[index], options_));
      files.push_back(std::move(file));
    }
    SZL_RETURN_IF_ERROR(ChooseFormat(files));
    if (options_.format->columnar && paths.size() > files.size()) ReadAllSchemas(paths);
    SZL_ASSIGN_OR_RETURN(InputSample sample, Survey(files));
    for (SampledField& field : OldPartitionsOf(paths)) {
      field.present = (field.present * sample.records + paths.size() - 1) / paths.size();
      if (sample.Find(field.name) == nullptr) sample.fields.push_back(std::move(field));
    }
    if (request_.earlier != nullptr) KeepEarlierTypes(*request_.earlier, sample.fields);
    return sample;
  }

 private:
  Status ChooseFormat(std::span<const SampledFile> files) {
    if (request_.has_format || !request_.pattern.empty()) return {};
    if (!request_.library.log_format.empty()) options_.format = FindFormat("combined");
    if (options_.delimiter) options_.format = FindFormat("csv");
    if (const SavedGuesses* const earlier = request_.earlier) {
      sample_.is_blank = earlier->format.empty();
      if (!sample_.is_blank) options_.format = FindFormat(earlier->format);
      options_.has_header &= earlier->has_header;
      if (options_.json_root.empty()) options_.json_root = earlier->json_root;
      return {};
    }
    if (options_.format != &kLinesFormat) return {};

    const InputOptions given = options_;
    const SampledFile* first = nullptr;
    for (const SampledFile& file : files) {
      InputOptions sniffed = given;
      const Result<bool> has_text = SniffFormat(file, sniffed);
      // The job reports the failure of a later file in its turn.
      if (first == nullptr) SZL_RETURN_IF_ERROR(has_text.status());
      if (!has_text.ok() || !*has_text) continue;
      // A table of one column has no separator to show what it is.
      if (const Format* const table = TableFormatByName(file);
          table != nullptr && sniffed.format == &kLinesFormat &&
          CheckFormatOptions(*table, sniffed).ok()) {
        sniffed.format = table;
        is_table_by_name_alone_ = true;
      }
      if (first == nullptr) {
        first = &file;
        options_ = sniffed;
      } else if (sniffed.format != options_.format && sniffed.format != &kLinesFormat) {
        sample_.mixed_formats = fmt::format(
            "all files were read in the format `{}`, as {} has it, but {} seems to have `{}`; "
            "choose with --include or --format",
            options_.format->name, first->path(), file.path(), sniffed.format->name);
      }
    }
    sample_.is_blank = first == nullptr;
    return {};
  }

  Result<InputSample> Survey(std::vector<SampledFile>& files) {
    SZL_RETURN_IF_ERROR(CheckInputOptions(options_));
    SZL_RETURN_IF_ERROR(ChooseConversion());
    for (SampledFile& file : files) {
      if (options_.format->columnar) SZL_RETURN_IF_ERROR(file.KeepWhole(options_));
      SZL_RETURN_IF_ERROR(Read(file));
    }
    const bool guesses_header = !request_.has_format && request_.earlier == nullptr &&
                                options_.has_header && options_.format->cells;
    if (guesses_header && header_looks_like_data_) {
      options_.has_header = false;
      Sampler again(options_, request_);
      again.sample_.mixed_formats = sample_.mixed_formats;
      again.sample_.is_header_refused = std::ranges::any_of(files, TableFormatByName);
      return again.Survey(files);
    }
    ListFlags();
    sample_.fields =
        options_.format->columnar ? FieldsOfColumns(columns_, census_.Fields()) : census_.Fields();
    sample_.is_header_guessed =
        guesses_header &&
        (is_table_by_name_alone_ || std::ranges::none_of(files, TableFormatByName)) &&
        std::ranges::all_of(sample_.fields, [](const SampledField& field) {
          return field.type.empty() || (field.type == "string" && field.excess_of_numbers <= 0);
        });
    return std::move(sample_);
  }

  Status ChooseConversion() {
    const Format& format = *options_.format;
    sample_.format = &format;
    if (format.columnar) {
      sample_.conversion = format.name;
      return request_.pattern.empty()
                 ? Status()
                 : Error("--pattern means nothing to the format `{}`", format.name);
    }
    if (sample_.is_blank) {
      sample_.conversion = "lenientjson";  // Its records may have any fields.
      return {};
    }
    sample_.pattern = request_.pattern;
    const Format* const converter = !request_.pattern.empty() ? FindFormat("regex")
                                    : format.name == "json" || format.new_parser != nullptr
                                        ? &format
                                        : FindFormat("words");
    sample_.conversion = converter->new_parser != nullptr ? converter->name : "lenientjson";
    if (converter->new_parser == nullptr) return {};
    SZL_ASSIGN_OR_RETURN(parser_, converter->new_parser({.log_format = request_.library.log_format,
                                                         .pattern = request_.pattern}));
    sample_.is_closed =
        parser_->fields() != RecordParser::Fields::kVarying && converter->name != "words";
    if (sample_.is_closed) census_.AddNames(*parser_);
    return {};
  }

  // Columns come and go over the files, and a schema is quick to read. The job reports any failure.
  void ReadAllSchemas(std::span<const std::string> paths) {
    for (const std::string& path : paths) {
      if (const Result<FileInfo> info = InfoOf(path);
          !info.ok() || !info->is_regular() || path == kStandardInputPath)
        continue;
      FileReader reader(path, options_);
      reader.Open();
      if (reader.columnar() != nullptr) MergeColumns(reader.columnar()->schema(), columns_);
    }
  }

  Status Read(const SampledFile& file) {
    InputOptions options = options_;
    options.end_record = std::min(options.end_record, options.begin_record + kSampledRecords);
    options.block_size = kSampledBlockSize;
    SZL_ASSIGN_OR_RETURN(const std::shared_ptr<FileReader> opened, file.Open(options));
    if (const ColumnarFile* const columnar = opened->columnar()) {
      MergeColumns(columnar->schema(), columns_);
      if (!request_.needs_examples) return {};
    }
    Reader reader({opened}, 0, options);
    const uint64_t most = sample_.records + kSampledRecords;
    for (Block block; sample_.records < most && reader.Next(block);) {
      block.ForEachRecord([&](size_t i, const InputSource& source) {
        Count(block.record(i), source);
        return true;
      });
      // The job meets a later failure too, and reports it in its turn.
      if (!block.error.ok() && sample_.records == 0) return block.error;
    }
    return {};
  }

  void Count(std::string_view record, const InputSource& source) {
    ++sample_.records;
    context_.source = &source;
    if (!source.warning.empty() && std::ranges::count(sample_.remarks, source.warning) == 0)
      sample_.remarks.push_back(source.warning);
    header_looks_like_data_ |= source.header_looks_like_data;
    delimiter_ = source.delimiter;
    // With no header, cells go by their places.
    InputSource numbered;
    if (!options_.has_header) {
      numbered = source;
      numbered.columns = CsvColumnNames(record, source.delimiter);
      for (size_t i = 0; i < numbered.columns.size(); ++i)
        numbered.columns[i] = fmt::format("field{}", i);
    }
    if (parser_
            ? census_.AddRecord(context_, *parser_, record, options_.has_header ? source : numbered)
            : census_.AddJson(context_, record))
      return;
    if (sample_.misfits++ == 0)
      sample_.remarks.push_back("the first record that does not fit: " + context_.cause.Message());
  }

  void ListFlags() {
    InputOptions found = options_;
    if (options_.format->name == "csv" && delimiter_ != ',') found.delimiter = delimiter_;
    sample_.json_root = options_.json_root;
    sample_.log_format = request_.library.log_format;
    sample_.flags = FlagsOf(found, sample_.log_format);
    sample_.is_positional = !options_.has_header;
  }

  InputOptions& options_;
  const SampleRequest& request_;
  InputSample sample_;
  std::unique_ptr<RecordParser> parser_;  // Null for JSON.
  OldCensus census_;
  Column columns_;  // Of all the files, if they are columnar.
  Context context_;
  char delimiter_ = ',';
  bool header_looks_like_data_ = false;
  bool is_table_by_name_alone_ = false;
};

}  // namespace

const SampledField* InputSample::Find(std::string_view name) const {
  const auto exact = std::ranges::find(fields, name, &SampledField::name);
  if (exact != fields.end()) return &*exact;
  if (conversion == "lenientjson" || conversion == "logfmt" || name.find('.') != name.npos)
    return nullptr;
  std::vector<std::string> names;
  for (const SampledField& field : fields) names.push_back(field.name);
  Type tuple = {Kind::kTuple};
  tuple.fields.push_back({std::string(name), BasicType(Kind::kString)});
  const ColumnMatch match = MatchColumns(tuple, names);
  return match.status.ok() ? &fields[match.columns[0]] : nullptr;
}

std::span<const SampledField> InputSample::record_fields() const {
  return {fields.begin(),
          std::ranges::partition_point(fields, &std::string::empty, &SampledField::partition)};
}

Result<InputSample> SampleInput(std::span<const std::string> paths, InputOptions& options,
                                const SampleRequest& request) {
  return Sampler(options, request).Run(paths);
}

}  // namespace szl
