// The layout of an access log, from an nginx `log_format` or an Apache `LogFormat`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace szl {

struct LogLayout {
  // A variable, and the text that follows it. Only the last may have none.
  struct Item {
    std::string name;  // As in the format `combined`, if it has the field, or else as in nginx.
    std::string literal;
    bool may_be_list = false;  // Of servers or of proxies.
    std::string time_format;   // As strptime's, if the layout gives one.
    bool is_utc = false;       // That format ends in a name of UTC, which is only text to it.

    // For a time: text with the same punctuation, which may include `literal`.
    std::string shape;
  };

  // It is Apache's unless it has a `$`.
  static Result<LogLayout> Parse(std::string_view format);

  std::string prefix;
  std::vector<Item> items;
};

}  // namespace szl
