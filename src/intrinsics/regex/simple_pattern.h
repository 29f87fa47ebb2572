// Most patterns for logs are like `^(\S+) \[([^\]]*)\]`: runs of a class of characters with literal
// text between, where no run could give a character back to what follows it. Such a pattern never
// needs to backtrack, so matching it is one vector scan for each run, and takes linear time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "intrinsics/character_set.h"

namespace szl {

struct SimplePattern {
  static constexpr size_t kMaxSteps = 64;
  static constexpr uint32_t kUnbounded = UINT32_MAX;

  // As many members as there are, up to `most`, and then `literal`.
  struct Step {
    CharacterSet members;
    uint32_t least = 0;
    uint32_t most = 0;
    std::string literal;
  };

  // A place in a match: so many bytes into the literal of a step.
  struct Place {
    uint32_t step = 0;
    uint32_t offset = 0;
  };
  struct Group {
    Place begin;
    Place end;
  };

  // Nothing if the pattern is not of this kind, or is not valid.
  static std::optional<SimplePattern> Parse(std::string_view pattern);

  // Finds what PCRE2 would. `found` receives the whole match, and then each group. The data of
  // `text` must not be null.
  bool Search(std::string_view text, std::span<std::string_view> found) const;
  // The same, for processors without the vector instructions.
  bool SearchPortably(std::string_view text, std::span<std::string_view> found) const;

  // The class, if the whole pattern is `[class]+`.
  const CharacterSet* AsSingleRun() const;

  std::string prefix;  // What comes before the first run.
  std::vector<Step> steps;
  std::vector<Group> groups;  // A Place counts the prefix as step 0, and steps[0] as step 1.
  CharacterSet non_starters;  // No match starts with one of these.
  bool at_start = false;      // ^
  bool at_end = false;        // $
};

}  // namespace szl
