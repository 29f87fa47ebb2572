// How the characters of a message divide into words. Masks and tokens must agree on this.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace szl::patterns {

// What stands for a value, in a mask and in a template.
inline constexpr std::string_view kWildcard = "<*>";

enum CharacterClass : uint8_t {
  kLetter = 1,
  kDigit = 2,
  kSlash = 4,
  kAtSign = 8,
  kConnector = 16,  // Other marks inside names and numbers.
  kSpace = 32,
  kJoiner = 64,  // With only these between them, values are one list, date or address.
  kPathEnd = 128,

  kInWord = kLetter | kDigit | kSlash | kAtSign | kConnector,
};

inline constexpr std::array<uint8_t, 256> kCharacterClasses = [] {
  std::array<uint8_t, 256> classes{};
  const auto add = [&](std::string_view members, uint8_t bits) {
    for (const char member : members) classes[static_cast<uint8_t>(member)] |= bits;
  };
  add("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", kLetter);
  add("0123456789", kDigit);
  add("/\\", kSlash);
  add("@", kAtSign);
  add("_-.+%#$~", kConnector);
  add(" \t\n\r\f\v", kSpace | kJoiner | kPathEnd);
  add(",:;|-/", kJoiner);
  add(",'\"`()[]{}<>|", kPathEnd);
  return classes;
}();

constexpr uint8_t ClassOf(char c) { return kCharacterClasses[static_cast<uint8_t>(c)]; }
constexpr bool Is(char c, uint8_t classes) { return (ClassOf(c) & classes) != 0; }

}  // namespace szl::patterns
