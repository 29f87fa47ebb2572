// The layout of an access log, from an nginx `log_format` or an Apache `LogFormat`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace szl {

struct LogLayout {
  // What a variable's text can be.
  enum class Content : uint8_t {
    kAny,
    kWord,  // It has no space.
    kNumber,
    kSpaced,  // It may have spaces that the server does not escape, as a decoded path does.
  };

  // A variable, and the literal text after it. The literal is empty only at the end, or before a
  // path.
  struct Item {
    std::string name;  // As in the format `combined`, if it has the field, or else as in nginx.
    std::string literal;
    Content content = Content::kAny;
    bool may_be_list = false;  // Of servers or of proxies.
    std::string time_format;   // As strptime's, if the layout gives one.
    bool is_utc = false;       // That format ends in a literal `UTC`, `GMT` or `Z`.

    // For a time: text with the same punctuation, which may include `literal`.
    std::string shape;
  };

  // It is Apache's unless it has a `$`.
  static Result<LogLayout> Parse(std::string_view format);

  std::string prefix;
  std::vector<Item> items;
};

}  // namespace szl
