#include "output/print.h"

#include <array>
#include <filesystem>
#include <span>

#include "arrow/export.h"
#include "arrow/files.h"
#include "base/url.h"
#include "buckets/whole_files.h"
#include "os/atomic_file.h"
#include "output/formats.h"
#include "output/html/page.h"
#include "results/ranking.h"
#include "results/type_survey.h"

namespace szl {
namespace {

struct Format {
  std::string_view name;
  std::string_view extension;
  Status (*print_table)(const Rows&, const Printer&);  // Null if it prints all at once.
  RowFormatMaker stream = nullptr;
};

template <ArrowFormat kFormat>
Status PrintColumns(const Rows& rows, const Printer& printer) {
  SZL_ASSIGN_OR_RETURN(Owned<ArrowArrayStream> stream, ExportRows(rows));
  return WriteArrowFile(std::move(stream), kFormat, printer.write);
}

// In the order of OutputFormat.
constexpr std::array<Format, 9> kFormats = {{
    {"szl", "txt", PrintSzl, SzlRows},
    {"table", "txt", PrintAligned, AlignedRows},
    {"json", "jsonl", PrintJson, JsonRows},
    {"csv", "csv", PrintByRow<CsvRows>, CsvRows},
    {"tsv", "tsv", PrintByRow<TsvRows>, TsvRows},
    {"lines", "txt", PrintByRow<PlainRows>, PlainRows},
    {"html", "html", nullptr},
    {"parquet", "parquet", PrintColumns<ArrowFormat::kParquet>},
    {"arrow", "arrow", PrintColumns<ArrowFormat::kArrow>},
}};

const Format& FormatOf(const OutputOptions& options) {
  return kFormats[static_cast<size_t>(options.format)];
}

constexpr std::string_view kPageName = "index";

std::string PathOf(std::string_view name, const OutputOptions& options) {
  return fmt::format("{}{}{}.{}", options.output_dir, options.output_dir.ends_with('/') ? "" : "/",
                     name, FormatOf(options).extension);
}

Printer PrinterOf(const OutputOptions& options, ByteWriter write) {
  return {std::move(write),       options.zone,           options.guards_formulas,
          options.reload_seconds, options.terminal_width, options.query};
}

Result<Rows> RowsToPrint(const ResultTable& table, int threads, const OutputOptions& options) {
  ResultOptions resources = options.resources;
  resources.threads = threads;
  return Rows::Ranked(table, {options.sort, options.limit}, UnsetFieldsIn(options.format),
                      resources);
}

Status PrintFile(const std::string& path, std::span<const ResultTable> tables, int threads,
                 const OutputOptions& options) {
  SZL_ASSIGN_OR_RETURN(AtomicFile target, CreateFileOrObject(path));
  SZL_RETURN_IF_ERROR(PrintTables(tables, threads, options, [&](std::string_view bytes) {
    return target.file().Write(bytes);
  }));
  return target.Commit();
}

}  // namespace

Status CheckSort(const OutputOptions& options, std::span<const ResultTable> tables) {
  std::vector<Columns> columns;
  for (const ResultTable& table : tables) columns.emplace_back(*table.writer);
  return CheckSortColumns(options.sort, columns);
}

Status PrintTables(std::span<const ResultTable> tables, int threads, const OutputOptions& options,
                   const ByteWriter& write) {
  const Printer printer = PrinterOf(options, write);
  if (options.format == OutputFormat::kHtml) {
    std::vector<Rows> sections;
    for (const ResultTable& table : tables) {
      SZL_ASSIGN_OR_RETURN(Rows rows, RowsToPrint(table, threads, options));
      sections.push_back(std::move(rows));
    }
    return PrintPage(sections, printer);
  }
  for (const ResultTable& table : tables) {
    if (options.format == OutputFormat::kTable && &table != tables.data()) {
      SZL_RETURN_IF_ERROR(printer.write("\n"));
    }
    SZL_ASSIGN_OR_RETURN(const Rows rows, RowsToPrint(table, threads, options));
    SZL_RETURN_IF_ERROR(FormatOf(options).print_table(rows, printer));
  }
  return {};
}

Result<OutputFormat> ParseOutputFormat(std::string_view name) {
  std::string names;
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (kFormats[i].name == name) return static_cast<OutputFormat>(i);
    names += fmt::format("{}{}", i == 0 ? "" : ", ", kFormats[i].name);
  }
  return Error("unknown output format `{}`; the formats are {}", name, names);
}

Status CheckOutputOptions(const OutputOptions& options, size_t table_count) {
  if (IsUrl(options.output_dir)) return {};
  if (!options.output_dir.empty()) {
    std::error_code error;
    std::filesystem::create_directories(options.output_dir, error);
    return error ? Error("cannot create {}: {}", options.output_dir, error.message()) : Status();
  }
  const bool has_header = options.format == OutputFormat::kCsv ||
                          options.format == OutputFormat::kTsv || IsBinary(options.format);
  if (!has_header || table_count <= 1) return {};
  return Error(
      "one {} file cannot hold {} tables: give --output_dir=DIR for a file each, "
      "or choose one with --table_output=NAME",
      FormatOf(options).name, table_count);
}

std::vector<std::string> OutputPaths(const OutputOptions& options,
                                     std::span<const std::string> tables) {
  if (options.output_dir.empty()) return {};
  if (options.format == OutputFormat::kHtml) return {PathOf(kPageName, options)};
  std::vector<std::string> paths;
  for (const std::string& table : tables) paths.push_back(PathOf(table, options));
  return paths;
}

std::optional<RowFormat> StreamedFormat(const std::string& name, const Columns& columns,
                                        const OutputOptions& options, Arrival arrival) {
  // A table's widths depend on all of its rows, and in JSON so does the type of verbatim text.
  const bool waits = options.format == OutputFormat::kTable
                         ? arrival == Arrival::kPrompt
                         : options.format == OutputFormat::kJson && arrival != Arrival::kFollowed &&
                               HoldsVerbatim(columns.RowType());
  const RowFormatMaker stream = FormatOf(options).stream;
  if (waits || stream == nullptr) return std::nullopt;
  return stream(name, columns, PrinterOf(options, nullptr));
}

Status PrintResults(const Results& results, const OutputOptions& given) {
  OutputOptions options = given;
  options.query = results.lineage.query.text;
  const std::vector<ResultTable>& tables = results.tables;
  SZL_RETURN_IF_ERROR(CheckSort(options, tables));
  if (options.output_dir.empty()) return PrintFile("-", tables, results.threads, options);

  const auto print = [&](std::string_view name, std::span<const ResultTable> contents) {
    return PrintFile(PathOf(name, options), contents, results.threads, options);
  };
  if (options.format == OutputFormat::kHtml) return print(kPageName, tables);
  for (const ResultTable& table : tables) SZL_RETURN_IF_ERROR(print(table.name, {&table, 1}));
  return {};
}

}  // namespace szl
