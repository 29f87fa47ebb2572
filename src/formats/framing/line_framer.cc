#include "formats/framing/line_framer.h"

#include <algorithm>

namespace szl {
namespace {

// Whether a file that consists of this one line is really several that end with CR. An editor may
// have added a final LF, but an LF-terminated line with a single stray CR does not count.
bool HasOnlyCarriageReturns(std::string_view line) {
  if (!line.ends_with('\n')) return line.find('\r') != std::string_view::npos;
  return std::ranges::count(line.substr(0, line.find_last_not_of("\r\n") + 1), '\r') > 1;
}

}  // namespace

bool AppendWithPlainLineEnds(std::string_view record, Buffer<char>& out) {
  if (record.find("\r\n") == std::string_view::npos) return false;
  for (size_t at = 0; (at = record.find("\r\n")) != std::string_view::npos;
       record.remove_prefix(at + 1)) {
    out.Append(record.substr(0, at));
  }
  out.Append(record);
  return true;
}

// A first line with a CR in it is held back until more text shows that it is not the whole file.
Framed LineFramer::Frame(std::string_view text, uint64_t state, FollowedBy followed_by,
                         Buffer<std::string_view>& records) const {
  if (state == kInFirstLine && FirstLineSize(text).value_or(text.size()) == text.size() &&
      HasOnlyCarriageReturns(text)) {
    return {.state = state,
            .error = followed_by == FollowedBy::kEndOfFile ? Error("{}", kOnlyCarriageReturns)
                                                           : Status()};
  }
  if (state == kInFirstLine && followed_by == FollowedBy::kEndOfFile) {
    if (Status whole = CheckWholeFile(text); !whole.ok()) return {.state = state, .error = whole};
  }
  Framed framed = FrameLines(text, followed_by, records);
  if (framed.size == 0) framed.state = state;
  return framed;
}

Framed LineFramer::FrameLines(std::string_view text, FollowedBy followed_by,
                              Buffer<std::string_view>& records) const {
  const size_t earlier_records = records.size();
  const char* next = text.data();
  ForEachFindWindow(text, '\n', '\n', [&](size_t base, std::span<const uint16_t> offsets) {
    const char* const window = text.data() + base;
    std::string_view* out = records.Spare(offsets.size()).data();
    const char* start = next;
    for (const uint16_t offset : offsets) {
      *out++ = LineBetween(start, window + offset);
      start = window + offset + 1;
    }
    next = start;
    records.Resize(records.size() + offsets.size());
  });
  Framed framed = {.size = static_cast<size_t>(next - text.data()),
                   .line_ends = records.size() - earlier_records};
  if (followed_by == FollowedBy::kEndOfFile && framed.size < text.size()) {
    records.Push(text.substr(std::exchange(framed.size, text.size())));
  }
  return framed;
}

std::string_view LineFramer::ExplainLength(std::string_view partial) const {
  return HasOnlyCarriageReturns(partial) ? kOnlyCarriageReturns : "";
}

Framed FilteringLineFramer::FrameLines(std::string_view text, FollowedBy followed_by,
                                       Buffer<std::string_view>& records) const {
  Framed framed;
  ForEachLine(text, followed_by, [&](std::string_view line, size_t next) {
    framed.size = next;
    ++framed.line_ends;
    line = WithoutLeadingMark(line);
    if (line.starts_with('#') && IsDirective(line)) {
      framed.directives.push_back({records.size(), line});
    } else if (IsBlankLine(line) ? keeps_blank_lines_ : !filter_.Skips(line, framed)) {
      records.Push(line);
    }
  });
  return framed;
}

}  // namespace szl
