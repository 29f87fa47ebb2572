// Decoding, slicing and comparing text.
#include <algorithm>

#include "kernels/bitcode/kernel.h"
#include "runtime/strings.h"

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

SZL_KERNEL(SliceText) {
  const Value& text = args[0];
  if (self.is_string && !text.is_ascii()) return kGiveUp;
  const auto size = static_cast<int64_t>(text.size());
  const int64_t begin = std::clamp<int64_t>(args[1].as_int(), 0, size);
  const size_t length = std::clamp<int64_t>(args[2].as_int(), begin, size) - begin;
  result = Retain({text.word + begin, self.is_string ? length | length << 32 : length, text.owner});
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
