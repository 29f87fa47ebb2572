#include "intrinsics/regex/simple_pattern.h"

#include <algorithm>
#include <array>
#include <bit>

#include "intrinsics/find_text.h"
#include "intrinsics/vector_block.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// A scanner's Skip gives the first byte from `next` on that is not a member, or `end`.

struct PortableScanner {
  static const char* Skip(const CharacterSet& members, const char* next, const char* end) {
    while (next != end && members.Contains(*next)) ++next;
    return next;
  }
};

#ifdef __x86_64__
// It keeps its block for as long as it serves. Testing a block does not then wait for the run
// before to be measured, and the processor works on several runs at once.
class VectorScanner {
 public:
  [[SZL_VECTOR_CODE]] explicit VectorScanner(std::string_view text) : base_(text.data()) {
    block_.Load(text.data(), text.size());
  }

  [[SZL_VECTOR_CODE]] const char* Skip(const CharacterSet& members, const char* next,
                                       const char* end) {
    for (;; next = base_ + CharacterSet::kBlockSize) {
      if (static_cast<size_t>(next - base_) >= CharacterSet::kBlockSize) {
        base_ = next;
        block_.Load(next, end - next);
      }
      const uint64_t others = ~block_.Members(members) >> (next - base_);
      if (others != 0) return next + std::countr_zero(others);
    }
  }

 private:
  VectorBlock block_;
  const char* base_;
};
#endif

// Where the literal of each step starts, in the latest attempt to get that far.
using Marks = std::array<const char*, SimplePattern::kMaxSteps + 1>;

// Tries a pattern at one start after another. It is all inlined, so that it takes on the
// instruction set of its caller and the scanner's block stays in registers.
template <class Scanner>
class Searcher {
 public:
  Searcher(const SimplePattern& pattern, Scanner& scanner, Marks& marks, const char* end)
      : pattern_(pattern), scanner_(scanner), marks_(marks), end_(end) {}

  [[gnu::always_inline]] bool Search(const char* start, std::span<std::string_view> found) {
    const char* match_end = pattern_.at_start ? Try<false>(start) : TryEverywhere(start);
    if (match_end == nullptr) return false;
    std::string_view* out = found.data();
    *out++ = {marks_[0], match_end};
    for (const auto& [begin, end] : pattern_.groups) *out++ = {At(begin), At(end)};
    return true;
  }

 private:
  using Step = SimplePattern::Step;

  const char* At(SimplePattern::Place place) const { return marks_[place.step] + place.offset; }

  // The first place from `next` on where a match might start, or null.
  [[gnu::always_inline]] const char* NextStart(const char* next) {
    if (!pattern_.prefix.empty()) {
      const size_t offset = FindFirst({next, end_}, pattern_.prefix);
      return offset == kNotFound ? nullptr : next + offset;
    }
    if (next == end_ || !pattern_.non_starters.Contains(*next)) return next;
    return scanner_.Skip(pattern_.non_starters, next, end_);
  }

  // No match starts inside a leading run that has just failed.
  const char* AfterFailure(const char* start) const {
    const bool leading_run = pattern_.prefix.empty() && last_scanned_ > 0 &&
                             pattern_.steps[0].most == SimplePattern::kUnbounded;
    return leading_run && marks_[1] > start ? marks_[1] : start + SequenceLength(*start);
  }

  // These two return the end of the match, or null.

  [[gnu::always_inline]] const char* TryEverywhere(const char* start) {
    while ((start = NextStart(start)) != nullptr) {
      if (const char* match_end = Try<true>(start)) return match_end;
      if (start == end_) break;
      start = AfterFailure(start);
    }
    return nullptr;
  }

  template <bool kOneOfMany>
  [[gnu::always_inline]] const char* Try(const char* next) {
    marks_[0] = next;
    if (!Take(pattern_.prefix, next)) return nullptr;
    size_t index = 0;
    for (const Step& step : pattern_.steps) {
      ++index;
      if (step.most != SimplePattern::kUnbounded) {
        if (!TakeCounted(step, next)) return nullptr;
        marks_[index] = next;
      } else {
        if constexpr (kOneOfMany) {
          // An earlier attempt scanned this run and failed, so this one would. Hence linear time.
          if (index <= last_scanned_ && next <= marks_[index]) return nullptr;
          last_scanned_ = std::max(last_scanned_, index);
        }
        const char* run = next;
        marks_[index] = next = scanner_.Skip(step.members, run, end_);
        if (!IsLongEnough({run, next}, step.least)) return nullptr;
      }
      if (!Take(step.literal, next)) return nullptr;
    }
    const bool at_end = next == end_ || (next + 1 == end_ && *next == '\n');
    return !pattern_.at_end || at_end ? next : nullptr;
  }

  static bool IsLongEnough(std::string_view run, size_t least) {
    return run.size() >= least && (least <= 1 || CountCharacters(run) >= least);
  }

  bool Take(std::string_view literal, const char*& next) const {
    if (literal.size() == 1) return next != end_ && *next++ == literal[0];
    if (static_cast<size_t>(end_ - next) < literal.size()) return false;
    for (const char byte : literal) {
      if (*next++ != byte) return false;
    }
    return true;
  }

  bool TakeCounted(const Step& step, const char*& next) const {
    uint32_t count = 0;
    for (; count < step.most && next != end_ && step.members.Contains(*next); ++count) {
      // A branch, so that the next load need not wait for this one.
      if (static_cast<uint8_t>(*next) >= 0x80) [[unlikely]]
        next += SequenceLength(*next) - 1;
      ++next;
    }
    return count >= step.least;
  }

  const SimplePattern& pattern_;
  Scanner& scanner_;
  Marks& marks_;
  const char* end_;
  size_t last_scanned_ = 0;
};

#ifdef __x86_64__
[[SZL_VECTOR_CODE, gnu::flatten]] bool SearchByVector(const SimplePattern& pattern,
                                                      std::string_view text,
                                                      std::span<std::string_view> found) {
  VectorScanner scanner(text);
  Marks marks;
  return Searcher(pattern, scanner, marks, text.data() + text.size()).Search(text.data(), found);
}
#endif

}  // namespace

bool SimplePattern::Search(std::string_view text, std::span<std::string_view> found) const {
#ifdef __x86_64__
  if (VectorBlock::IsAvailable()) return SearchByVector(*this, text, found);
#endif
  return SearchPortably(text, found);
}

bool SimplePattern::SearchPortably(std::string_view text, std::span<std::string_view> found) const {
  PortableScanner scanner;
  Marks marks;
  return Searcher(*this, scanner, marks, text.data() + text.size()).Search(text.data(), found);
}

const CharacterSet* SimplePattern::AsSingleRun() const {
  if (at_start || at_end || !prefix.empty() || steps.size() != 1) return nullptr;
  const Step& step = steps[0];
  return step.least == 1 && step.most == kUnbounded && step.literal.empty() ? &step.members
                                                                            : nullptr;
}

}  // namespace szl
