#include "formats/csv/tsv_dialect.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "codec/placeholders.h"
#include "formats/framing/line_ends.h"

namespace szl {
namespace {

// The evidence for and against one feature of a dialect.
struct Signs {
  bool are_for = false;
  bool are_against = false;
};

class TsvSurvey {
 public:
  explicit TsvSurvey(size_t width) : has_quoted_(width), has_unquoted_(width) {}

  void AddLine(std::string_view line) {
    // A line with a different number of tabs is part of a row, or has a tab within a cell.
    const bool is_whole = std::ranges::count(line, '\t') + 1 == std::ssize(has_quoted_);
    if (!is_whole && (line.ends_with('\\') || line.find("\\\t") != std::string_view::npos))
      escapes_.are_for = true;
    if (!is_whole) return;
    const bool are_quotes_paired = std::ranges::count(line, '"') % 2 == 0;
    size_t column = 0;
    for (CsvCursor cursor(line, '\t'); !cursor.at_end(); ++column)
      AddCell(column, cursor.Next(), are_quotes_paired);
    ++rows_;
  }

  std::optional<bool> HasQuotes() const {
    bool are_for = quotes_.are_for;
    for (size_t i = 0; i < has_quoted_.size(); ++i) are_for |= has_quoted_[i] && !has_unquoted_[i];
    return are_for == quotes_.are_against ? std::nullopt : std::optional(are_for);
  }

  std::optional<bool> HasEscapes() const {
    if (escapes_.are_against) return false;
    return escapes_.are_for ? std::optional(true) : std::nullopt;
  }

 private:
  void AddCell(size_t column, const CsvCell& cell, bool are_quotes_paired) {
    if (cell.is_quoted) {
      quotes_.are_for |= rows_ == 0 || NeedsItsQuotes(cell);
      has_quoted_[column] = true;
      return;
    }
    if (rows_ > 0 && !cell.raw.empty()) has_unquoted_[column] = true;
    // A lone quote may belong to a cell of several lines.
    if (are_quotes_paired && cell.raw.find('"') != std::string_view::npos)
      quotes_.are_against = true;
    const Backslashes backslashes = ClassifyBackslashes(cell.raw);
    if (cell.raw == kDatabaseNull || backslashes == Backslashes::kSureEscapes) {
      escapes_.are_for = true;
    } else if (backslashes == Backslashes::kText) {
      escapes_.are_against = true;
    }
  }

  Signs quotes_;
  Signs escapes_;
  std::vector<bool> has_quoted_;  // For each column.
  std::vector<bool> has_unquoted_;
  size_t rows_ = 0;
};

constexpr std::string_view kTsvEscapeLetters = "tnrbfv0\\'\t\n";
constexpr std::string_view kTsvEscapedBytes = {"\t\n\r\b\f\v\0\\'\t\n", kTsvEscapeLetters.size()};

}  // namespace

Backslashes ClassifyBackslashes(std::string_view cell) {
  Backslashes found = Backslashes::kNone;
  for (size_t at = cell.find('\\'); at != std::string_view::npos; at = cell.find('\\', at + 2)) {
    const size_t which =
        at + 1 < cell.size() ? kTsvEscapeLetters.find(cell[at + 1]) : std::string_view::npos;
    if (which == std::string_view::npos) return Backslashes::kText;
    found = std::max(found, which < kTsvEscapeLetters.find('b')    ? Backslashes::kUsualEscapes
                            : which < kTsvEscapeLetters.find('\\') ? Backslashes::kRareEscapes
                                                                   : Backslashes::kSureEscapes);
  }
  return found;
}

std::string_view UndoTsvEscapes(std::string_view cell, std::string& out) {
  for (size_t at = 0; at < cell.size(); ++at)
    out += cell[at] == '\\' ? kTsvEscapedBytes[kTsvEscapeLetters.find(cell[++at])] : cell[at];
  return out;
}

void InferTsvDialect(std::string_view text, const FormatOptions& options, Dialect& dialect) {
  constexpr size_t kMostLookedAt = size_t{64} << 10;
  text = text.substr(0, kMostLookedAt);
  std::optional<TsvSurvey> survey;
  if (text.find_first_of("\"\\") == std::string_view::npos) text = {};
  while (const std::optional<size_t> size = FirstLineSize(text)) {
    const std::string_view line = WithoutLineEnd(text.substr(0, *size));
    if (!survey) survey.emplace(std::ranges::count(line, '\t') + 1);
    survey->AddLine(line);
    text.remove_prefix(*size);
  }
  if (options.escape) dialect.has_escapes = options.escape == '\\';
  if (options.quote == '\0' || options.escape == '\\') dialect.has_quotes = false;
  if (survey && !dialect.has_quotes) dialect.has_quotes = survey->HasQuotes();
  if (dialect.has_quotes == true) dialect.has_escapes = false;
  if (survey && !dialect.has_escapes) dialect.has_escapes = survey->HasEscapes();
  if (!dialect.has_quotes && (dialect.has_escapes == true || !options.is_inferred))
    dialect.has_quotes = false;
  dialect.presumes_escapes = !options.is_inferred;
}

}  // namespace szl
