// saw(), sawn() and sawzall() cut a string with patterns in turn. Each searches what the one before
// left, as if that were the whole string, so `^` means "right here".
//
// `rest` arguments divide the patterns into stages. A stage goes round its patterns until it has
// done its rounds or a pattern fails; either way the `rest` gets what is left, and the next begins.
// With `rest`, the result is a tuple: the pieces, then for each `rest` an array that holds its
// text.
#include <algorithm>
#include <span>
#include <utility>

#include "intrinsics/groups.h"
#include "intrinsics/regex/pattern_path.h"
#include "intrinsics/regex/regex.h"
#include "intrinsics/text/pieces.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

enum class Rounds : uint8_t { kOne, kCounted, kUnlimited };

constexpr size_t SubjectIndex(Rounds rounds) { return rounds == Rounds::kCounted ? 1 : 0; }

struct SawPattern {
  PatternArgument pattern;
  size_t argument;
  Marker marker;
  Regex* regex = nullptr;  // During a call.
};

using Stage = std::vector<SawPattern>;

// Counts the characters before `rest`, not in it, so that eating a text bit by bit stays linear.
Value Suffix(const Value& whole, std::string_view rest) {
  const std::string_view eaten = whole.text().substr(0, whole.size() - rest.size());
  const size_t skipped = whole.is_ascii() ? eaten.size() : CountCharacters(eaten);
  return Retain(Value::String(rest, whole.characters() - skipped, whole.owner));
}

// The state of one call.
class Sawing {
 public:
  Sawing(Context& context, const Value& subject, size_t needed)
      : context_(context),
        is_ascii_(subject.is_ascii()),
        needed_(needed),
        rest_(Subject(subject)),
        pieces_(context.heap, subject) {}

  // False if the result is undefined.
  bool Run(std::span<const SawPattern> stage, int64_t rounds) {
    if (stage.empty()) return true;
    return stage.size() == 1 ? RunAlone(stage[0], rounds) : RunInTurn(stage, rounds);
  }

  std::string_view rest() const { return rest_; }
  Value Finish() { return pieces_.Finish(); }

 private:
  bool RunAlone(const SawPattern& step, int64_t rounds) {
    const char* last_end = nullptr;
    while (rounds > 0 && pieces_.size() < needed_) {
      if (!step.regex->Search(context_, rest_, is_ascii_)) return false;
      const auto match = step.regex->match();
      if (match.empty()) break;
      if (match[0].data() + match[0].size() != last_end) {
        Cut(step);
        last_end = rest_.data();
        --rounds;
      } else if (rest_.empty()) {
        break;
      } else {  // An empty match right after another match does not count.
        rest_.remove_prefix(SequenceLength(rest_[0]));
      }
    }
    return true;
  }

  bool RunInTurn(std::span<const SawPattern> stage, int64_t rounds) {
    for (; rounds > 0 && pieces_.size() < needed_; --rounds) {
      const size_t pieces_before = pieces_.size();
      const size_t left_before = rest_.size();
      for (const SawPattern& step : stage) {
        if (!step.regex->Search(context_, rest_, is_ascii_)) return false;
        if (step.regex->match().empty()) return true;
        Cut(step);
      }
      if (rest_.size() == left_before) {  // A round that consumes nothing does not count.
        pieces_.Truncate(pieces_before);
        break;
      }
    }
    return true;
  }

  // Takes the pattern's match, and moves past it.
  [[gnu::always_inline]] void Cut(const SawPattern& step) {
    const auto match = step.regex->match();
    if (step.marker == Marker::kSubmatch && match.size() > 1) {
      for (const std::string_view group : match.subspan(1)) pieces_.Add(group);
    } else if (step.marker != Marker::kSkip) {
      pieces_.Add(match[0]);
    }
    rest_.remove_prefix(match[0].data() + match[0].size() - rest_.data());
  }

  Context& context_;
  bool is_ascii_;
  size_t needed_;
  std::string_view rest_;
  Pieces pieces_;
};

class Saw {
 public:
  Saw(const CallSite& site, Rounds rounds) : rounds_(rounds), stages_(1) {
    for (size_t i = SubjectIndex(rounds) + 1; i < site.arguments.size(); ++i) {
      const Argument& argument = site.arguments[i];
      if (argument.marker == Marker::kRest) {
        stages_.emplace_back();
      } else {
        stages_.back().push_back({PatternArgument(argument), i, argument.marker});
        can_fail_ = can_fail_ || !ConstantSimplePattern(argument);
      }
    }
    rests_.resize(stages_.size() - 1);
    // Stopping early must not hide a failure, nor change a `rest`.
    if (!can_fail_ && rests_.empty()) needed_ = ElementsNeeded(site);
  }

  bool can_fail() const { return can_fail_; }

  bool operator()(Context& context, const Value* args, Value& result) {
    if (!CompilePatterns(context, args)) return false;
    const Value& subject = args[SubjectIndex(rounds_)];
    Sawing sawing(context, subject, needed_);
    for (size_t i = 0; i < stages_.size(); ++i) {
      if (!sawing.Run(stages_[i], CountRounds(args))) {
        context.heap.Release(sawing.Finish());
        return false;
      }
      if (i < rests_.size()) rests_[i] = sawing.rest();
    }
    result = rests_.empty() ? sawing.Finish() : WithRests(context.heap, subject, sawing.Finish());
    return true;
  }

 private:
  int64_t CountRounds(const Value* args) const {
    if (rounds_ == Rounds::kCounted) return args[0].as_int();
    return rounds_ == Rounds::kOne ? 1 : INT64_MAX;
  }

  bool CompilePatterns(Context& context, const Value* args) {
    for (Stage& stage : stages_) {
      for (SawPattern& step : stage) {
        step.regex = step.pattern.Get(context, args[step.argument]);
        if (step.regex == nullptr) return false;
      }
    }
    return true;
  }

  Value WithRests(Heap& heap, const Value& subject, const Value& pieces) const {
    const Value tuple = NewPresentTuple(heap, 1 + rests_.size());
    Value* field = tuple.fields();
    *field++ = pieces;
    for (const std::string_view rest : rests_) {
      *field = NewValueArray(heap, 1);
      (field++)->elements()[0] = Suffix(subject, rest);
    }
    return tuple;
  }

  Rounds rounds_;
  std::vector<Stage> stages_;
  std::vector<std::string_view> rests_;
  size_t needed_ = SIZE_MAX;
  bool can_fail_ = false;
};

// Nothing if it is not constant.
std::optional<int64_t> ConstantRounds(const CallSite& site, Rounds rounds) {
  if (rounds != Rounds::kCounted) return rounds == Rounds::kOne ? 1 : INT64_MAX;
  const std::optional<Constant>& count = site.arguments[0].constant;
  return count ? std::optional(static_cast<int64_t>(count->bits)) : std::nullopt;
}

// The class, if the call gives the runs of `[class]+` for as far as the program looks. That needs
// no search: one scan finds them all.
std::optional<CharacterSet> ClassOfWords(const CallSite& site, Rounds rounds) {
  const Argument& last = site.arguments.back();
  if (site.arguments.size() != SubjectIndex(rounds) + 2 || last.marker != Marker::kNone ||
      std::cmp_less(ConstantRounds(site, rounds).value_or(0),
                    std::clamp<size_t>(ElementsNeeded(site), 1, INT64_MAX)))
    return std::nullopt;
  const std::optional<SimplePattern> pattern = ConstantSimplePattern(last);
  const CharacterSet* members = pattern ? pattern->AsSingleRun() : nullptr;
  return members != nullptr ? std::optional(*members) : std::nullopt;
}

bool ConsumesText(const PatternCut& cut) {
  const auto consumes = [](const SimplePattern::Step& step) {
    return step.least > 0 || !step.literal.text().empty();
  };
  return !cut.pattern.prefix.text().empty() || std::ranges::any_of(cut.pattern.steps, consumes);
}

// Unrolls the rounds, as far as the last piece that the program can tell from none.
FastPath SawPath(const CallSite& site, Rounds rounds) {
  constexpr size_t kMostCuts = 32;
  const std::optional<int64_t> count = ConstantRounds(site, rounds);
  if (!site.element_use || !count) return {};
  std::vector<PatternCut> round;
  for (const Argument& argument : std::span(site.arguments).subspan(SubjectIndex(rounds) + 1)) {
    std::optional<SimplePattern> pattern = ConstantSimplePattern(argument);
    if (!pattern || argument.marker == Marker::kRest) return {};
    PatternCut& cut = round.emplace_back(PatternCut{*std::move(pattern)});
    if (argument.marker == Marker::kSkip) continue;
    while (argument.marker == Marker::kSubmatch && cut.groups.size() < cut.pattern.groups.size())
      cut.groups.push_back(cut.groups.size() + 1);
    if (cut.groups.empty()) cut.groups.push_back(0);
  }
  // A round that consumes nothing has rules of its own.
  if (std::ranges::none_of(round, ConsumesText)) return {};

  std::vector<const PatternCut*> cuts;
  for (size_t pieces = 0;
       pieces < ElementsNeeded(site) && std::cmp_less(cuts.size() / round.size(), *count);) {
    if (cuts.size() == kMostCuts) return {};
    pieces += cuts.emplace_back(&round[cuts.size() % round.size()])->groups.size();
  }
  return CutsPath(SubjectIndex(rounds), cuts, site.element_use->indices);
}

template <Rounds kRounds>
Routine BindSaw(const CallSite& site) {
  if (const auto members = ClassOfWords(site, kRounds))
    return BindRuns(site, *members, SubjectIndex(kRounds));
  const Saw saw(site, kRounds);
  Routine routine = MakeRoutine(saw);
  routine.may_be_undefined = saw.can_fail();
  routine.fast_path = SawPath(site, kRounds);
  return routine;
}

template <Rounds kRounds>
Status ValidateSaw(const CallSite& site) {
  const auto patterns = std::span(site.arguments).subspan(SubjectIndex(kRounds) + 1);
  if (patterns.empty()) return Error("a regular expression must follow the string to be cut");
  for (const Argument& pattern : patterns) {
    if (pattern.marker != Marker::kRest) SZL_RETURN_IF_ERROR(ValidatePattern(pattern));
  }
  return {};
}

}  // namespace

std::vector<Intrinsic> SawIntrinsics() {
  return {
      {"saw", "(s: string, ...): array of string",
       "Searches s for each regular expression in turn, each from where the last match ended, and "
       "gives the matches. It stops at the first that fails. Before a pattern, skip leaves its "
       "match out and submatch gives its groups instead. The argument rest v assigns the text "
       "that is left to the variable v.",
       Effect::kPure, BindSaw<Rounds::kOne>, ValidateSaw<Rounds::kOne>},
      {"sawn", "(n: int, s: string, ...): array of string",
       "As saw, but goes round the patterns up to n times. A rest must come last.", Effect::kPure,
       BindSaw<Rounds::kCounted>, ValidateSaw<Rounds::kCounted>},
      {"sawzall", "(s: string, ...): array of string",
       "As saw, but goes round the patterns until one fails or they consume nothing. A rest must "
       "come last.",
       Effect::kPure, BindSaw<Rounds::kUnlimited>, ValidateSaw<Rounds::kUnlimited>},
  };
}

}  // namespace szl
