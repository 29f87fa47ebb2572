// Cells between tabs, with no quoting, below a header. As databases and our own output write them,
// \t, \n, \r and \\ stand for those characters, in a cell that has no other backslash.
#include <absl/strings/str_split.h>

#include <algorithm>

#include "formats/columns.h"
#include "formats/field_names.h"
#include "formats/framing/line_framer.h"
#include "formats/row_part.h"
#include "formats/scanning.h"

namespace szl {
namespace {

std::vector<std::string> SplitAtTabs(std::string_view line) {
  return absl::StrSplit(std::string(line), '\t');
}

class TsvFramer final : public FilteringLineFramer {
 public:
  TsvFramer(const std::vector<std::string>& names, const FormatOptions& options)
      : header_test_(names), header_changes_(options) {}

  Status Apply(std::string_view directive, InputSource& source) const override {
    return header_changes_.Apply(SplitAtTabs(directive), source);
  }

 private:
  Role RoleOf(std::string_view line) const override {
    return header_test_.MayBeHeader(line) && header_test_.IsHeader(SplitAtTabs(line))
               ? Role::kDirective
               : Role::kRecord;
  }

  HeaderTest header_test_;
  HeaderChanges header_changes_;
};

Status OpenTsv(OpenFile& file, const FormatOptions& options) {
  file.source.delimiter = '\t';
  while (options.has_header && file.source.columns.empty()) {
    SZL_ASSIGN_OR_RETURN(const std::string_view line, file.stream->PeekHeader());
    if (line.empty()) break;
    const std::string_view header = WithoutLineEnd(line);
    if (header.find('\r') != std::string_view::npos) return Error("{}", kOnlyCarriageReturns);
    if (!IsBlankLine(header)) file.source.columns = SplitAtTabs(header);
    file.stream->Skip(line.size());
    ++file.lines_taken;
  }
  if (const std::string_view next = file.stream->peeked(); options.row_types.empty()) {
    WarnIfHeaderIsData(SplitAtTabs(WithoutLineEnd(next.substr(0, FirstLineSize(next).value_or(0)))),
                       file.source);
  }
  if (options.part_length)
    SZL_RETURN_IF_ERROR(KeepRowsOfPart(file, options, [](std::string_view) { return size_t{0}; }));
  return UseLineFramer(file, options, std::make_unique<TsvFramer>(file.source.columns, options));
}

class TsvParser final : public HeaderParser {
 public:
  explicit TsvParser(const ParserOptions& options) : HeaderParser(Fields::kFromHeader, options) {}

  bool Parse(Context& context, std::string_view record, const InputSource* source) override {
    FollowHeader(source);
    std::string_view surplus;
    const size_t cells = ForEachCell(record, '\t', [&](size_t column, std::string_view cell) {
      if (column < pieces_.size()) {
        pieces_[column] = cell.empty() ? std::string_view() : cell;
      } else if (!cell.empty()) {
        surplus = cell;
      }
    });
    if (FindAny(record, 0, '\\') < record.size() && !UndoEscapes(std::min(cells, pieces_.size())))
      NotePlainBackslash(context, source);
    if (cells < pieces_.size()) {
      std::fill(pieces_.begin() + static_cast<ptrdiff_t>(cells), pieces_.end(), std::string_view());
      if (has_header()) NoteShortRow(context, *source);
    }
    return surplus.empty() || !has_header() ||
           context.Undefined("{text} lies beyond the header's {0} columns", surplus,
                             std::ssize(pieces_));
  }

  bool IsPlaceholder(std::string_view text) const override { return text == "-" || text == "\\N"; }

 private:
  // Returns false if some cell has a backslash that is no escape.
  bool UndoEscapes(size_t cells) {
    DropTexts();
    bool are_all_escapes = true;
    for (std::string_view& cell : std::span(pieces_).first(cells)) {
      size_t at = cell.find('\\');
      if (at == std::string_view::npos || IsPlaceholder(cell)) continue;
      while (at < cell.size() - 1 &&
             std::string_view("tnr\\").find(cell[at + 1]) != std::string_view::npos)
        at = cell.find('\\', at + 2);
      if (at == std::string_view::npos) {
        cell = UndoBackslashes(cell, NewText());
      } else {
        are_all_escapes = false;
      }
    }
    return are_all_escapes;
  }

  // A file that has CORP\bob may have CORP\tom too.
  void NotePlainBackslash(Context& context, const InputSource* source) {
    if (source == nullptr || std::exchange(doubted_source_id_, source->id) == source->id) return;
    context.notices.Raise(
        "backslash",
        fmt::format(R"({} has backslashes that are no escapes, but in other cells \t, \n, \r and )"
                    R"(\\ are undone; if all are plain text, read it as csv with --quote=none)",
                    source->name));
  }

  std::optional<uint64_t> doubted_source_id_;
};

bool LooksLikeTsv(std::span<const std::string_view> lines) {
  const auto tabs = [](std::string_view line) { return std::ranges::count(line, '\t'); };
  return tabs(lines[0]) > 0 &&
         10 * std::ranges::count(lines, tabs(lines[0]), tabs) >= 9 * std::ssize(lines);
}

}  // namespace

extern const Format kTsvFormat = {.name = "tsv",
                                  .summary = "Cells between tabs, with a header and no quoting",
                                  .new_parser = NewParser<TsvParser>,
                                  .open = OpenTsv,
                                  .recognize = LooksLikeTsv,
                                  .can_start_at_any_line = false,
                                  .cells = kernels::CellSyntax::kEscaped};

}  // namespace szl
