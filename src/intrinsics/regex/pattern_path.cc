#include "intrinsics/regex/pattern_path.h"

#include <algorithm>

#include "kernels/fast_paths.h"
#include "runtime/utf8.h"
#include "runtime/value.h"

namespace szl {
namespace {

using kernels::Outcome;

// Adds the kernels for one pattern, which goes on from the cursor.
class PatternKernels {
 public:
  PatternKernels(const SimplePattern& pattern, Outcome mismatch, FastPath& path)
      : pattern_(pattern), mismatch_(mismatch), path_(path) {}

  // Before AddMatch. The text of `group` becomes that element of the result.
  void Keep(size_t group, size_t element) {
    const auto last = static_cast<uint32_t>(pattern_.steps.size());
    const SimplePattern::Group whole = {{}, {last, static_cast<uint32_t>(LiteralOf(last).size())}};
    wanted_.emplace_back(element, group == 0 ? whole : pattern_.groups[group - 1]);
  }

  // These two return false if the pattern is beyond the kernels.

  bool AddSearch(Outcome if_none) {
    const auto starters = (~pattern_.non_starters).Ranges();
    if (!starters || pattern_.non_starters == CharacterSet() || !IsPlainAscii(LiteralOf(0)))
      return false;
    Add(kernels::FindStart{*starters, kernels::ShortLiteralOf(LiteralOf(0)), if_none});
    return true;
  }

  bool AddMatch() {
    AddLiteral(0);
    for (uint32_t i = 0; i < pattern_.steps.size(); ++i) {
      const SimplePattern::Step& step = pattern_.steps[i];
      const auto others = (~step.members).Ranges();
      if (!others) return false;
      Add(kernels::MatchRun{*others, step.least, step.most, mismatch_, !LiteralOf(i + 1).empty()});
      AddLiteral(i + 1);
    }
    if (pattern_.at_end) Add(kernels::MatchEnd{});
    return true;
  }

 private:
  void Add(const auto& kernel) { kernels::Append(path_, kernel); }

  std::string_view LiteralOf(uint32_t step) const {
    return (step == 0 ? pattern_.prefix : pattern_.steps[step - 1].literal).text();
  }

  void AddLiteral(uint32_t step) {
    for (const auto& [index, group] : wanted_) {
      if (group.begin.step == step) Add(kernels::MarkGroup{index, group.begin.offset, false});
      if (group.end.step == step) Add(kernels::MarkGroup{index, group.end.offset, true});
    }
    const std::string_view text = LiteralOf(step);
    for (size_t at = 0; at < text.size(); at += sizeof(uint64_t)) {
      Add(kernels::MatchLiteral{kernels::ShortLiteralOf(text.substr(at)), mismatch_});
    }
  }

  const SimplePattern& pattern_;
  Outcome mismatch_;
  FastPath& path_;
  std::vector<std::pair<uint32_t, SimplePattern::Group>> wanted_;
};

FastPath WithResult(FastPath path, size_t elements) {
  kernels::Append(path, kernels::EndMatch{static_cast<uint32_t>(elements)});
  path.memory_size = elements * sizeof(Value);
  return path;
}

}  // namespace

FastPath PatternPath(const SimplePattern& pattern, std::optional<std::span<const size_t>> groups) {
  FastPath path;
  kernels::Append(path, kernels::BeginMatch{});
  // A pattern that is not anchored may match further on, which the routine finds out.
  PatternKernels match(pattern, pattern.at_start ? Outcome::kDone : Outcome::kGiveUp, path);
  for (const size_t group : groups.value_or(std::span<const size_t>())) {
    if (group <= pattern.groups.size()) match.Keep(group, group);
  }
  if ((!pattern.at_start && !match.AddSearch(Outcome::kDone)) || !match.AddMatch()) return {};
  return WithResult(std::move(path), groups ? pattern.groups.size() + 1 : 0);
}

FastPath CutsPath(size_t argument, std::span<const PatternCut* const> cuts,
                  std::span<const size_t> indices) {
  FastPath path;
  kernels::Append(path, kernels::BeginMatch{static_cast<uint32_t>(argument)});
  size_t pieces = 0;
  for (const PatternCut* cut : cuts) {
    PatternKernels match(cut->pattern, Outcome::kGiveUp, path);
    for (const size_t group : cut->groups) {
      if (std::ranges::binary_search(indices, pieces)) match.Keep(group, pieces);
      ++pieces;
    }
    // With no search it is tried at the cursor, and a match there is the first.
    if (!cut->pattern.at_start) match.AddSearch(Outcome::kGiveUp);
    if (!match.AddMatch()) return {};
  }
  return pieces == 0 ? FastPath() : WithResult(std::move(path), pieces);
}

}  // namespace szl
