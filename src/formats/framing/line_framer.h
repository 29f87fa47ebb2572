#pragma once

#include "formats/framing/find_bytes.h"
#include "formats/framing/framer.h"
#include "formats/framing/line_ends.h"
#include "formats/framing/line_filter.h"

namespace szl {

// Calls `visit(line, next)` for each whole line, where `next` is the offset of the one after. The
// line has no line end.
template <class Visit>
[[gnu::always_inline]] inline void ForEachLine(std::string_view text, FollowedBy followed_by,
                                               Visit visit) {
  size_t start = 0;
  ForEachFindWindow(text, '\n', '\n', [&](size_t base, std::span<const uint16_t> offsets) {
    for (const uint16_t offset : offsets) {
      visit(LineBetween(&text[start], &text[base + offset]), base + offset + 1);
      start = base + offset + 1;
    }
  });
  if (followed_by == FollowedBy::kEndOfFile && start < text.size())
    visit(text.substr(start), text.size());
}

// For Framer::Rewrite: line ends within a record are LF, however the file was saved.
bool AppendWithPlainLineEnds(std::string_view record, Buffer<char>& out);

// Each line is a record.
class LineFramer : public Framer {
 public:
  // The state at the start of a file, until it is clear that its lines do not end with CR alone.
  static constexpr uint64_t kInFirstLine = 1;

  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    return FirstLineSize(chunk);
  }
  Framed Frame(std::string_view text, uint64_t state, FollowedBy followed_by,
               Buffer<std::string_view>& records) const final;
  std::string_view ExplainLength(std::string_view partial) const override;

 protected:
  virtual Framed FrameLines(std::string_view text, FollowedBy followed_by,
                            Buffer<std::string_view>& records) const;

  // Called with a file's whole text, if no record was framed before its end.
  virtual Status CheckWholeFile(std::string_view /*text*/) const { return {}; }
};

// For a format in which some lines are not records.
class FilteringLineFramer : public LineFramer {
 public:
  explicit FilteringLineFramer(LineFilter filter, bool keeps_blank_lines = false)
      : filter_(std::move(filter)), keeps_blank_lines_(keeps_blank_lines) {}

 private:
  // For a line that starts with `#`.
  virtual bool IsDirective(std::string_view /*line*/) const { return false; }

  Framed FrameLines(std::string_view text, FollowedBy followed_by,
                    Buffer<std::string_view>& records) const final;

  const LineFilter filter_;
  const bool keeps_blank_lines_;
};

}  // namespace szl
