#include "runtime/utf8.h"

#include <utf8proc.h>

#include <array>

#include "simd/dispatch.h"

namespace szl {

size_t CountCharacters(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  size_t continuations = 0;
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, &text[at], sizeof word);
    // A 1 in each byte of the form 10xxxxxx; the product adds them up in its top byte.
    continuations += (((word >> 7) & ~(word >> 6) & kOnes) * kOnes) >> 56;
  }
  for (; at < text.size(); ++at) continuations += IsContinuationByte(text[at]) ? 1 : 0;
  return text.size() - continuations;
}

size_t CountPaddedCharacters(std::string_view text) {
  return simd::Dispatch([&]<class Chunk>() SZL_SIMD_KERNEL {
    size_t count = text.size();
    for (size_t at = 0; at < text.size(); at += simd::kChunkSize) {
      const uint64_t continuations = Chunk(&text[at]).Between(0x80, 0xBF);
      count -= std::popcount(continuations & simd::FirstBits(text.size() - at));
    }
    return count;
  });
}

char32_t DecodeCharacter(const char* text) {
  utf8proc_int32_t code = 0;
  utf8proc_iterate(reinterpret_cast<const uint8_t*>(text),
                   static_cast<utf8proc_ssize_t>(SequenceLength(*text)), &code);
  return code;
}

size_t EncodeCharacter(char32_t code, char* out) {
  return utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), reinterpret_cast<uint8_t*>(out));
}

void AppendCharacter(char32_t code, std::string& out) {
  std::array<char, 4> bytes;
  out.append(bytes.data(), EncodeCharacter(code, bytes.data()));
}

size_t ValidSequenceLength(std::string_view bytes) {
  utf8proc_int32_t code = 0;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(bytes.data()), std::ssize(bytes), &code);
  return length < 0 ? 0 : length;
}

bool IsValidUtf8(std::string_view bytes) {
  while (const size_t size = bytes.empty() ? 0 : ValidSequenceLength(bytes))
    bytes.remove_prefix(size);
  return bytes.empty();
}

}  // namespace szl
