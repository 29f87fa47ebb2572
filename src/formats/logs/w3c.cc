// The W3C extended log format, as IIS and CloudFront write it. A `#Fields:` line names the columns
// of the rows below it. Cells are separated by tabs or else by spaces, and may then be quoted.
#include <absl/strings/str_split.h>

#include <algorithm>

#include "codec/time/calendar.h"
#include "formats/columns.h"
#include "formats/logs/directives.h"
#include "formats/scanning.h"

namespace szl {
namespace {

constexpr std::string_view kFieldsDirective = "#Fields:";

class W3cFramer final : public DirectiveFramer {
 public:
  using DirectiveFramer::DirectiveFramer;

  Status Apply(std::string_view directive, InputSource& source) const override {
    const std::string_view name = directive.substr(0, directive.find(':') + 1);
    const std::string value(TrimCsvSpace(directive.substr(name.size())));
    if (name == kFieldsDirective)
      source.columns = absl::StrSplit(value, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    if (name == "#Date:" || name == "#Time Format:") source.directives[std::string(name)] = value;
    return {};
  }
};

class W3cParser final : public HeaderParser {
 public:
  explicit W3cParser(const ParserOptions& options)
      : HeaderParser(Fields::kFromDirective, options) {}

  bool Parse(Context& context, std::string_view record, const InputSource* source) override {
    if (FollowHeader(source) && has_header()) {
      date_ = std::ranges::find(names(), "date") - names().begin();
      is_local_ = DirectiveOr(*source, "#Time Format:", "") == "Local";
      started_ = ParseTime(DirectiveOr(*source, "#Date:", ""), utc_);
    }
    if (!has_header())
      return context.Undefined("no #Fields line has named the columns; give --format=w3c");
    DropTexts();
    record = record.substr(0, record.find_last_not_of(' ') + 1);
    const auto keep = [&](size_t column, std::string_view cell) {
      if (column < pieces_.size()) pieces_[column] = UnlessDash(cell);
    };
    const size_t mark = FindAny(record, 0, '\t', '"');
    separator_ = mark < record.size() && record[mark] == '\t' ? '\t' : ' ';
    const bool has_quote = mark < record.size() && separator_ == ' ';
    size_t cells = has_quote ? ForEachQuotedCell(record, keep) : 0;
    // IIS quotes nothing, so a request may well start a cell with a quote.
    if (!has_quote ||
        (cells < pieces_.size() && std::ranges::count(record, ' ') + 1 == std::ssize(pieces_)))
      cells = ForEachCell(record, separator_, keep);
    if (cells < pieces_.size())
      return Misfit(context, "w3c", names()[cells], record, record.data() + record.size());
    return cells == pieces_.size() ||
           context.Undefined("the line has {0} cells, but #Fields names {1}",
                             static_cast<int64_t>(cells), std::ssize(pieces_));
  }

  // Times are in UTC unless a directive says otherwise, and `time` is only that of the day.
  std::optional<uint64_t> ReadTime(const Context& /*context*/, size_t piece,
                                   TimeZone& local) override {
    TimeZone& zone = is_local_ ? local : utc_;
    if (KindOf(piece) != Kind::kTime) return ParseTime(pieces_[piece], zone);
    if (date_ == pieces_.size()) return TimeAfterStart(pieces_[piece], zone);
    stamp_.assign(pieces_[date_]).append("T").append(pieces_[piece]);
    return ParseRfc3339(stamp_, zone);
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    if (names()[piece] == "date") return Kind::kString;
    const bool has_day = date_ < pieces_.size() || started_;
    return names()[piece] == "time" && has_day ? std::optional(Kind::kTime) : std::nullopt;
  }

  // A row that could have the other separator is not regular.
  RowRules Rules() const override {
    return {.syntax = {.delimiter = separator_, .foreign = separator_ == ' ' ? '\t' : '"'},
            .fewest_cells = pieces_.size(),
            .special_cells = {"-"},
            .trims_rows = true,
            .date_column = date_ < pieces_.size() ? std::optional(date_) : std::nullopt};
  }

  bool TakeCell(Context& /*context*/, size_t column, std::string_view cell) override {
    pieces_[column] =
        UnlessDash(cell.starts_with('"') ? Unquoted(CsvCursor(cell, ' ').Next()) : cell);
    return true;
  }

 private:
  // A time of day that is well before that of the #Date line is past the next midnight.
  std::optional<uint64_t> TimeAfterStart(std::string_view clock, TimeZone& zone) {
    const std::optional<uint64_t> of_day =
        ParseRfc3339(stamp_.assign("1970-01-01T").append(clock), utc_);
    if (!of_day || !started_) return std::nullopt;
    const int64_t started = static_cast<int64_t>(*started_) / kMicrosPerSecond;
    const int64_t micros = static_cast<int64_t>(*of_day) % kMicrosPerSecond;
    int64_t seconds =
        started - started % kSecondsPerDay + static_cast<int64_t>(*of_day) / kMicrosPerSecond;
    if (seconds < started - kSecondsPerHour) seconds += kSecondsPerDay;
    return TimeFromSeconds(zone.FromWritten(seconds), micros);
  }

  // Gives 0 if some quote does not enclose a cell.
  size_t ForEachQuotedCell(std::string_view row, auto keep) {
    size_t count = 0;
    for (CsvCursor cursor(row, ' '); !cursor.at_end();) {
      const CsvCell cell = cursor.Next();
      if (cell.is_malformed) return 0;
      keep(count++, Unquoted(cell));
    }
    return count;
  }

  char separator_ = ' ';  // Of the latest row.
  size_t date_ = 0;       // Its column, or else the number of columns.
  bool is_local_ = false;
  std::optional<uint64_t> started_;  // The #Date, as if it were in UTC.
  std::string stamp_;
  TimeZone utc_ = TimeZone::Utc();
};

}  // namespace

extern const Format kW3cFormat = {
    .name = "w3c",
    .summary = "IIS and CloudFront logs, with a #Fields line",
    .new_parser = NewParser<W3cParser>,
    .open = OpenWithDirectives<W3cFramer>,
    .recognize =
        [](std::span<const std::string_view> lines) {
          return lines[0].starts_with('#') && std::ranges::any_of(lines, [](std::string_view line) {
                   return line.starts_with(kFieldsDirective);
                 });
        },
    .can_start_at_any_line = false};

}  // namespace szl
