#include "codec/json/shapes.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "codec/json/unplain_text.h"
#include "simd/bit_string.h"
#include "simd/bytes16.h"

namespace szl {
namespace {

constexpr size_t kMostShapeMemory = size_t{1} << 20;
constexpr size_t kLargestShapedText = size_t{64} << 10;
constexpr uint32_t kTextsPerReview = 2048;
constexpr uint32_t kTextsPerPause = 32 * kTextsPerReview;

// A scalar that starts at some offset. If it is not valid, it ends past the end of any text.
struct ScalarExtent {
  size_t end = SIZE_MAX;
  JsonKind kind = JsonKind::kString;
};

[[gnu::noinline]] ScalarExtent ScanOtherLiteral(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("null")) return {at + 4, JsonKind::kNull};
  if (rest.starts_with("true")) return {at + 4, JsonKind::kBool};
  if (rest.starts_with("false")) return {at + 5, JsonKind::kBool};
  const auto end = std::ranges::find_if_not(
      rest, [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '-' || c == '.'; });
  const JsonNode node = ReadJsonLiteral({rest.begin(), end});
  return node.is_string() ? ScalarExtent() : ScalarExtent{at + node.text.size(), node.kind};
}

[[gnu::always_inline]] inline ScalarExtent ScanLiteral(std::string_view text,
                                                       const uint64_t* digits, size_t at) {
  const char* const start = text.data() + at;
  const size_t sign = start[0] == '-' ? 1 : 0;
  const uint64_t others = ~simd::BitsFrom(digits, at) & ~sign;
  const size_t whole = std::countr_zero(others);
  if (whole >= simd::kBitsAtOnce / 2 || whole == sign ||
      (int{start[sign] == '0'} & int{whole > sign + 1}) != 0)
    return ScanOtherLiteral(text, at);
  ScalarExtent number = {whole, JsonKind::kInteger};
  if (start[whole] == '.') {
    number = {static_cast<size_t>(std::countr_zero(others & (others - 1))), JsonKind::kDecimal};
    if (number.end == whole + 1 || number.end >= simd::kBitsAtOnce)
      return ScanOtherLiteral(text, at);
  }
  if ((start[number.end] | 0x20) == 'e') return ScanOtherLiteral(text, at);
  return {at + number.end, number.kind};
}

}  // namespace

uint64_t NewJsonSerial() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

// Finds the digits and the quotes that are not escaped. Returns false if any string would be
// faulty.
template <class Chunk>
[[gnu::always_inline]] inline bool JsonShapes::MarkBytes(JsonDocument& document) {
  const std::string_view text = document.text_;
  uint64_t* quotes = document.quotes_.get();
  uint64_t* digits = document.digits_.get();
  UnplainText unplain(text);
  for (size_t base = 0; base < text.size(); base += simd::kChunkSize) {
    const Chunk chunk(&text[base]);
    const uint64_t all = simd::FirstBits(text.size() - base);
    uint64_t escaped = unplain.EscapedFirst(base);
    if (((chunk.Equal('\\') | ~chunk.Between(' ', 0x7F)) & all) != 0) {
      if ((chunk.AtMost(' ' - 1) & all) != 0) return false;
      escaped |= unplain.Note(base, chunk.Equal('\\') & all, chunk.NonAscii() & all);
    }
    *quotes++ = chunk.Equal('"') & all & ~escaped;
    *digits++ = chunk.Between('0', '9') & all;
  }
  quotes[0] = digits[0] = 0;
  document.unplain_begin_ = unplain.begin();
  document.unplain_end_ = unplain.end();
  return unplain.empty() || (unplain.bad_escape() == SIZE_MAX && unplain.IsUtf8());
}

// A step may match past the end of the text, but then no other is taken.
[[gnu::always_inline]] inline bool JsonShapes::Match(JsonDocument& document) const {
  const std::string_view text = document.text_;
  const uint64_t* const quotes = document.quotes_.get();
  const uint64_t* const digits = document.digits_.get();
  char* kinds = document.kinds_.get();
  uint32_t* offsets = document.offsets_.get();
  size_t at = 0;
  for (const Step* step = root_; step != nullptr;) {
    const auto same = [&](size_t half) {
      return simd::Bytes16(text.data() + at + half).Equal(simd::Bytes16(&step->text[half])).Bits()
             << half;
    };
    const size_t end = at + step->size;
    if ((~(same(0) | same(16)) & step->text_bits) != 0 || end > text.size()) {
      step = step->alternative;
      continue;
    }
    using Offsets [[gnu::vector_size(sizeof step->offsets)]] = uint32_t;
    Offsets moved;
    std::memcpy(&moved, &step->offsets, sizeof moved);
    moved += static_cast<uint32_t>(at);
    std::memcpy(offsets, &moved, sizeof moved);
    std::memcpy(kinds, &step->kinds, sizeof step->kinds);

    if (step->after == After::kScalar) [[likely]] {
      const ScalarExtent scalar =
          text.data()[end] == '"' ? ScalarExtent{simd::FindBit(quotes, end + 1, text.size()) + 1}
                                  : ScanLiteral(text, digits, end);
      if (scalar.end > text.size()) {
        step = step->alternative;
        continue;
      }
      kinds[step->tokens - 1] = static_cast<char>(scalar.kind);
      at = scalar.end;
    } else if (step->after == After::kMoreText) {
      at = end;
    } else if (end == text.size()) {
      offsets[step->tokens] = end;
      document.shape_ = step->shape;
      document.partners_ = step->shape->partners.data();
      return true;
    } else {
      step = step->alternative;
      continue;
    }
    kinds += step->tokens;
    offsets += step->tokens;
    step = step->next;
  }
  return false;
}

bool JsonShapes::Parse(std::string_view text, JsonDocument& document, Cause& cause,
                       simd::Level level) {
  if (pause_ != 0 || text.size() > kLargestShapedText) [[unlikely]] {
    pause_ -= pause_ != 0 ? 1 : 0;
    return document.Parse(text, cause, level);
  }
  if (++texts_ == kTextsPerReview) Review();
  document.Begin(text);
  const auto match = [&]<class Chunk>()
                         SZL_SIMD_KERNEL { return MarkBytes<Chunk>(document) && Match(document); };
  if (simd::Dispatch(match, level)) return true;
  ++misses_;
  if (!document.Parse(text, cause, level)) return false;
  if (memory_ < kMostShapeMemory) Learn(document);
  return true;
}

// A miss costs about as much as two hits save. The trie is forgotten in case the log has changed.
void JsonShapes::Review() {
  texts_ = 0;
  if (std::exchange(misses_, 0) < kTextsPerReview / 3) return;
  *this = JsonShapes();
  pause_ = kTextsPerPause;
}

void JsonShapes::Learn(const JsonDocument& document) {
  using Token = JsonDocument::Token;
  if (!document.Node(JsonDocument::kRoot).is_container()) return;
  const std::string_view text = document.text_;
  const Token count = document.LastOf(JsonDocument::kRoot) + 1;
  Step** link = &root_;
  Step step;
  size_t start = 0;

  // Ends the step at `end`, after others if it would be too long.
  const auto add_text = [&](size_t end, After after) {
    const size_t size = std::min(end - start, Step::kMaxSize);
    text.copy(step.text.data(), size, std::exchange(start, start + size));
    step.size = size;
    step.text_bits = simd::FirstBits(size);
    step.after = after;
    Step* const added = Extend(link, std::exchange(step, {}));
    link = &added->next;
    return added;
  };
  for (Token token = 0; token < count; ++token) {
    const size_t offset = document.offsets_[token];
    while (offset - start >= Step::kMaxSize || step.tokens == Step::kMaxTokens)
      add_text(offset, After::kMoreText);
    const char kind = document.kinds_[token];
    const bool is_value = std::string_view("{}[]:,").find(kind) == std::string_view::npos &&
                          document.kinds_[token + 1] != ':';
    step.offsets[step.tokens] = offset - start;
    step.kinds[step.tokens++] = kind;
    if (!is_value) continue;
    add_text(offset, After::kScalar);
    start += document.Scalar(token).text.size();
  }
  while (text.size() - start > Step::kMaxSize) add_text(text.size(), After::kMoreText);
  Step* const last = add_text(text.size(), After::kEnd);
  if (last->shape != nullptr) return;

  JsonShape& shape = shapes_.emplace_back();
  shape.serial = NewJsonSerial();
  shape.partners.resize(count);
  for (Token token = 0; token < count; ++token) shape.partners[token] = document.LastOf(token);
  shape.searches.resize(count);
  last->shape = &shape;
  memory_ += count * (sizeof(Token) + sizeof shape.searches[0]);
}

// Finds the step among the alternatives that start at `link`, or adds it to them.
JsonShapes::Step* JsonShapes::Extend(Step** link, const Step& step) {
  for (; *link != nullptr; link = &(*link)->alternative) {
    const Step& known = **link;
    if (known.text == step.text && known.size == step.size && known.tokens == step.tokens &&
        known.after == step.after)
      return *link;
  }
  memory_ += sizeof step;
  return *link = &steps_.emplace_back(step);
}

}  // namespace szl
