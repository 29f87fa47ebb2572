// The steps that the parsers of logs share. All text here is padded.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <string_view>

#include "runtime/context.h"
#include "simd/chunk.h"

namespace szl {

// The offset of the first of `bytes` from `at` on, or else the size of the text.
template <class Chunk = simd::BaselineChunk>
[[gnu::always_inline]] inline size_t FindAny(std::string_view text, size_t at, auto... bytes) {
  for (; at < text.size(); at += simd::kChunkSize) {
    const uint64_t found = Chunk(&text[at]).Equal(bytes...);
    if (found != 0) [[likely]] {
      return std::min(at + std::countr_zero(found), text.size());
    }
  }
  return text.size();
}

// The same, for bytes that are likely to be near.
[[gnu::always_inline]] inline size_t FindNear(std::string_view text, size_t at, auto... bytes) {
  const simd::Bytes16 near(text.data() + at);
  const uint32_t found = (near.Equal(bytes) | ...).Bits();
  return found != 0 ? std::min(at + std::countr_zero(found), text.size())
                    : FindAny(text, at + simd::Bytes16::kSize, bytes...);
}

// The same for the first quote that no backslash escapes.
template <class Chunk = simd::BaselineChunk>
[[gnu::always_inline]] inline size_t FindClosingQuote(std::string_view text, size_t at,
                                                      bool& has_escapes) {
  while ((at = FindAny<Chunk>(text, at, '"', '\\')) < text.size() && text[at] == '\\')
      [[unlikely]] {
    has_escapes = true;
    at += 2;
  }
  return at;
}

// FindAny for successive searches in one line. Separate calls form a dependency chain, since each
// starts where the last ended. Loading the line's first two chunks once lets their comparisons run
// in parallel.
template <class Chunk>
class LineScanner {
 public:
  [[gnu::always_inline]] explicit LineScanner(std::string_view line)
      : line_(line),
        first_(line.data()),
        second_(line.data() + std::min(line.size(), simd::kChunkSize)) {}

  std::string_view line() const { return line_; }

  [[gnu::always_inline]] size_t Find(size_t at, auto... bytes) const {
    constexpr size_t kSize = simd::kChunkSize;
    if (at < kSize) [[likely]] {
      const uint64_t in_first = first_.Equal(bytes...) >> at;
      const uint64_t in_second = second_.Equal(bytes...) << (kSize - 1 - at) << 1;
      if (const uint64_t found = in_first | in_second) [[likely]]
        return std::min(at + std::countr_zero(found), line_.size());
      at += kSize;
    } else if (at < 2 * kSize) {
      if (const uint64_t found = second_.Equal(bytes...) >> at % kSize) [[likely]]
        return std::min(at + std::countr_zero(found), line_.size());
    }
    return FindAny<Chunk>(line_, at, bytes...);
  }

  // As FindClosingQuote.
  [[gnu::always_inline]] size_t FindQuote(size_t at, bool& has_escapes) const {
    at = Find(at, '"', '\\');
    if (at == line_.size() || line_[at] == '"') [[likely]]
      return at;
    return FindClosingQuote<Chunk>(line_, at, has_escapes);
  }

 private:
  std::string_view line_;
  Chunk first_;
  Chunk second_;
};

// Takes the text up to the next space, and that space.
inline std::string_view TakeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, FindAny(text, 0, ' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

inline std::string_view UnlessDash(std::string_view text) {
  return text.size() == 1 && text[0] == '-' ? std::string_view() : text;
}

// Undoes the escapes of C and Go, but for the octal ones, into `out`, and returns that. Servers
// also escape bytes that are not text, so if the result would not be valid UTF-8, `text` is
// returned as it is.
std::string_view UndoBackslashes(std::string_view text, std::string& out);

// Sets the cause, and returns false. `place` is in `record`, where `field` should be.
bool Misfit(Context& context, std::string_view format, std::string_view field,
            std::string_view record, const char* place);

// Indexed by syslog's severity number.
inline constexpr std::array<std::string_view, 8> kSyslogSeverities = {
    "emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"};

// The parts of an HTTP request line. All are absent if it is not one.
struct RequestLine {
  explicit RequestLine(std::string_view request);

  std::string_view method;
  std::string_view target;
  std::string_view protocol;
};

}  // namespace szl
