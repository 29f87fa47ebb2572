#include "input/find_bytes.h"
#include "input/framer.h"
#include "input/lines.h"

namespace szl {
namespace {

class LineFramer final : public Framer {
 public:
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

  Result<std::optional<size_t>> Complete(Buffer<char>& partial, std::string_view chunk) override {
    const std::optional<size_t> size = FirstLineSize(chunk);
    partial.Append(chunk.substr(0, size.value_or(chunk.size())));
    return size;
  }

  Status CompleteLast(Buffer<char>& partial, bool is_only_record) override {
    const bool misread = is_only_record && HasOnlyCarriageReturns(View(partial));
    return misread ? Error("{}", kOnlyCarriageReturns) : Status();
  }

  std::optional<std::string_view> Unwrap(std::string_view completed) const override {
    return WithoutLineEnd(completed);
  }

  std::string_view ExplainLength(std::string_view partial) const override {
    return HasOnlyCarriageReturns(partial) ? kOnlyCarriageReturns : "";
  }
};

}  // namespace

std::unique_ptr<Framer> NewLineFramer() { return std::make_unique<LineFramer>(); }

}  // namespace szl
