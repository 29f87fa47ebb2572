// Zeek's tab-separated logs. `#fields` and `#types` lines describe the rows below them.
#include <absl/strings/str_split.h>

#include <algorithm>

#include "codec/csv_cells.h"
#include "codec/time/unix_time.h"
#include "formats/columns.h"
#include "formats/logs/directives.h"
#include "formats/scanning.h"

namespace szl {
namespace {

class ZeekFramer final : public DirectiveFramer {
 public:
  using DirectiveFramer::DirectiveFramer;

  Status Apply(std::string_view directive, InputSource& source) const override {
    if (constexpr std::string_view kSeparator = "#separator "; directive.starts_with(kSeparator)) {
      std::string buffer;
      const std::string_view separator =
          UndoBackslashes(TrimCsvSpace(directive.substr(kSeparator.size())), buffer);
      if (separator.size() != 1) return Error("the #separator is not one character");
      source.delimiter = separator[0];
      return {};
    }
    directive = directive.substr(0, directive.find_last_not_of(' ') + 1);
    std::vector<std::string> cells = absl::StrSplit(std::string(directive), source.delimiter);
    const std::string name = std::move(cells[0]);
    cells.erase(cells.begin());
    if (name == "#fields") {
      source.columns = std::move(cells);
    } else if (name == "#types") {
      source.column_types = std::move(cells);
    } else if (cells.size() == 1 && (name.ends_with("_field") || name == "#set_separator")) {
      source.directives[name] = cells[0];
    }
    return {};
  }
};

// The T of "set[T]" or "vector[T]". Nothing for any other type.
std::optional<std::string_view> ZeekElementType(std::string_view type) {
  const size_t open = type.find('[');
  if (open == std::string_view::npos || !type.ends_with(']')) return std::nullopt;
  return type.substr(open + 1, type.size() - open - 2);
}

class ZeekParser final : public HeaderParser {
 public:
  explicit ZeekParser(const ParserOptions& options)
      : HeaderParser(Fields::kFromDirective, options) {}

  bool Parse(Context& context, std::string_view record, const InputSource* source) override {
    if (FollowHeader(source) && has_header()) {
      delimiter_ = source->delimiter;
      types_ = source->column_types;
      set_separator_ = DirectiveOr(*source, "#set_separator", ",");
      empty_ = DirectiveOr(*source, "#empty_field", "(empty)");
      unset_ = DirectiveOr(*source, "#unset_field", "-");
    }
    if (!has_header())
      return context.Undefined("no #fields line has named the columns; give --format=zeek");
    DropTexts();
    const bool has_escapes = FindAny(record, 0, '\\') < record.size();
    const size_t cells = ForEachCell(record, delimiter_, [&](size_t column, std::string_view cell) {
      // A list's escapes are undone after it is split, since they may hide separators.
      if (column < pieces_.size()) pieces_[column] = ValueOf(cell, has_escapes && !IsList(column));
    });
    if (cells < pieces_.size())
      return Misfit(context, "zeek", names()[cells], record, record.data() + record.size());
    return cells == pieces_.size() ||
           context.Undefined("the line has {0} cells, but #fields names {1}",
                             static_cast<int64_t>(cells), std::ssize(pieces_));
  }

  std::optional<uint64_t> ReadTime(const Context& /*context*/, size_t piece,
                                   TimeZone& zone) override {
    const std::optional<uint64_t> time = ParseUnixTime(pieces_[piece], UnixUnit::kSecond);
    return time ? time : ParseTime(pieces_[piece], zone);
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    if (piece >= types_.size()) return std::nullopt;
    const std::string_view type = ZeekElementType(types_[piece]).value_or(types_[piece]);
    if (type == "count" || type == "int" || type == "port") return Kind::kInt;
    if (type == "double" || type == "interval") return Kind::kFloat;
    return type == "time" ? Kind::kTime : type == "bool" ? Kind::kBool : Kind::kString;
  }

  bool IsList(size_t piece) const override {
    return piece < types_.size() && ZeekElementType(types_[piece]);
  }

  void SplitList(size_t piece, std::vector<std::string_view>& items) override {
    const std::string_view list = pieces_[piece];
    if (list.empty()) return;
    for (const absl::string_view item :
         absl::StrSplit(absl::string_view(list.data(), list.size()), set_separator_))
      items.push_back(ValueOf({item.data(), item.size()}, /*undoes_escapes=*/true));
  }

  RowRules Rules() const override {
    return {
        .syntax = {.delimiter = delimiter_, .quotes = CellSyntax::Quotes::kText, .escape = '\\'},
        .fewest_cells = pieces_.size(),
        .special_cells = {unset_, empty_}};
  }

  bool TakeCell(Context& /*context*/, size_t column, std::string_view cell) override {
    pieces_[column] = ValueOf(cell, /*undoes_escapes=*/true);
    return true;
  }

 private:
  [[gnu::always_inline]] std::string_view ValueOf(std::string_view text, bool undoes_escapes) {
    const auto is = [&](const std::string& mark) {
      return text.size() == mark.size() && (text.empty() || text[0] == mark[0]) && text == mark;
    };
    if (is(unset_)) return {};
    if (is(empty_)) return text.substr(0, 0);
    const bool is_escaped = undoes_escapes && text.find('\\') != std::string_view::npos;
    return is_escaped ? UndoBackslashes(text, NewText()) : text;
  }

  char delimiter_ = '\t';
  std::vector<std::string> types_;
  std::string set_separator_;
  std::string empty_;
  std::string unset_;
};

Status OpenZeek(OpenFile& file, const FormatOptions& options) {
  file.source.delimiter = '\t';
  return OpenWithDirectives<ZeekFramer>(file, options);
}

}  // namespace

extern const Format kZeekFormat = {.name = "zeek",
                                   .summary = "Zeek's logs, with a #fields line",
                                   .new_parser = NewParser<ZeekParser>,
                                   .open = OpenZeek,
                                   .recognize =
                                       [](std::span<const std::string_view> lines) {
                                         return lines[0].starts_with("#separator ") ||
                                                lines[0].starts_with("#fields\t");
                                       },
                                   .can_start_at_any_line = false};

}  // namespace szl
