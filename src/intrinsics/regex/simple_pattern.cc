#include "intrinsics/regex/simple_pattern.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "intrinsics/text/find_text.h"
#include "runtime/utf8.h"
#include "simd/unpadded.h"

namespace szl {
namespace {

// Measures runs. It keeps its chunk for as long as that serves, so that testing a chunk does not
// wait for the run before to be measured, and the processor works on several runs at once.
template <class Chunk>
class RunScanner {
 public:
  [[gnu::always_inline]] RunScanner(const char* base, const char* end)
      : chunk_(simd::ReadableChunk({base, end})),
        base_(base),
        valid_(simd::FirstBits(end - base)) {}

  // The number of bytes, up to `most`, in the run of members at `start`.
  [[gnu::always_inline]] size_t Span(const CharacterSet& members, const char* start,
                                     const char* end, size_t most) {
    if (static_cast<size_t>(start - base_) >= simd::kChunkSize) *this = RunScanner(start, end);
    const uint64_t others = ~Members(members) >> (start - base_);
    if (others != 0) [[likely]]
      return std::min<size_t>(std::countr_zero(others), most);

    size_t size = base_ + simd::kChunkSize - start;
    for (size_t more = simd::kChunkSize; more == simd::kChunkSize && size < most; size += more) {
      *this = RunScanner(start + size, end);
      more = std::countr_one(Members(members));
    }
    return std::min(size, most);
  }

 private:
  [[gnu::always_inline]] uint64_t Members(const CharacterSet& set) const {
    return set.MembersOf(chunk_) & valid_;
  }

  Chunk chunk_;
  const char* base_;
  uint64_t valid_;
};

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
    return Report(match_end, found);
  }

  // Tries only the first place where a match might start.
  [[gnu::always_inline]] std::optional<bool> SearchBriefly(const char* start,
                                                           std::span<std::string_view> found) {
    constexpr int kMostChoices = 24;
    if (!pattern_.at_start) start = NextStart(start);
    if (start == nullptr) return false;
    marks_[0] = start;
    if (!pattern_.prefix.Begins(start, end_)) return Failure();
    std::array<Places, SimplePattern::kMaxSteps> untried;
    size_t done = 0;  // Steps.
    for (int choices = 0; choices < kMostChoices; ++choices) {
      const char* next = TakeStepsUpToChoice(done, untried.data());
      if (next != nullptr && done == pattern_.steps.size() && MayEndAt(next))
        return Report(next, found);
      if (next != nullptr && done < pattern_.steps.size()) ++done;
      while (done > 0 && !Choose(pattern_.steps[done - 1], untried[done - 1], marks_[done])) --done;
      if (done == 0) return Failure();
    }
    return std::nullopt;
  }

 private:
  using Step = SimplePattern::Step;
  using Choice = SimplePattern::Choice;

  struct Stretch {
    size_t size = 0;
    size_t count = 0;
  };

  struct Places {
    const char* begin;
    const char* end;
  };

  std::optional<bool> Failure() const {
    return pattern_.at_start ? std::optional(false) : std::nullopt;
  }

  [[gnu::always_inline]] bool Report(const char* match_end,
                                     std::span<std::string_view> found) const {
    if (match_end == nullptr) return false;
    std::string_view* out = found.data();
    *out++ = {marks_[0], match_end};
    for (const auto& [begin, end] : pattern_.groups) *out++ = {At(begin), At(end)};
    return true;
  }

  [[gnu::always_inline]] bool MayEndAt(const char* next) const {
    return !pattern_.at_end || next == end_ || (next + 1 == end_ && *next == '\n');
  }

  // Goes on after `done` steps, and counts those that it takes. At one with a choice, it notes the
  // places where its literal could start. Returns where it has got to, or null if a step fails.
  [[gnu::always_inline]] const char* TakeStepsUpToChoice(size_t& done, Places* untried) {
    const char* next =
        marks_[done] +
        (done == 0 ? pattern_.prefix : pattern_.steps[done - 1].literal).text().size();
    for (; done < pattern_.steps.size(); ++done) {
      const Step& step = pattern_.steps[done];
      const Stretch run = Measure(step, next);
      if (run.count < step.least) return nullptr;
      if (step.choice != Choice::kOnlyLongest) {
        untried[done] = {next + step.least, next + run.size + (next + run.size == end_ ? 0 : 1)};
        break;
      }
      marks_[done + 1] = next += run.size;
      if (!step.literal.Begins(next, end_)) return nullptr;
      next += step.literal.text().size();
    }
    return next;
  }

  // Moves `mark` to the step's next choice, if it has another.
  bool Choose(const Step& step, Places& untried, const char*& mark) const {
    if (step.choice == Choice::kOnlyLongest) return false;
    const bool is_lazy = step.choice == Choice::kShortestFirst;
    const char first = step.literal.text()[0];
    do {
      const size_t size = untried.end - untried.begin;
      mark = static_cast<const char*>(is_lazy ? std::memchr(untried.begin, first, size)
                                              : memrchr(untried.begin, first, size));
      if (mark == nullptr) return false;
      untried = is_lazy ? Places{mark + 1, untried.end} : Places{untried.begin, mark};
    } while (!step.literal.Begins(mark, end_));
    return true;
  }

  const char* At(SimplePattern::Place place) const { return marks_[place.step] + place.offset; }

  // The first place from `next` on where a match might start, or null.
  [[gnu::always_inline]] const char* NextStart(const char* next) {
    if (!pattern_.prefix.text().empty()) {
      if (pattern_.prefix.Begins(next, end_)) return next;
      const size_t offset = FindFirst({next, end_}, pattern_.prefix.text());
      return offset == kNotFound ? nullptr : next + offset;
    }
    if (next == end_ || !pattern_.non_starters.Contains(*next)) return next;
    return next + scanner_.Span(pattern_.non_starters, next, end_, SIZE_MAX);
  }

  // No match starts inside a leading run that has just failed.
  const char* AfterFailure(const char* start) const {
    const bool leading_run = pattern_.prefix.text().empty() && last_scanned_ > 0 &&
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
    if (!pattern_.prefix.Begins(next, end_)) return nullptr;
    next += pattern_.prefix.text().size();
    size_t index = 0;
    for (const Step& step : pattern_.steps) {
      ++index;
      if (kOneOfMany && step.most == SimplePattern::kUnbounded) {
        // An earlier attempt scanned this run and failed, so this one would. Hence linear time.
        if (index <= last_scanned_ && next <= marks_[index]) return nullptr;
        last_scanned_ = std::max(last_scanned_, index);
      }
      const Stretch run = Measure(step, next);
      marks_[index] = next += run.size;
      if (run.count < step.least || !step.literal.Begins(next, end_)) return nullptr;
      next += step.literal.text().size();
    }
    return MayEndAt(next) ? next : nullptr;
  }

  [[gnu::always_inline]] Stretch Measure(const Step& step, const char* start) {
    if (step.counts_characters) [[unlikely]]
      return WalkCharacters(step, start);
    const size_t size = scanner_.Span(step.members, start, end_, step.most);
    return {size, size};
  }

  Stretch WalkCharacters(const Step& step, const char* start) const {
    Stretch run;
    while (run.count < step.most && start + run.size != end_ &&
           step.members.Contains(start[run.size])) {
      run.size += SequenceLength(start[run.size]);
      ++run.count;
    }
    return run;
  }

  const SimplePattern& pattern_;
  Scanner& scanner_;
  Marks& marks_;
  const char* end_;
  size_t last_scanned_ = 0;
};

}  // namespace

bool SimplePattern::Search(std::string_view text, std::span<std::string_view> found,
                           simd::Level level) const {
  const auto search = [=, this]<class Chunk>() SZL_SIMD_KERNEL {
    const char* const end = text.data() + text.size();
    RunScanner<Chunk> scanner(text.data(), end);
    Marks marks;
    return Searcher(*this, scanner, marks, end).Search(text.data(), found);
  };
  return simd::Dispatch(search, level);
}

std::optional<bool> SimplePattern::SearchBriefly(std::string_view text,
                                                 std::span<std::string_view> found) const {
  return simd::Dispatch([=, this]<class Chunk>() SZL_SIMD_KERNEL {
    const char* const end = text.data() + text.size();
    RunScanner<Chunk> scanner(text.data(), end);
    Marks marks;
    return Searcher(*this, scanner, marks, end).SearchBriefly(text.data(), found);
  });
}

const CharacterSet* SimplePattern::AsSingleRun() const {
  if (at_start || at_end || !prefix.text().empty() || steps.size() != 1) return nullptr;
  const Step& step = steps[0];
  return step.least == 1 && step.most == kUnbounded && step.literal.text().empty() ? &step.members
                                                                                   : nullptr;
}

}  // namespace szl
