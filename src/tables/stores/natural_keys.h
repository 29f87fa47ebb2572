// To encode a verbatim, one must find out whether it is a number or a time. That is too slow to do
// for every emit. So a store looks its keys up with each verbatim written as bytes, and encodes
// them properly only when it sorts them: once for each distinct key.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/public_names.h"

namespace szl {

// The leaves of `fields`, with bytes in place of each verbatim or optional verbatim.
std::vector<SzlField> WithVerbatimAsBytes(std::span<const SzlField> fields);

class NaturalKeys {
 public:
  explicit NaturalKeys(std::span<const SzlField> indices);

  bool is_needed() const { return !leaves_.empty(); }

  // Takes a key of the types that WithVerbatimAsBytes gives, and returns its proper encoding. That
  // is `key` itself, or else is valid until the next call.
  std::string_view Encode(std::string_view key);

 private:
  std::vector<SzlType> leaves_;  // Up to the last verbatim.
  std::string encoded_;
  std::string unescaped_;
  std::string leaf_;
};

}  // namespace szl
