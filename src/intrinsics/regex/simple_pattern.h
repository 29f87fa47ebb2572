// Most patterns for logs are like `^(\S+) \[([^\]]*)\]`: runs of a class of characters with literal
// text between, where no run could give a character back to what follows it. Such a pattern never
// needs to backtrack, so matching it is one vector scan for each run, and takes linear time.
//
// Many others are like `^(.*?): (.*) \((\w+)\)$`, with runs that could end at any of several copies
// of the literal that follows. The first few such choices are tried here, and PCRE2 does the rest.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "intrinsics/text/character_set.h"
#include "simd/dispatch.h"

namespace szl {

struct SimplePattern {
  static constexpr size_t kMaxSteps = 64;
  static constexpr uint32_t kUnbounded = UINT32_MAX;

  class Literal {
   public:
    std::string_view text() const { return text_; }

    void Append(char byte) {
      text_ += byte;
      if (text_.size() > head_.size()) {
        room_for_head_ = SIZE_MAX;
      } else {
        head_[text_.size() - 1] = byte;
        head_mask_[text_.size() - 1] = static_cast<char>(0xFF);
      }
    }

    // Whether the text from `next` to `end` starts with this.
    bool Begins(const char* next, const char* end) const {
      if (static_cast<size_t>(end - next) < room_for_head_) [[unlikely]] {
        return std::string_view(next, end).starts_with(text_);
      }
      uint64_t word = 0;
      std::memcpy(&word, next, sizeof word);
      return (word & std::bit_cast<uint64_t>(head_mask_)) == std::bit_cast<uint64_t>(head_);
    }

   private:
    // A short literal is compared as one word.
    std::array<char, 8> head_ = {};
    std::array<char, 8> head_mask_ = {};
    size_t room_for_head_ = sizeof(uint64_t);
    std::string text_;
  };

  // Which ends of a run may be worth a try, in order.
  enum class Choice : uint8_t { kOnlyLongest, kLongestFirst, kShortestFirst };

  // Up to `most` members, and then `literal`.
  struct Step {
    CharacterSet members;
    uint32_t least = 0;
    uint32_t most = 0;
    bool counts_characters = false;  // The bounds would mean something else if taken as bytes.
    Choice choice = Choice::kOnlyLongest;
    Literal literal;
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
  static std::optional<SimplePattern> Parse(std::string_view pattern, bool allows_choices = false);

  // Finds what PCRE2 would. `found` receives the whole match, and then each group. The data of
  // `text` must not be null.
  bool Search(std::string_view text, std::span<std::string_view> found,
              simd::Level level = simd::kLevel) const;

  // The same for a pattern that `has_choices`. Nothing if a few tries do not settle it.
  std::optional<bool> SearchBriefly(std::string_view text, std::span<std::string_view> found) const;

  // The class, if the whole pattern is `[class]+`.
  const CharacterSet* AsSingleRun() const;

  Literal prefix;  // What comes before the first run.
  std::vector<Step> steps;
  std::vector<Group> groups;  // A Place counts the prefix as step 0, and steps[0] as step 1.
  CharacterSet non_starters;  // No match starts with one of these.
  bool at_start = false;      // ^
  bool at_end = false;        // $
  bool has_choices = false;
};

}  // namespace szl
