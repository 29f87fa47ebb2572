// The usual part of PCRE's syntax, as a tree. It serves to find short cuts past PCRE2, so whatever
// is unusual or doubtful is refused.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "intrinsics/text/character_set.h"

namespace szl {

struct RegexItem;
using RegexSequence = std::vector<RegexItem>;
using RegexAlternatives = std::vector<RegexSequence>;

// An atom, and the repeat that follows it.
struct RegexItem {
  static constexpr uint32_t kUnbounded = UINT32_MAX;

  enum class Atom : uint8_t {
    kCharacter,
    kClass,
    kStart,  // ^
    kEnd,    // $
    kGroup,
    kOther,  // An assertion, or a class whose members are not known. It may not be valid.
  };

  Atom atom = Atom::kOther;
  std::string character;  // In UTF-8.
  CharacterSet members;
  RegexAlternatives alternatives;  // Of a group.
  bool captures = false;

  bool has_repeat = false;
  bool is_lazy = false;
  bool is_possessive = false;
  uint32_t least = 1;
  uint32_t most = 1;
};

struct RegexSyntax {
  // Nothing if the pattern is unusual. It is valid, unless it has an Atom::kOther or a repeated
  // anchor.
  static std::optional<RegexSyntax> Parse(std::string_view pattern);

  bool ignores_case = false;  // It starts with (?i).
  RegexAlternatives alternatives;
};

}  // namespace szl
