#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace szl {

// Why a value is undefined. Programs test dirty data with def() all the time and few causes are
// ever shown, so setting one only copies its details; Message() does the formatting.
class Cause {
 public:
  // `pattern` must be a literal. In it, {text} stands for the offending text, which is quoted,
  // escaped and cut short; {note} for our own words; {0} and {1} for the numbers.
  void Set(const char* pattern, int64_t first = 0, int64_t second = 0) {
    pattern_ = pattern;
    numbers_ = {first, second};
    variable_ = {};
  }
  void Set(const char* pattern, std::string_view text, int64_t first = 0, int64_t second = 0);
  void Set(const char* pattern, std::string_view text, std::string_view note, int64_t first = 0);

  std::string Message() const;

  // The cause has travelled: it left `variable` undefined, and arose at the site `origin`.
  void SetTrail(std::string_view variable, uint32_t origin) {
    variable_ = variable;
    origin_ = origin;
  }
  // Empty if the cause is the latest operation's own.
  std::string_view variable() const { return variable_; }
  uint32_t origin() const { return origin_; }

 private:
  const char* pattern_ = "";
  std::array<int64_t, 2> numbers_ = {};
  std::string text_;
  std::string note_;
  std::string_view variable_;
  uint32_t origin_ = 0;
};

}  // namespace szl
