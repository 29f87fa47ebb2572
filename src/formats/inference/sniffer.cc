#include "formats/inference/sniffer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <filesystem>

#include "codec/placeholders.h"
#include "formats/framing/line_framer.h"
#include "runtime/number.h"

namespace szl {
namespace {

constexpr size_t kSniffedLines = 100;

// The whole lines of a sample, but for blank ones and comments. They are padded.
class SampleLines {
 public:
  SampleLines(std::string_view text, const FormatOptions& options) : padded_(text) {
    padded_.append(kTextPadding, '\0');
    const LineFilter filter = {options.comment};
    const bool is_whole = text.size() < kSniffedBytes || text.find('\n') == std::string_view::npos;
    ForEachLine({padded_.data(), text.size()},
                is_whole ? FollowedBy::kEndOfFile : FollowedBy::kUnknown,
                [&](std::string_view line, size_t /*next*/) {
                  if (!IsBlankLine(line) && !filter.IsComment(line)) lines_.push_back(line);
                });
  }

  std::span<const std::string_view> first() const {
    return std::span(lines_).first(std::min(lines_.size(), kSniffedLines));
  }
  // Empty if first() has all the lines.
  std::span<const std::string_view> last() const {
    return std::span(lines_).last(lines_.size() > kSniffedLines ? kSniffedLines : 0);
  }

 private:
  std::string padded_;
  std::vector<std::string_view> lines_;
};

bool FitsLines(const Format& format, std::span<const std::string_view> lines) {
  if (lines.empty()) return false;
  if (format.recognize != nullptr) return format.recognize(lines);
  if (format.open == nullptr || format.new_parser == nullptr) return false;
  if (format.begins != nullptr && !IsTrueOfMostEntries(lines, format.begins)) return false;
  const std::unique_ptr<RecordParser> parser = *format.new_parser({});
  Context context;
  return IsTrueOfMostEntries(
      lines, [&](std::string_view line) { return parser->Parse(context, line, nullptr); });
}

// A guess of CSV or TSV yields to an option that suits only logs. A log format that is recognised
// by its own syntax does not, so an unsuitable option is then an error.
Result<const Format*> FormatOfLines(std::span<const std::string_view> lines,
                                    const FormatOptions& options, bool is_start) {
  for (const Format* format : AllFormats()) {
    if ((!is_start && format->begins == nullptr && !format->finds_own_starts) ||
        !FitsLines(*format, lines))
      continue;
    const Status suits = CheckFormatOptions(*format, options);
    if (suits.ok()) return format;
    if (format->begins != nullptr)
      return Error("{}, which the file has; if it has another, give --format", suits.message());
  }
  return nullptr;
}

enum class CellShape : uint8_t { kWords, kNumber, kOther };

CellShape ShapeOf(std::string_view cell) {
  if (ParseNumber(cell)) return CellShape::kNumber;
  const bool starts_word = !cell.empty() && (absl::ascii_isalpha(cell[0]) || (cell[0] & 0x80) != 0);
  return starts_word ? CellShape::kWords : CellShape::kOther;
}

}  // namespace

const Format* FormatOfOptions(const FormatOptions& options, const LibraryOptions& library) {
  if (!options.json_root.empty()) return &kJsonFormat;
  if (options.delimiter) return FindFormat("csv");
  return library.log_format.empty() ? nullptr : FindFormat("combined");
}

const Format* FormatOfSignature(std::string_view start) {
  const auto found = std::ranges::find_if(AllFormats(), [&](const Format* format) {
    return format->has_signature != nullptr && format->has_signature(start);
  });
  return found == AllFormats().end() ? nullptr : *found;
}

Result<const Format*> FormatOfText(std::string_view path, std::string_view text,
                                   const FormatOptions& options) {
  const SampleLines lines(text, options);
  if (lines.first().empty()) return nullptr;
  SZL_ASSIGN_OR_RETURN(const Format* format,
                       FormatOfLines(lines.first(), options, /*is_start=*/true));
  // With --record_start, most lines may be those of stack traces.
  if (format == nullptr) {
    SZL_ASSIGN_OR_RETURN(
        format, FormatOfLines(options.record_start.empty() ? lines.last() : lines.first().first(1),
                              options, /*is_start=*/false));
  }
  if (format == nullptr) format = TableFormatOfName(path);
  return format != nullptr && CheckFormatOptions(*format, options).ok() ? format : &kLinesFormat;
}

bool SuitsFormat(std::string_view text, const Format& format, const FormatOptions& options) {
  const SampleLines lines(text, options);
  return lines.first().empty() || IsTrueOfMostEntries(lines.first(), format.begins) ||
         IsTrueOfMostEntries(lines.last(), format.begins) || FitsLines(format, lines.first());
}

const Format* TableFormatOfName(std::string_view path) {
  std::filesystem::path name = absl::AsciiStrToLower(std::string(path));
  for (const std::string_view suffix : {".bz2", ".gz", ".lz4", ".snappy", ".xz", ".zip", ".zst"}) {
    if (name.extension() == suffix) name.replace_extension();
  }
  const std::string extension = name.extension();
  return extension == ".csv" || extension == ".tsv" ? FindFormat(extension.substr(1)) : nullptr;
}

bool IsMoreParticular(const Format& format, const Format& other) {
  if (format.is_text != other.is_text) return other.is_text;
  return std::ranges::find(AllFormats(), &format) < std::ranges::find(AllFormats(), &other);
}

bool IsHeaderEvident(const Schema& schema) {
  const auto is_value = [](std::string_view text) {
    const size_t first = text.find_first_not_of("+-.$ ");
    const std::string word = absl::AsciiStrToLower(std::string(text));
    return (first != std::string_view::npos && absl::ascii_isdigit(text[first])) ||
           word == "true" || word == "false";
  };
  return std::ranges::any_of(schema.fields, [&](const SchemaField& field) {
    return is_value(field.example) && !is_value(field.name);
  });
}

bool CouldBePivotHeader(std::span<const std::string> cells, const Schema& below) {
  for (size_t i = 0; i < std::min(cells.size(), below.fields.size()); ++i) {
    const std::string& example = below.fields[i].example;
    if (!example.empty() && !IsPlaceholder(cells[i]) && ShapeOf(cells[i]) != ShapeOf(example))
      return true;
  }
  const auto is_name = [](const std::string& cell) {
    return std::ranges::none_of(cell, absl::ascii_isdigit);
  };
  const auto numbers = std::ranges::find_if_not(cells, is_name);
  std::vector<uint64_t> values;
  for (const std::string& cell : std::span(numbers, cells.end())) {
    if (!absl::SimpleAtoi(cell, &values.emplace_back())) return false;
  }
  return numbers != cells.begin() && values.size() >= 2 &&
         std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

}  // namespace szl
