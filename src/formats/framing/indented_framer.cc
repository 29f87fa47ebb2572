#include "formats/framing/indented_framer.h"

#include "formats/framing/line_framer.h"

namespace szl {
namespace {

class IndentedFramer final : public LineFramer {
 public:
  explicit IndentedFramer(LineFilter filter) : filter_(std::move(filter)) {}

  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    size_t start = 0;
    do {
      start = chunk.find('\n', start) + 1;
      if (start == 0 || start == chunk.size()) return std::nullopt;
    } while (IsIndented(chunk.substr(start)));
    return start;
  }

  bool EndsRecordsAtPauses() const override { return true; }

  bool Rewrite(std::string_view framed, Buffer<char>& out) const override {
    return AppendWithPlainLineEnds(framed, out);
  }

 private:
  Framed FrameLines(std::string_view text, FollowedBy followed_by,
                    Buffer<std::string_view>& records) const override {
    Framed framed;
    bool is_open = false;  // The last record may go on.
    size_t size_before = 0;
    uint64_t line_ends_before = 0;
    ForEachLine(text, followed_by, [&](std::string_view line, size_t next) {
      if (is_open && IsIndented(line)) [[unlikely]] {
        std::string_view& record = records[records.size() - 1];
        framed.needs_rewriting |= record.data()[record.size()] == '\r';
        if (!IsBlankLine(line)) record = {record.data(), line.data() + line.size()};
      } else {
        line = WithoutLeadingMark(line);
        is_open = !IsBlankLine(line) && !filter_.Skips(line, framed);
        if (is_open) records.Push(line);
        size_before = framed.size;
        line_ends_before = framed.line_ends;
      }
      framed.size = next;
      ++framed.line_ends;
    });
    const std::string_view rest = text.substr(framed.size);
    if (is_open && (rest.empty() ? followed_by == FollowedBy::kUnknown : IsIndented(rest))) {
      records.Resize(records.size() - 1);
      framed.size = size_before;
      framed.line_ends = line_ends_before;
    }
    return framed;
  }

  const LineFilter filter_;
};

}  // namespace

std::unique_ptr<Framer> NewIndentedFramer(LineFilter filter) {
  return std::make_unique<IndentedFramer>(std::move(filter));
}

}  // namespace szl
