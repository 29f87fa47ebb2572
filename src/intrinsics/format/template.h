// A format string, parsed and fitted to its arguments.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "intrinsics/call_site.h"

namespace szl {

// `%-8.2f` and the like.
struct Verb {
  char letter = 's';
  size_t width = 0;
  std::optional<size_t> precision;
  bool left = false;       // -
  bool zeros = false;      // 0
  bool alternate = false;  // #
  bool grouped = false;    // '
  char plus = '\0';        // What stands before a number that is not negative: + or a space.

  bool is_bare() const { return width == 0 && !precision && !grouped && plus == '\0'; }
};

// The letter of each verb that takes an argument, up to the first that is malformed.
std::string VerbsOf(std::string_view format);

struct FormatTemplate {
  struct Placeholder {
    Verb verb;
    size_t argument = 0;
    std::string after;  // The literal text up to the next placeholder.
  };

  // The site's first argument is the format, and must be constant.
  static Result<FormatTemplate> Parse(const CallSite& site);

  std::string
      start;  // The literal text before the first placeholder. `%%` and `%T` are literal text.
  std::vector<Placeholder> placeholders;
};

}  // namespace szl
