#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/status.h"
#include "intrinsics/call_site.h"
#include "intrinsics/regex/pcre_pattern.h"
#include "intrinsics/regex/simple_pattern.h"
#include "runtime/context.h"

namespace szl {

// A compiled pattern and its latest match. One thread may use it at a time.
class Regex {
 public:
  static Result<std::unique_ptr<Regex>> Compile(std::string_view pattern);

  // False, with the cause, if the search reached a limit. `text` comes from Subject.
  bool Search(Context& context, std::string_view text, bool is_ascii) {
    if (pcre_) return SearchWithBacktracking(context, text, 0, is_ascii);
    found_ = simple_->Search(text, groups_) ? groups_.size() : 0;
    return true;
  }

  // The same for a match that starts at offset `from` or later. The pattern still sees what
  // precedes.
  bool SearchFrom(Context& context, std::string_view text, size_t from, bool is_ascii) {
    if (pcre_) return SearchWithBacktracking(context, text, from, is_ascii);
    found_ = (from == 0 || !simple_->at_start) && simple_->Search(text.substr(from), groups_)
                 ? groups_.size()
                 : 0;
    return true;
  }

  size_t group_count() const { return groups_.size() - 1; }

  // The whole match and its groups, up to the last that took part. Empty if there was no match.
  std::span<const std::string_view> match() const { return {groups_.data(), found_}; }

 private:
  bool SearchWithBacktracking(Context& context, std::string_view text, size_t from, bool is_ascii);

  std::optional<SimplePattern> simple_;  // Both of these are set only if it has choices.
  std::optional<PcrePattern> pcre_;
  std::vector<std::string_view> groups_;
  size_t found_ = 0;
};

// The text of a string, in the form that matchers need: even if empty, it has an address.
inline std::string_view Subject(const Value& string) {
  return string.word == 0 ? "" : string.text();
}

// One pattern argument of one call site. It compiles each pattern when it first meets it. A copy
// starts empty, so that each thread has its own.
class PatternArgument {
 public:
  explicit PatternArgument(const Argument& argument)
      : is_constant_(argument.constant.has_value()) {}
  PatternArgument(const PatternArgument& other) : is_constant_(other.is_constant_) {}
  PatternArgument& operator=(const PatternArgument&) = delete;

  // Null, with the cause, if the pattern is not valid. It lasts until the next call.
  Regex* Get(Context& context, const Value& pattern) {
    return constant_ != nullptr ? constant_ : LookUp(context, pattern.text());
  }

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Regex* LookUp(Context& context, std::string_view pattern);

  bool is_constant_;
  Regex* constant_ = nullptr;
  size_t cached_text_ = 0;
  std::unordered_map<std::string, Result<std::unique_ptr<Regex>>, TextHash, std::equal_to<>> cache_;
};

// Reports a constant pattern that is not valid.
Status ValidatePattern(const Argument& argument);

// The argument's pattern, if it is constant and simple. A search for such a pattern cannot fail.
std::optional<SimplePattern> ConstantSimplePattern(const Argument& argument);

}  // namespace szl
