#include "formats/csv/framer.h"

#include <algorithm>

#include "formats/columns.h"
#include "formats/csv/quotes.h"
#include "formats/field_names.h"
#include "formats/framing/find_bytes.h"
#include "formats/framing/line_ends.h"

namespace szl {
namespace {

constexpr std::string_view kUnclosedQuote = "a quote in this row is never closed";

class CsvFramer final : public Framer {
 public:
  CsvFramer(const InputSource& source, const FormatOptions& options)
      : names_(source.columns),
        header_test_(names_),
        delimiter_(source.delimiter),
        dialect_(source.dialect),
        filter_{options.comment},
        header_changes_(options) {}

  // Wrong only where a cut falls in a row before a quoted line break.
  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    return FirstLineSize(chunk);
  }

  Framed Frame(std::string_view text, uint64_t /*state*/, Sequel sequel,
               Buffer<std::string_view>& records) const override {
    Framed framed;
    uint64_t line_ends = 0;
    CsvQuotes quotes(delimiter_);
    const char quote = dialect_.has_quotes.value_or(true) ? '"' : '\n';
    ForEachFindWindow(text, '\n', quote, [&](size_t base, std::span<const uint16_t> offsets) {
      for (const uint16_t offset : offsets) {
        const size_t at = base + offset;
        const char* const start = text.data() + framed.size;
        if (text[at] == '"') {
          quotes.Pass(start, at - framed.size);
          continue;
        }
        ++line_ends;
        if (at > 0 && text[at - 1] == '\\' && EscapesLineEnd({start, &text[at]})) [[unlikely]]
          continue;
        if (quotes.is_open() && !filter_.IsComment({start, &text[at]})) [[unlikely]] {
          if (delimiter_ != '\t' || line_ends != framed.line_ends + 1) continue;
          const std::optional<bool> is_stray =
              IsQuoteStray({start, &text[at]}, text.substr(at + 1), sequel);
          if (!is_stray.value_or(false)) continue;
        }
        Add(LineBetween(start, &text[at]), framed, records);
        quotes = CsvQuotes(delimiter_);
        framed.size = at + 1;
        framed.line_ends = line_ends;
      }
    });
    if (sequel != Sequel::kEndOfFile || framed.size == text.size()) return framed;
    const std::string_view last = text.substr(framed.size);
    if (quotes.is_open() && !filter_.IsComment(last) &&
        !(line_ends == framed.line_ends && IsQuoteStray(last, {}, sequel) == true)) {
      framed.error = Error("{}", kUnclosedQuote);
      return framed;
    }
    Add(last.ends_with('\r') ? last.substr(0, last.size() - 1) : last, framed, records);
    framed.size = text.size();
    return framed;
  }

  Status Apply(std::string_view directive, InputSource& source) const override {
    return header_changes_.Apply(CsvColumnNames(directive, delimiter_), source);
  }

  std::string_view ExplainLength(std::string_view partial) const override {
    CsvQuotes quotes(delimiter_);
    quotes.FindEnd(partial);
    return quotes.is_open() ? kUnclosedQuote : "";
  }

 private:
  // Most tab-separated files quote nothing. A quote that is open at the end of a line is just text
  // if both that line and the next have all their cells. Nothing if the next is not all there.
  std::optional<bool> IsQuoteStray(std::string_view line, std::string_view after,
                                   Sequel sequel) const {
    const auto is_whole = [&](std::string_view row) {
      return std::ranges::count(row, '\t') + 1 == std::ssize(names_);
    };
    if (delimiter_ != '\t' || names_.size() < 2 || !is_whole(line)) return false;
    const std::optional<size_t> size = FirstLineSize(after);
    if (!size && sequel != Sequel::kEndOfFile) return std::nullopt;
    return after.empty() || is_whole(after.substr(0, size.value_or(after.size())));
  }

  // MySQL writes a line end within a value as a backslash and a real line end.
  bool EscapesLineEnd(std::string_view row) const {
    const size_t backslashes = row.size() - (row.find_last_not_of('\\') + 1);
    return backslashes % 2 == 1 &&
           dialect_.has_escapes.value_or(std::ranges::count(row, '\t') + 1 < std::ssize(names_));
  }

  // With one column, its name could as well be a value, and `""` is how an empty value is told from
  // a blank row.
  [[gnu::always_inline]] void Add(std::string_view row, Framed& framed,
                                  Buffer<std::string_view>& records) const {
    if (IsBlankCsvRow(row, delimiter_) && !(names_.size() == 1 && TrimCsvSpace(row) == R"("")"))
      return;
    if (filter_.IsComment(row)) return;
    const std::string_view unmarked = WithoutLeadingMark(row);
    if ((unmarked.size() != row.size() || header_test_.MayBeHeader(row)) &&
        IsHeader(unmarked, unmarked.size() != row.size())) [[unlikely]] {
      framed.directives.push_back({records.size(), unmarked});
    } else {
      records.Push(row);
    }
  }

  bool IsHeader(std::string_view row, bool starts_file) const {
    if (names_.size() == 1 && !starts_file) return false;
    const std::vector<std::string> cells = CsvColumnNames(row, delimiter_);
    return cells == names_ ? starts_file || !std::ranges::all_of(cells, IsNumberOrDate)
                           : header_test_.IsHeader(cells);
  }

  const std::vector<std::string> names_;
  const HeaderTest header_test_;
  const char delimiter_;
  const Dialect dialect_;
  const LineFilter filter_;
  const HeaderChanges header_changes_;
};

}  // namespace

std::unique_ptr<Framer> NewCsvFramer(const InputSource& source, const FormatOptions& options) {
  return std::make_unique<CsvFramer>(source, options);
}

}  // namespace szl
