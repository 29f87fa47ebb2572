// min, max, first, last, argmin and argmax, which each keep one of a key's emits. They differ in
// what they compare: a value called `by`, the place in the input, or `by` and then the place.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "codec/decimal.h"
#include "codec/natural_order.h"
#include "codec/placeholders.h"
#include "tables/group/built_in.h"
#include "tables/group/scalar_aggregate.h"
#include "tables/states/small_text.h"
#include "tables/stores/emit_list.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/type_rules.h"
#include "tables/verbatim_encoding.h"

namespace szl {
namespace {

// The min or max of a type that HasOrderedWord. The state is that word, complemented for a min so
// that the greater always wins, and then whether there has been an input.
struct WordExtremeRule {
  static constexpr size_t kWords = 2;

  size_t Keep(uint64_t* state, uint64_t ordered) const {
    state[0] = std::max(state[0], ordered ^ flip);
    state[1] = 1;
    return 0;
  }

  size_t Add(uint64_t* state, const Value& input) const {
    return Keep(state, NumberToOrdered(kind, input.word));
  }
  size_t AddTimes(uint64_t* state, const Value& input, uint64_t) const { return Add(state, input); }
  size_t AddAll(const Inputs& inputs) const {
    const WordExtremeRule rule = *this;
    if (kind == SzlType::Kind::kFloat) {
      return inputs.AddEach<kWords>([rule](uint64_t* state, const Value& input) {
        return rule.Keep(state, FloatToOrdered(input.as_float()));
      });
    }
    return inputs.AddEach<kWords>(
        [rule, sign = NumberToOrdered(kind, 0)](uint64_t* state, const Value& input) {
          return rule.Keep(state, input.word ^ sign);
        });
  }
  size_t Merge(uint64_t* state, SzlDecoder& in) const {
    return in.GetPresent() ? Keep(state, GetOrdered(kind, in)) : 0;
  }
  void Flush(const uint64_t* state, SzlEncoder& out) const {
    if (PutPresence(state[1] != 0, out)) PutOrdered(kind, state[0] ^ flip, out);
  }
  Status PutResult(const uint64_t* state, SzlEncoder& row) const {
    Flush(state, row);
    return {};
  }
  static void Release(uint64_t* /*state*/) {}

  SzlType::Kind kind;
  uint64_t flip;
};

// The min or max of numbers or bools. The state is a Number's word and extent, in which
// the bit of an absent value is inverted, so that zeros are absent.
template <bool kIsMax>
struct NumberExtremeRule {
  static constexpr size_t kWords = 2;

  static Value Kept(const uint64_t* state) { return {state[0], state[1] ^ Value::kAbsent}; }

  static bool Precedes(Number a, Number b) {
    if (a.is_int() && b.is_int()) return a.as_int() < b.as_int();
    if (!a.is_whole() && !b.is_whole() && a.as_float() >= b.as_float()) return false;
    return Compare(a, b) < 0;
  }

  size_t Add(uint64_t* state, const Value& input) const {
    const Number offered = NumberOf(kind, input);
    const Number kept(Kept(state));
    if (Kept(state).is_absent() || (kIsMax ? Precedes(kept, offered) : Precedes(offered, kept))) {
      state[0] = offered.value().word;
      state[1] = offered.value().extent ^ Value::kAbsent;
    }
    return 0;
  }
  size_t AddTimes(uint64_t* state, const Value& input, uint64_t) const { return Add(state, input); }
  size_t Merge(uint64_t* state, SzlDecoder& in) const {
    return in.GetPresent() ? Add(state, GetScalar(kind, in)) : 0;
  }
  void Flush(const uint64_t* state, SzlEncoder& out) const {
    if (PutPresence(!Kept(state).is_absent(), out)) PutScalar(kind, Number(Kept(state)), out);
  }
  Status PutResult(const uint64_t* state, SzlEncoder& row) const {
    Flush(state, row);
    return {};
  }
  static void Release(uint64_t* /*state*/) {}

  SzlType::Kind kind;
};

// The types of the input's parts, of which either may be lacking. A choice with a `value` has
// places.
struct ChoicePlan {
  // Text follows numbers, yet the greatest of 8, NA and 100 is 100, and that of FR and NA is NA. No
  // one order gives both, so the greatest placeholder is kept apart, as a second *candidate*.
  size_t candidates() const {
    return prefers_greater && by && by->plain().kind == SzlType::Kind::kVerbatim ? 2 : 1;
  }

  // Each is a candidate's encoded `by`, and empty if it has none.
  static bool PlaceholderWins(std::string_view placeholder, std::string_view other) {
    return other.empty() || (IsEncodedPlainText(other) && placeholder > other);
  }

  std::optional<SzlType> value;
  std::optional<SzlType> by;
  bool prefers_greater = false;  // The greater `by`, or else the later place.
};

// Most inputs lose by their rough rank, and so are never encoded.
struct RoughRank {
  static constexpr int kClassShift = 62;

  static RoughRank Of(NaturalRank::Class text_class, uint64_t within_class) {
    return {uint64_t{static_cast<uint8_t>(text_class)} << kClassShift | within_class >> 2};
  }
  static uint64_t OfWhole(uint64_t bits) {
    const auto value = static_cast<double>(static_cast<int64_t>(bits));
    return Of(NaturalRank::Class::kNumber, FloatToOrdered(value)).word;
  }
  static RoughRank OfText(std::string_view text) {
    const auto first =
        static_cast<uint64_t>(LoadShort(text.data(), std::min<size_t>(text.size(), 8)));
    return Of(NaturalRank::Class::kText, __builtin_bswap64(first));
  }

  [[gnu::always_inline]] static RoughRank OfVerbatim(std::string_view text, bool is_padded) {
    // So many digits leave the last bits of a rank unused.
    constexpr size_t kMostExactDigits = 14;
    constexpr uint64_t kZeros = 0x3030'3030'3030'3030;
    // With its padding, a text of one to eight digits is read as eight, with no branch on its size.
    if (uint64_t word = 0; is_padded && text.size() - 1 < 8) {
      const int unused = static_cast<int>(64 - 8 * text.size());
      const uint64_t eight = (LoadWord<uint64_t>(text.data()) ^ kZeros) << unused ^ kZeros;
      if (ReadDigitsInWord({reinterpret_cast<const char*>(&eight), sizeof eight}, word))
        return {OfWhole(word), (text[0] != '0') + (text.size() == 1) != 0};
    }
    if (uint64_t word = 0; ReadPlainDecimal(text, word)) {
      return {OfWhole(word),
              text.size() <= kMostExactDigits && (text[0] > '0' || text.size() == 1)};
    }
    const NaturalRank rank = NaturalRankOf(text);
    if (rank.text_class == NaturalRank::Class::kText) return OfText(text);
    return Of(rank.text_class, FloatToOrdered(rank.value.ToFloat()));
  }

  [[gnu::always_inline]] static RoughRank Of(SzlType::Kind kind, const Value& value,
                                             bool is_padded) {
    using enum SzlType::Kind;
    if (kind == kVerbatim) return OfVerbatim(value.text(), is_padded);
    if (kind == kString || kind == kBytes) return OfText(value.text());
    if (kind == kNumber) return {FloatToOrdered(Number(value).ToFloat())};
    return {kind == kBool ? uint64_t{value.as_bool()} << 1 : NumberToOrdered(kind, value.word)};
  }

  // Of a verbatim.
  bool is_plain_text() const {
    return word >> kClassShift == static_cast<uint8_t>(NaturalRank::Class::kText);
  }

  uint64_t word;          // It never falls as the value rises.
  bool is_exact = false;  // Two such ranks that agree but for their last bit are of one value.
};

// Encodes a part of the input that is known to be present.
LeafEncoder EncoderOfPresent(const std::optional<SzlType>& part) {
  if (part && !part->is_optional()) return LeafEncoder(SzlField{.type = *part});
  return LeafEncoder::OfLeaves(part ? std::vector{part->plain()} : std::vector<SzlType>());
}

// A state is its candidates. With a `by`, each starts with that and its score. With a `value`,
// it ends with that and its place, whose sequence is one too high so that zeros are no place.
class ChoiceAggregator final : public Aggregator {
 public:
  explicit ChoiceAggregator(const ChoicePlan& plan)
      : plan_(plan),
        value_encoder_(EncoderOfPresent(plan.value)),
        by_encoder_(EncoderOfPresent(plan.by)),
        value_offset_(plan.by ? kByWords : 0),
        candidate_words_(value_offset_ + (plan.value ? kValueWords : 0)),
        candidates_(plan.candidates()) {}

  size_t words() const override { return candidates_ * candidate_words_; }

  // Later emits tend to have greater values, as times do. The likely winners go first, so that the
  // others lose early.
  void Add(const Updates& updates, size_t offset) override {
    std::array<Bid, EmitBatch::kMaxCount> bids;
    const EmitList hopeful = !plan_.value && plan_.by->plain().kind == SzlType::Kind::kVerbatim
                                 ? MakeBids<true>(updates, offset, bids.data())
                                 : MakeBids<false>(updates, offset, bids.data());
    for (size_t n = 0; n < hopeful.size(); ++n) {
      const size_t i = hopeful.begin()[plan_.prefers_greater ? hopeful.size() - 1 - n : n];
      EmitOrder place = updates.order.Of(updates.rows[i]);
      ++place.sequence;
      Offer(bids[i], updates.values(i), place);
    }
  }

  void Flush(uint64_t* state, SzlEncoder& out) const override {
    for (size_t i = 0; i < candidates_; ++i) FlushCandidate(state + i * candidate_words_, out);
  }

  Status PutResult(uint64_t* state, SzlEncoder& row) const override {
    if (uint64_t* const second = state + candidate_words_;
        candidates_ == 2 &&
        ChoicePlan::PlaceholderWins(SmallText(second).text(), SmallText(state).text()))
      state = second;
    if (PutPresence(!IsEmpty(state), row)) row.PutEncoded(ValueOrByIn(state).text());
    return {};
  }

  void Release(uint64_t* state) override {
    for (size_t i = 0; i < candidates_; ++i, state += candidate_words_) {
      if (plan_.by) SmallText(state).Release();
      if (plan_.value) ValueIn(state).Release();
    }
  }

 private:
  static constexpr size_t kScore = SmallText::kWords;
  static constexpr size_t kByWords = kScore + 1;
  enum ValueWord : uint8_t { kPosition = SmallText::kWords, kSequence, kValueWords };

  // A *score* is a rough rank, complemented if the lesser wins. Its last bit is replaced by this
  // one, which says that another emit with the very same score would change nothing.
  static constexpr uint64_t kIsExact = 1;

  struct Bid {
    bool MayWin() const {
      const uint64_t kept = candidate[kScore];
      return (score | kIsExact) >= kept + (score & kept & kIsExact);
    }

    uint64_t* candidate;
    uint64_t score;
  };

  SmallText ValueIn(uint64_t* state) const { return SmallText(state + value_offset_); }
  SmallText ValueOrByIn(uint64_t* state) const {
    return plan_.value ? ValueIn(state) : SmallText(state);
  }
  EmitOrder PlaceIn(const uint64_t* state) const {
    return {state[value_offset_ + kPosition], state[value_offset_ + kSequence]};
  }
  bool IsEmpty(uint64_t* state) const {
    return plan_.value ? PlaceIn(state).sequence == 0 : SmallText(state).text().empty();
  }

  void FlushCandidate(uint64_t* state, SzlEncoder& out) const {
    if (!PutPresence(!IsEmpty(state), out)) return;
    if (plan_.by) out.PutEncoded(SmallText(state).text());
    if (!plan_.value) return;
    std::string place;
    SzlEncoder(place).PutUint(PlaceIn(state).position);
    SzlEncoder(place).PutUint(PlaceIn(state).sequence);
    out.PutBytes(place);
    out.PutEncoded(ValueIn(state).text());
  }

  // Sets the bids of the emits that it returns, which are all that may win. A min or max of a
  // field of a text format is the commonest case, and has a loop of its own.
  template <bool kIsOneVerbatim>
  EmitList MakeBids(const Updates updates, size_t offset, Bid* bids) const {
    const bool value_may_be_absent = !kIsOneVerbatim && plan_.value && plan_.value->is_optional();
    const bool has_by = kIsOneVerbatim || plan_.by;
    const bool by_may_be_absent = has_by && plan_.by->is_optional();
    const SzlType::Kind by_kind =
        kIsOneVerbatim || !has_by ? SzlType::Kind::kVerbatim : plan_.by->plain().kind;
    const size_t by_leaf = kIsOneVerbatim ? 0 : value_encoder_.leaf_count();
    const uint64_t flip = plan_.prefers_greater ? 0 : UINT64_MAX;
    const bool ties_may_win = !kIsOneVerbatim && plan_.value;

    EmitList hopeful;
    for (size_t i = 0; i < updates.size(); ++i) {
      const Value* const input = updates.values(i);
      if (value_may_be_absent && input->is_absent()) continue;
      Bid bid = {updates.states[i] + offset, 0};
      if (has_by) {
        const Value& by = input[by_leaf];
        if (by_may_be_absent && by.is_absent()) continue;
        const RoughRank rank = RoughRank::Of(by_kind, by, /*is_padded=*/updates.size() > 1);
        if (rank.is_plain_text() && candidates_ == 2 && IsPlaceholder(by.text()))
          bid.candidate += candidate_words_;
        bid.score =
            ((rank.word ^ flip) & ~kIsExact) | (rank.is_exact && !ties_may_win ? kIsExact : 0);
      }
      bids[i] = bid;
      hopeful.AddIf(!has_by || bid.MayWin(), i);
    }
    return hopeful;
  }

  void Offer(Bid bid, const Value* input, EmitOrder place) {
    uint64_t* const state = bid.candidate;
    if (plan_.by) {
      if (!bid.MayWin() || !OfferBy(state, input[value_encoder_.leaf_count()], place)) return;
      state[kScore] = bid.score;
      if (!plan_.value) return;
    } else if (!IsEmpty(state) && (place > PlaceIn(state)) != plan_.prefers_greater) {
      return;
    }
    allocated_ += ValueIn(state).Assign(value_encoder_.Encode(input));
    state[value_offset_ + kPosition] = place.position;
    state[value_offset_ + kSequence] = place.sequence;
  }

  // Returns whether the emit wins.
  bool OfferBy(uint64_t* state, const Value& by, EmitOrder place) {
    // A string is encoded as itself and a NUL, so it can be compared as it is.
    const bool is_string = plan_.by->plain().kind == SzlType::Kind::kString;
    const std::string_view offered = is_string ? by.text() : by_encoder_.Encode(&by);
    if (!IsEmpty(state)) {
      std::string_view kept = SmallText(state).text();
      kept.remove_suffix(is_string ? 1 : 0);
      const int sign = offered.compare(kept);
      if (sign == 0) return plan_.value && place < PlaceIn(state);
      if ((sign > 0) != plan_.prefers_greater) return false;
    }
    allocated_ += SmallText(state).Assign(is_string ? by_encoder_.Encode(&by) : offered);
    return true;
  }

  const ChoicePlan& plan_;
  LeafEncoder value_encoder_;
  LeafEncoder by_encoder_;
  size_t value_offset_;
  size_t candidate_words_;
  size_t candidates_;
};

class ChoiceEntry final : public AggregateEntry {
 public:
  explicit ChoiceEntry(const ChoicePlan& plan) : plan_(plan), candidates_(plan.candidates()) {}

  void Add(SzlDecoder& input) override {
    const auto take = [&](const std::optional<SzlType>& part) -> std::optional<std::string_view> {
      if (part && part->is_optional() && !input.GetPresent()) return std::nullopt;
      return TakePart(part, input);
    };
    const std::optional<std::string_view> value = take(plan_.value);
    const std::optional<std::string_view> by = take(plan_.by);
    if (!value || !by) return;
    std::string scratch;
    const bool is_apart =
        candidates_.size() == 2 && IsPlaceholder(SzlDecoder(*by).GetVerbatim(scratch));
    Offer(candidates_[is_apart ? 1 : 0], *by, "", *value);
  }

  void Merge(SzlDecoder& state) override {
    for (Candidate& candidate : candidates_) {
      if (!state.GetPresent()) continue;
      const std::string_view by = TakePart(plan_.by, state);
      const std::string place = plan_.value ? state.GetBytes() : "";
      Offer(candidate, by, place, TakePart(plan_.value, state));
    }
  }

  Status Flush(Origin origin, SzlEncoder& state) override {
    for (const Candidate& candidate : candidates_) {
      if (!PutPresence(!candidate.is_empty, state)) continue;
      state.PutEncoded(candidate.by);
      if (plan_.value) state.PutBytes(origin ? std::string(*origin) + candidate.place : "");
      state.PutEncoded(candidate.value);
    }
    return {};
  }

  Status PutResult(SzlEncoder& row) override {
    const Candidate& winner = ChoicePlan::PlaceholderWins(candidates_.back().by, candidates_[0].by)
                                  ? candidates_.back()
                                  : candidates_[0];
    if (PutPresence(!winner.is_empty, row)) row.PutEncoded(plan_.value ? winner.value : winner.by);
    return {};
  }

  std::string_view place() const override {
    std::string_view last;
    for (const Candidate& candidate : candidates_) {
      if (!candidate.is_empty) last = std::max<std::string_view>(last, candidate.place);
    }
    return last;
  }

  void Clear() override {
    for (Candidate& candidate : candidates_) {
      candidate.is_empty = true;
      candidate.by.clear();
    }
  }

  size_t Memory() const override {
    size_t bytes = sizeof *this;
    for (const Candidate& each : candidates_)
      bytes += sizeof each + each.by.capacity() + each.place.capacity() + each.value.capacity();
    return bytes;
  }

 private:
  struct Candidate {
    bool is_empty = true;
    std::string by;
    std::string place;
    std::string value;
  };

  static std::string_view TakePart(const std::optional<SzlType>& part, SzlDecoder& in) {
    return part ? in.GetEncoded(part->plain()) : "";
  }

  // Where the places are the same, what is offered later comes later in the input.
  bool Beats(const Candidate& kept, std::string_view by, std::string_view place) const {
    if (by != kept.by) return (by > kept.by) == plan_.prefers_greater;
    return (place >= kept.place) == (plan_.prefers_greater && !plan_.by);
  }

  void Offer(Candidate& kept, std::string_view by, std::string_view place,
             std::string_view value) const {
    if (!kept.is_empty && !Beats(kept, by, place)) return;
    kept.is_empty = false;
    kept.by = by;
    kept.place = place;
    kept.value = value;
  }

  const ChoicePlan& plan_;
  std::vector<Candidate> candidates_;
};

Aggregate MakeChoice(const ChoicePlan& plan) {
  Aggregate choice = Aggregate::Of<ChoiceAggregator, ChoiceEntry>(
      SzlType::OptionalOf(plan.value ? *plan.value : *plan.by), plan);
  choice.has_places = plan.value.has_value();
  return choice;
}

template <bool kIsMax>
Aggregate MakeExtreme(const SzlType& input) {
  if (IsText(input.plain())) return MakeChoice({.by = input, .prefers_greater = kIsMax});
  if (HasOrderedWord(input.plain())) {
    return ScalarAggregate(input, SzlType::OptionalOf(input),
                           WordExtremeRule{input.plain().kind, kIsMax ? 0 : UINT64_MAX});
  }
  return ScalarAggregate(input, SzlType::OptionalOf(input),
                         NumberExtremeRule<kIsMax>{input.plain().kind});
}

}  // namespace

Aggregate MakeMin(const SzlType& input, AggregateParameters) { return MakeExtreme<false>(input); }

Aggregate MakeMax(const SzlType& input, AggregateParameters) { return MakeExtreme<true>(input); }

Aggregate MakeFirst(const SzlType& input, AggregateParameters) {
  return MakeChoice({.value = input});
}

Aggregate MakeLast(const SzlType& input, AggregateParameters) {
  return MakeChoice({.value = input, .prefers_greater = true});
}

Aggregate MakeArgmin(const SzlType& input, AggregateParameters) {
  return MakeChoice({input.fields[0].type, input.fields[1].type});
}

Aggregate MakeArgmax(const SzlType& input, AggregateParameters) {
  return MakeChoice({input.fields[0].type, input.fields[1].type, /*prefers_greater=*/true});
}

}  // namespace szl
