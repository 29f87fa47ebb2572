// Makes a SimplePattern of a pattern's syntax, if it can express that.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "intrinsics/regex/simple_pattern.h"
#include "intrinsics/regex/syntax.h"

namespace szl {
namespace {

using Step = SimplePattern::Step;
using Choice = SimplePattern::Choice;

constexpr CharacterSet kNonAscii = ~CharacterSet(std::string_view("\0\x7F", 2));

static_assert(SimplePattern::kUnbounded == RegexItem::kUnbounded);

// Each Add function returns false if the pattern is not simple.
class SimplePatternBuilder {
 public:
  std::optional<SimplePattern> Build(const RegexSyntax& syntax) && {
    if (syntax.ignores_case || syntax.alternatives.size() != 1) return std::nullopt;
    std::span<const RegexItem> items = syntax.alternatives[0];
    const auto is = [](const RegexItem& item, Atom anchor) {
      return item.atom == anchor && !item.has_repeat;
    };
    pattern_.at_start = !items.empty() && is(items.front(), Atom::kStart);
    if (pattern_.at_start) items = items.subspan(1);
    pattern_.at_end = !items.empty() && is(items.back(), Atom::kEnd);
    if (pattern_.at_end) items = items.first(items.size() - 1);
    if (!AddSequence(items)) return std::nullopt;
    return std::move(pattern_);
  }

 private:
  using Atom = RegexItem::Atom;

  SimplePattern::Literal& literal() {
    return pattern_.steps.empty() ? pattern_.prefix : pattern_.steps.back().literal;
  }

  SimplePattern::Place Here() {
    may_merge_ = false;
    return {static_cast<uint32_t>(pattern_.steps.size()),
            static_cast<uint32_t>(literal().text().size())};
  }

  bool AddSequence(std::span<const RegexItem> items) {
    return std::ranges::all_of(items, [&](const RegexItem& item) { return AddItem(item); });
  }

  bool AddItem(const RegexItem& item) {
    if (item.atom == Atom::kGroup) return AddGroup(item);
    if (item.atom == Atom::kClass) return AddRun(item.members, item);
    if (item.atom != Atom::kCharacter) return false;
    if (item.has_repeat)
      return absl::ascii_isascii(item.character[0]) &&
             AddRun(CharacterSet::Of(item.character[0]), item);
    for (const char byte : item.character) literal().Append(byte);
    return true;
  }

  bool AddGroup(const RegexItem& group) {
    if (group.has_repeat || group.alternatives.size() != 1 ||
        ++groups_seen_ > SimplePattern::kMaxSteps)
      return false;
    if (!group.captures) return AddSequence(group.alternatives[0]);
    const size_t index = pattern_.groups.size();
    pattern_.groups.push_back({.begin = Here()});
    if (!AddSequence(group.alternatives[0])) return false;
    pattern_.groups[index].end = Here();
    return true;
  }

  bool AddRun(const CharacterSet& members, const RegexItem& item) {
    if (item.is_possessive) return false;
    Step step{.members = members, .least = item.least, .most = item.most};
    if (item.is_lazy && item.least < item.most) step.choice = Choice::kShortestFirst;
    if (may_merge_ && Merge(step)) return true;
    may_merge_ = true;
    pattern_.steps.push_back(std::move(step));
    return pattern_.steps.size() <= SimplePattern::kMaxSteps;
  }

  // Makes \d\d one step, \d{2}.
  bool Merge(const Step& step) {
    Step& last = pattern_.steps.back();
    if (step.least != 1 || step.most != 1 || last.least != last.most) return false;
    if (!last.literal.text().empty() || last.members != step.members) return false;
    last.least = ++last.most;
    return true;
  }

  SimplePattern pattern_;
  size_t groups_seen_ = 0;
  bool may_merge_ = false;  // There is a last step, and no group starts or ends after its run.
};

// What the part of a pattern from some place on can start with.
struct Continuation {
  CharacterSet first;
  bool may_be_empty = true;

  void Prepend(const CharacterSet& members, bool optional) {
    if (!optional) *this = {.may_be_empty = false};
    first |= members;
  }

  void Prepend(std::string_view literal) {
    if (literal.empty()) return;
    Prepend(absl::ascii_isascii(literal[0]) ? CharacterSet::Of(literal[0]) : kNonAscii,
            /*optional=*/false);
  }
};

}  // namespace

std::optional<SimplePattern> SimplePattern::Parse(std::string_view pattern, bool allows_choices) {
  const std::optional<RegexSyntax> syntax = RegexSyntax::Parse(pattern);
  if (!syntax) return std::nullopt;
  std::optional<SimplePattern> parsed = SimplePatternBuilder().Build(*syntax);
  if (!parsed) return std::nullopt;

  Continuation next;
  for (auto step = parsed->steps.rbegin(); step != parsed->steps.rend(); ++step) {
    const bool any_length = step->least <= 1 && step->most == kUnbounded;
    step->counts_characters = !any_length && step->members.Intersects(kNonAscii);
    next.Prepend(step->literal.text());
    // Giving a character back helps only if what follows can fail, and can start with it.
    const bool can_fail = !next.may_be_empty || parsed->at_end;
    if (step->choice == Choice::kOnlyLongest && step->least < step->most && can_fail &&
        step->members.Intersects(next.first))
      step->choice = Choice::kLongestFirst;
    if (step->choice != Choice::kOnlyLongest) {
      if (!allows_choices || step->literal.text().empty() || step->counts_characters)
        return std::nullopt;
      parsed->has_choices = true;
    }
    next.Prepend(step->members, step->least == 0);
  }
  next.Prepend(parsed->prefix.text());
  if (!next.may_be_empty) parsed->non_starters = ~next.first;
  return parsed;
}

}  // namespace szl
