// match(), matchposns() and matchstrs(): one search, reported in three ways.
#include "intrinsics/groups.h"
#include "intrinsics/regex/pattern_path.h"
#include "intrinsics/regex/prefilter.h"
#include "intrinsics/regex/regex.h"
#include "runtime/arrays.h"

namespace szl {
namespace {

using Match = std::span<const std::string_view>;

// `report(heap, subject, match)` makes the result, which for no match must be Value{}.
template <class Report>
Routine BindSearch(const CallSite& site, const Prefilter& prefilter, Report report) {
  Routine routine = MakeRoutine([pattern = PatternArgument(site.arguments[0]), filter = prefilter,
                                 report](Context& context, const Value* args,
                                         Value& result) mutable {
    if (const auto answer = filter.Test(context, args[1]); answer != Prefilter::Answer::kUnknown) {
      result = Value::Bool(answer == Prefilter::Answer::kPresent);
      return true;
    }
    Regex* regex = pattern.Get(context, args[0]);
    if (regex == nullptr || !regex->Search(context, Subject(args[1]), args[1].is_ascii())) {
      return false;
    }
    result = report(context.heap, args[1], regex->match());
    return true;
  });
  routine.may_be_undefined = !ConstantSimplePattern(site.arguments[0]);
  return routine;
}

Routine BindMatch(const CallSite& site) {
  const Prefilter prefilter(site.arguments[0], /*needs_groups=*/false);
  Routine routine = BindSearch(site, prefilter, [](Heap&, const Value&, Match match) {
    return Value::Bool(!match.empty());
  });
  const auto simple = ConstantSimplePattern(site.arguments[0]);
  if (simple && (simple->at_start || !prefilter.exists()))
    routine.fast_path = PatternPath(*simple, std::nullopt);
  return routine;
}

Routine BindMatchPosns(const CallSite& site) {
  const Prefilter prefilter(site.arguments[0], /*needs_groups=*/true);
  return BindSearch(site, prefilter, [](Heap& heap, const Value& subject, Match match) {
    const auto position = [&](const char* place) -> size_t {
      if (place == nullptr) return 0;  // The group took no part.
      const std::string_view before(Subject(subject).data(), place);
      return subject.is_ascii() ? before.size() : CountCharacters(before);
    };
    const Value positions = NewScalarArray(heap, 2 * match.size());
    uint64_t* out = positions.scalars().data();
    for (const std::string_view group : match) {
      *out++ = position(group.data());
      *out++ = position(group.data() + group.size());
    }
    return positions;
  });
}

// A bit for each of the first 64 elements that the program never reads.
uint64_t UnreadElements(const CallSite& site) {
  if (!site.element_use) return 0;
  uint64_t unread = UINT64_MAX;
  for (const size_t index : site.element_use->indices) {
    if (index < 64) unread &= ~(uint64_t{1} << index);
  }
  return unread;
}

Routine BindMatchStrs(const CallSite& site) {
  const Prefilter prefilter(site.arguments[0], /*needs_groups=*/true);
  Routine routine =
      BindSearch(site, prefilter,
                 [unread = UnreadElements(site)](Heap& heap, const Value& subject, Match match) {
                   const Value strings = NewValueArray(heap, match.size());
                   Value* out = strings.elements().data();
                   uint64_t skip = unread;
                   for (const std::string_view group : match) {
                     *out++ = (skip & 1) != 0 ? Value{} : Substring(subject, group);
                     skip >>= 1;
                   }
                   return strings;
                 });
  if (const auto simple = ConstantSimplePattern(site.arguments[0]); simple && site.element_use) {
    routine.fast_path = PatternPath(*simple, site.element_use->indices);
  }
  return routine;
}

Status ValidateMatch(const CallSite& site) { return ValidatePattern(site.arguments[0]); }

}  // namespace

std::vector<Intrinsic> MatchIntrinsics() {
  return {
      {"match", "(pattern: string, s: string): bool",
       "Whether the regular expression, in PCRE's syntax, matches anywhere in s.", Effect::kPure,
       BindMatch, ValidateMatch},
      {"matchstrs", "(pattern: string, s: string): array of string",
       "The first match in s, and then each group in parentheses, up to the last that took part. "
       "Empty if there is no match.",
       Effect::kPure, BindMatchStrs, ValidateMatch},
      {"matchposns", "(pattern: string, s: string): array of int",
       "Where each string that matchstrs would give starts and ends in s. A group that took no "
       "part gives 0, 0.",
       Effect::kPure, BindMatchPosns, ValidateMatch},
  };
}

}  // namespace szl
