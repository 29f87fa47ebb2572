#include <algorithm>

#include "input/find_bytes.h"
#include "input/framer.h"
#include "input/lines.h"

namespace szl {
namespace {

// Whether a file that is this one line is really several that end with CR. An editor may have added
// an LF to the last, but a proper line with one stray CR is just that.
bool HasOnlyCarriageReturns(std::string_view line) {
  if (!line.ends_with('\n')) return line.find('\r') != std::string_view::npos;
  return std::ranges::count(line.substr(0, line.find_last_not_of("\r\n") + 1), '\r') > 1;
}

class LineFramer final : public Framer {
 public:
  explicit LineFramer(bool starts_mid_file) : in_first_line_(!starts_mid_file) {}

  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    return FirstLineSize(chunk);
  }

  Framed Frame(std::string_view text, Buffer<std::string_view>& records) const override {
    const char* next = text.data();
    ForEachFindWindow(text, '\n', '\n', [&](size_t base, std::span<const uint16_t> offsets) {
      const char* const window = text.data() + base;
      std::string_view* out = records.Spare(offsets.size()).data();
      for (const uint16_t offset : offsets) {
        *out++ = LineBetween(next, window + offset);
        next = window + offset + 1;
      }
      records.Resize(records.size() + offsets.size());
    });
    return {.size = static_cast<size_t>(next - text.data())};
  }

  // A first line with a CR in it is held back until more text shows that it is not the whole file.
  Result<std::optional<size_t>> Complete(Buffer<char>& partial, std::string_view chunk) override {
    const bool was_held_back = View(partial).ends_with('\n');
    const std::optional<size_t> size = was_held_back ? 0 : FirstLineSize(chunk);
    partial.Append(chunk.substr(0, size.value_or(chunk.size())));
    if (!size || (*size == chunk.size() && MayBeMisread(View(partial)))) {
      return std::optional<size_t>();
    }
    in_first_line_ = false;
    return size;
  }

  Status CompleteLast(Buffer<char>& partial) override {
    return MayBeMisread(View(partial)) ? Error("{}", kOnlyCarriageReturns) : Status();
  }

  std::optional<std::string_view> Unwrap(std::string_view completed) const override {
    return WithoutLineEnd(completed);
  }

  std::string_view ExplainLength(std::string_view partial) const override {
    return HasOnlyCarriageReturns(partial) ? kOnlyCarriageReturns : "";
  }

 private:
  bool MayBeMisread(std::string_view line) const {
    return in_first_line_ && HasOnlyCarriageReturns(line);
  }

  bool in_first_line_;
};

}  // namespace

std::unique_ptr<Framer> NewLineFramer(bool starts_mid_file) {
  return std::make_unique<LineFramer>(starts_mid_file);
}

}  // namespace szl
