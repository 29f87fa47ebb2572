#include "intrinsics/regex/simple_pattern.h"

#include <algorithm>
#include <array>

#include "intrinsics/find_text.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// Tries a pattern at one start after another.
class Attempts {
 public:
  Attempts(const SimplePattern& pattern, const char* end) : pattern_(pattern), end_(end) {}

  // The end of the match that begins at `start`, or null.
  const char* Try(const char* start) {
    marks_[0] = start;
    const char* next = After(pattern_.prefix, start);
    size_t index = 0;
    for (const SimplePattern::Step& step : pattern_.steps) {
      if (next == nullptr) return nullptr;
      ++index;
      next = step.most == SimplePattern::kUnbounded ? AfterRun(step, index, next)
                                                    : AfterCounted(step, next);
      if (next == nullptr) return nullptr;
      marks_[index] = next;
      next = After(step.literal, next);
    }
    if (next == nullptr || !pattern_.at_end) return next;
    return next == end_ || (next + 1 == end_ && *next == '\n') ? next : nullptr;
  }

  const char* At(SimplePattern::Place place) const { return marks_[place.step] + place.offset; }

 private:
  // Each returns where the text goes on, or null.

  const char* After(std::string_view literal, const char* next) const {
    if (static_cast<size_t>(end_ - next) < literal.size()) return nullptr;
    for (const char byte : literal) {
      if (*next++ != byte) return nullptr;
    }
    return next;
  }

  const char* AfterCounted(const SimplePattern::Step& step, const char* next) const {
    uint32_t count = 0;
    for (; count < step.most && next != end_ && step.members.Contains(*next); ++count) {
      // A branch, so that the next load need not wait for this one.
      if (static_cast<uint8_t>(*next) >= 0x80) [[unlikely]]
        next += SequenceLength(*next) - 1;
      ++next;
    }
    return count >= step.least ? next : nullptr;
  }

  const char* AfterRun(const SimplePattern::Step& step, size_t index, const char* next) {
    // An earlier attempt scanned this run and failed, so this one would. It keeps a search linear.
    if (index <= last_scanned_ && next <= marks_[index]) return nullptr;
    last_scanned_ = std::max(last_scanned_, index);
    const char* after = marks_[index] = step.members.Skip(next, end_);
    const size_t size = after - next;
    const bool enough =
        size >= step.least && (step.least <= 1 || CountCharacters({next, size}) >= step.least);
    return enough ? after : nullptr;
  }

  const SimplePattern& pattern_;
  const char* end_;
  // Where the literal of each step starts, in the latest attempt to get that far.
  std::array<const char*, SimplePattern::kMaxSteps + 1> marks_;
  size_t last_scanned_ = 0;
};

// The first place from `next` on where a match might start, or null.
const char* NextStart(const SimplePattern& pattern, const char* next, const char* end) {
  if (!pattern.prefix.empty()) {
    const size_t offset = FindFirst({next, end}, pattern.prefix);
    return offset == kNotFound ? nullptr : next + offset;
  }
  if (next == end || !pattern.non_starters.Contains(*next)) return next;
  return pattern.non_starters.Skip(next, end);
}

}  // namespace

bool SimplePattern::Search(std::string_view text, std::span<std::string_view> found) const {
  const char* start = text.data();
  const char* const end = start + text.size();
  Attempts attempts(*this, end);
  for (;; start += SequenceLength(*start)) {
    if (!at_start) start = NextStart(*this, start, end);
    if (start == nullptr) return false;
    if (const char* match_end = attempts.Try(start)) {
      found[0] = {start, match_end};
      for (size_t i = 0; i < groups.size(); ++i) {
        found[i + 1] = {attempts.At(groups[i].begin), attempts.At(groups[i].end)};
      }
      return true;
    }
    if (at_start || start == end) return false;
  }
}

const CharacterSet* SimplePattern::AsSingleRun() const {
  if (at_start || at_end || !prefix.empty() || steps.size() != 1) return nullptr;
  const Step& step = steps[0];
  return step.least == 1 && step.most == kUnbounded && step.literal.empty() ? &step.members
                                                                            : nullptr;
}

}  // namespace szl
