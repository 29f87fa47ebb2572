#include "tables/group/aggregate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "base/suggest.h"
#include "tables/group/built_in.h"
#include "tables/group/percents.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

struct InputRule {
  bool (*accepts)(const SzlType& input);
  std::string_view description;
};

bool IsQuantity(const SzlType& input) {
  using enum SzlType::Kind;
  const SzlType::Kind kind = input.plain().kind;
  return kind == kInt || kind == kUint || kind == kFloat || kind == kNumber || kind == kDuration;
}

constexpr InputRule kAnyInput = {[](const SzlType&) { return true; }};
constexpr InputRule kBoolInput = {
    [](const SzlType& input) { return input.plain().kind == SzlType::Kind::kBool; }, "a bool"};
constexpr InputRule kQuantityInput = {IsQuantity, "an int, uint, float, number or duration"};
constexpr InputRule kRankedInput = {[](const SzlType& input) {
                                      return IsQuantity(input) ||
                                             input.plain().kind == SzlType::Kind::kTime;
                                    },
                                    "an int, uint, float, number, duration or time"};
constexpr InputRule kSimpleInput = {
    [](const SzlType& input) { return !input.plain().is_composite(); }, "a value without parts"};
constexpr InputRule kPairInput = {[](const SzlType& input) {
                                    return input.kind == SzlType::Kind::kTuple &&
                                           input.fields.size() == 2 &&
                                           kSimpleInput.accepts(input.fields[1].type);
                                  },
                                  "a tuple {value, by}, in which `by` has no parts"};

Status CheckNoParameters(AggregateParameters parameters) {
  return parameters.empty() ? Status() : Error("takes no parameter");
}

Status CheckExactLimit(AggregateParameters parameters) {
  constexpr double kMost = 1 << 24;
  const auto is_limit = [](double n) { return n >= 1 && n <= kMost && n == std::floor(n); };
  if (parameters.size() <= 1 && std::ranges::all_of(parameters, is_limit)) return {};
  return Error("takes at most one parameter, a whole number from 1 to {}", kMost);
}

struct AggregateKind {
  std::string_view name;
  InputRule input;
  Status (*check)(AggregateParameters);
  Aggregate (*make)(const SzlType& input, AggregateParameters);
};

// clang-format off
constexpr AggregateKind kAggregateKinds[] = {
    {"approx_distinct",   kAnyInput,      CheckExactLimit,   MakeApproxDistinct},
    {"approx_percentile", kRankedInput,   Percents::Check,   MakeApproxPercentile},
    {"argmax",            kPairInput,     CheckNoParameters, MakeArgmax},
    {"argmin",            kPairInput,     CheckNoParameters, MakeArgmin},
    {"count",             kBoolInput,     CheckNoParameters, MakeCount},
    {"distinct",          kAnyInput,      CheckNoParameters, MakeDistinct},
    {"first",             kAnyInput,      CheckNoParameters, MakeFirst},
    {"last",              kAnyInput,      CheckNoParameters, MakeLast},
    {"max",               kSimpleInput,   CheckNoParameters, MakeMax},
    {"mean",              kQuantityInput, CheckNoParameters, MakeMean},
    {"min",               kSimpleInput,   CheckNoParameters, MakeMin},
    {"percentile",        kRankedInput,   Percents::Check,   MakePercentile},
    {"stddev",            kQuantityInput, CheckNoParameters, MakeStddev},
    {"sum",               kQuantityInput, CheckNoParameters, MakeSum},
};
// clang-format on

Status UnknownAggregate(std::string_view name) {
  std::vector<std::string_view> names;
  for (const AggregateKind& kind : kAggregateKinds) names.push_back(kind.name);
  if (const auto nearest = NearestName(name, names))
    return Error("`{}` is not an aggregate; did you mean `{}`?", name, *nearest);
  return Error("`{}` is not an aggregate; those are {}", name, fmt::join(names, ", "));
}

}  // namespace

void Aggregator::MergeInto(uint64_t* state, AggregateEntry& entry) const {
  std::string bytes;
  SzlEncoder out(bytes);
  Flush(state, out);
  SzlDecoder in(bytes);
  entry.Merge(in);
}

Result<Aggregate> MakeAggregate(const SzlAggregate& written, const SzlType& input) {
  const AggregateKind* kind =
      std::ranges::find(kAggregateKinds, written.name, &AggregateKind::name);
  if (kind == std::end(kAggregateKinds)) return UnknownAggregate(written.name);
  if (const Status status = kind->check(written.parameters); !status.ok())
    return Error("`{}` {}", written.name, status.message());
  if (!kind->input.accepts(input))
    return Error("`{}` needs {}, not `{}`", written.name, kind->input.description,
                 input.ToString());
  return kind->make(input, written.parameters);
}

}  // namespace szl
