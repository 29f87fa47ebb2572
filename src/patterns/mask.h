// The first half of pattern(), which runs for each record: it replaces what is plainly variable.
//
//   Received block blk_42 of size 67108864 from /10.251.43.210
//   Received block <*> of size <*> from <*>
//
// A mask only has to make a log's messages few, so that they can key a table. Whatever needs
// judgement is left to templates.h, which sees each distinct mask once.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "simd/dispatch.h"

namespace szl::patterns {

// A longer mask is cut here.
inline constexpr size_t kLongestMask = 4096;

// One thread may use it at a time.
class Masker {
 public:
  // Replaces words with digits, paths, URLs, addresses and text in single quotes, and each run of
  // them by one wildcard. A name with a single digit, such as `ssh2`, stays. Only the first line
  // counts, so that a stack trace makes no new kind of message.
  //
  // The result is valid until the next call, and is UTF-8 if `text` is.
  std::string_view Mask(std::string_view text, simd::Level level = simd::kLevel);

 private:
  // With room for a last wildcard, and for copying in whole vectors.
  std::array<char, kLongestMask + 32> buffer_{};
};

}  // namespace szl::patterns
