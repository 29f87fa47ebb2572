#include "formats/logs/decoration.h"

#include "runtime/value.h"

namespace szl {
namespace {

constexpr std::string_view kUnbreakableSpace = "\u00A0";

// Such as "ESC[1;31m". It is 0 if the text starts with no such code.
size_t SizeOfColourCode(std::string_view text) {
  if (!text.starts_with("\x1b[")) return 0;
  const size_t end = text.find_first_not_of("0123456789;", 2);
  return end != std::string_view::npos && text[end] == 'm' ? end + 1 : 0;
}

}  // namespace

bool StartsDecorated(std::string_view text) {
  constexpr size_t kLookedAt = 64;
  text = text.substr(0, kLookedAt);
  return text.find('\x1b') != std::string_view::npos ||
         text.find(kUnbreakableSpace) != std::string_view::npos;
}

std::string_view Undecorate(std::string_view text, std::string& plain) {
  plain.clear();
  while (!text.empty()) {
    if (const size_t size = SizeOfColourCode(text)) {
      text.remove_prefix(size);
    } else if (text.starts_with(kUnbreakableSpace)) {
      plain += ' ';
      text.remove_prefix(kUnbreakableSpace.size());
    } else {
      plain += text[0];
      text.remove_prefix(1);
    }
  }
  const size_t size = plain.size();
  return {plain.append(kTextPadding, '\0').data(), size};
}

}  // namespace szl
