// Decoding, searching, slicing and comparing text.
#include <algorithm>

#include "kernels/bitcode/kernel.h"
#include "runtime/strings.h"
#include "simd/chunk.h"

namespace szl::kernels {

SZL_KERNEL(DecodeText) {
  const std::string_view text = args[0].text();
  size_t characters = text.size();
  if (!context.block.IsAscii(text.data())) {
    if (!context.block.IsUtf8(text.data()) || text.size() >= Chunk::kSize ||
        !IsWholeCharacters(text)) {
      return kGiveUp;
    }
    characters = CountShortText(text);
  }
  result = Value::String(text, characters);
  return kDone;
}

SZL_KERNEL(ViewBytes) {
  result = SubBytes(args[0], args[0].text());
  return kDone;
}

// Each continuation byte at or before the place so far moves it on by one.
[[gnu::always_inline]] inline size_t OffsetOfCharacter(size_t index, uint64_t continuations) {
  for (; continuations != 0; continuations &= continuations - 1)
    index += static_cast<size_t>(std::countr_zero(continuations)) <= index ? 1 : 0;
  return index;
}

SZL_KERNEL(SliceText) {
  const Value& text = args[0];
  const auto count = static_cast<int64_t>(self.is_string ? text.characters() : text.size());
  size_t begin = std::clamp<int64_t>(args[1].as_int(), 0, count);
  size_t end = std::clamp<int64_t>(args[2].as_int(), static_cast<int64_t>(begin), count);
  const size_t characters = self.is_string ? end - begin : 0;
  if (self.is_string && !text.is_ascii()) {
    if (text.size() >= Chunk::kSize || !context.block.Holds(text.pointer<char>())) return kGiveUp;
    const uint64_t continuations = FindContinuations(text.text());
    begin = OffsetOfCharacter(begin, continuations);
    end = OffsetOfCharacter(end, continuations);
  }
  result = Retain({text.word + begin, (end - begin) | characters << 32, text.owner});
  return kDone;
}

SZL_KERNEL(FindLiteral) {
  const std::string_view text = args[1].text();
  const size_t size = self.head.size + self.tail.size;
  if (!context.block.Holds(text.data())) return kGiveUp;
  result = Value::Int(-1);
  if (text.size() < size) return kDone;
  const size_t places = text.size() - size + 1;
  const size_t last_base = (places - 1) / Chunk::kSize * Chunk::kSize;
  for (size_t passed = 0; passed <= last_base; passed += Chunk::kSize) {
    const size_t base = self.finds_last ? last_base - passed : passed;
    uint64_t bits = FindByte(self.head.bytes, &text[base]) & simd::FirstBits(places - base);
    if (size > 1) bits &= FindByte(self.last_byte, &text[base + size - 1]);
    while (bits != 0) {
      const int bit = self.finds_last ? std::bit_width(bits) - 1 : std::countr_zero(bits);
      const char* const at = &text[base + bit];
      bits ^= uint64_t{1} << bit;
      if (size > 2 && ((LoadWord(at) & self.head.mask) != self.head.bytes ||
                       (LoadWord(at + 8) & self.tail.mask) != self.tail.bytes))
        continue;
      result.word = base + bit;
      if (!self.is_string || args[1].is_ascii()) return kDone;
      if (base != 0) return kGiveUp;
      result.word = CountShortText({text.data(), at});
      return kDone;
    }
  }
  return kDone;
}

SZL_KERNEL(RequireSize) {
  const std::string_view text = args[self.argument].text();
  if (self.may_be_longer ? text.size() < self.size : text.size() != self.size) return kDone;
  cursor.next = text.data() + (self.from_end ? text.size() - self.size : 0);
  result.word = 1;
  return kNext;
}

SZL_KERNEL(RequireBytes) {
  const char* const at = cursor.next + self.offset;
  const uint64_t found = self.size == 8   ? LoadWord(at)
                         : self.size == 4 ? LoadWord<uint32_t>(at)
                         : self.size == 2 ? LoadWord<uint16_t>(at)
                                          : LoadWord<uint8_t>(at);
  result.word &= found == self.bytes ? 1 : 0;
  return kNext;
}

}  // namespace szl::kernels
