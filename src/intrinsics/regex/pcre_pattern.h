#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"

namespace szl {

// A pattern compiled by PCRE2. One thread may use it at a time.
class PcrePattern {
 public:
  static constexpr int kGaveUp = -1;

  static Result<PcrePattern> Compile(std::string_view pattern);

  PcrePattern(PcrePattern&&) noexcept;
  PcrePattern& operator=(PcrePattern&&) noexcept;
  ~PcrePattern();

  // Not counting the whole match.
  size_t groups() const;

  // The groups that have names, with their numbers.
  std::vector<std::pair<std::string, size_t>> NamedGroups() const;

  // Fills `found` with the whole match and the groups, up to the last that took part, and returns
  // how many: 0 if there is no match, or kGaveUp at a limit of work or memory. A group that took no
  // part has null data, which `text` must not have.
  int Search(std::string_view text, bool is_ascii, std::span<std::string_view> found,
             size_t from = 0);

 private:
  struct State;

  explicit PcrePattern(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace szl
