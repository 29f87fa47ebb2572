#include "tables/states/ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <string>
#include <vector>

#include "tables/packing.h"
#include "tables/states/small_text.h"
#include "tables/stores/emit_list.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

struct Candidate {
  std::string_view rank;
  std::string_view element;
};

class Item {
 public:
  explicit Item(Candidate candidate) : rank_size_(candidate.rank.size()) {
    bytes_.reserve(rank_size_ + candidate.element.size());
    bytes_.append(candidate.rank).append(candidate.element);
  }

  operator Candidate() const {
    const std::string_view bytes = bytes_;
    return {bytes.substr(0, rank_size_), bytes.substr(rank_size_)};
  }
  size_t size() const { return bytes_.size(); }

 private:
  std::string bytes_;
  size_t rank_size_;
};

struct IsBetter {
  bool operator()(Candidate a, Candidate b) const {
    const int order = a.rank.compare(b.rank);
    if (order == 0) return a.element < b.element;
    return (order < 0) == (best == RankingWriter::Best::kLowest);
  }

  RankingWriter::Best best;
};

class RankingEntry final : public SzlTabEntry {
 public:
  explicit RankingEntry(const RankingWriter& writer) : writer_(writer) {}

  void Add(const SzlEmit& emit) override {
    RankingWriter::RankBuffer buffer;
    if (const auto rank = writer_.Rank(emit, buffer)) Offer({*rank, emit.element});
  }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    for (const Candidate item : BestFirst()) {
      out.PutNext();
      out.PutEncoded(item.rank);
      out.PutEncoded(item.element);
    }
    out.PutEnd();
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    while (in.GetNext()) {
      Offer({in.GetEncoded(writer_.rank_type()), in.GetEncoded(writer_.type().element.type)});
    }
    return in.Finish();
  }

  void Results(SzlResults& results) override {
    if (*writer_.type().parameter == 0) results.AddRow();
    for (const Candidate item : BestFirst()) {
      SzlEncoder row = results.AddRow();
      row.PutEncoded(item.element);
      row.PutEncoded(writer_.WeightIn(item.rank));
    }
  }

  void Clear() override {
    heap_.clear();
    item_bytes_ = 0;
  }

  size_t Memory() const override {
    return sizeof *this + heap_.capacity() * sizeof(Item) + item_bytes_;
  }

 private:
  void Offer(Candidate candidate) {
    const IsBetter is_better{writer_.best()};
    if (std::ssize(heap_) == *writer_.type().parameter) {
      if (heap_.empty() || !is_better(candidate, heap_.front())) return;
      std::pop_heap(heap_.begin(), heap_.end(), is_better);
      item_bytes_ -= heap_.back().size();
      heap_.pop_back();
    }
    item_bytes_ += heap_.emplace_back(candidate).size();
    std::push_heap(heap_.begin(), heap_.end(), is_better);
  }

  std::vector<Candidate> BestFirst() const {
    std::vector<Candidate> items(heap_.begin(), heap_.end());
    std::sort(items.begin(), items.end(), IsBetter{writer_.best()});
    return items;
  }

  const RankingWriter& writer_;
  std::vector<Item> heap_;  // With the worst in front.
  size_t item_bytes_ = 0;
};

// A weight that is one number, as a word that is greater when the weight is better.
class Score {
 public:
  explicit Score(const RankingWriter& writer)
      : kind_(writer.rank_type().kind),
        flip_(writer.best() == RankingWriter::Best::kLowest ? ~uint64_t{0} : 0) {}

  uint64_t Of(const Value& weight) const { return NumberToOrdered(kind_, weight.word) ^ flip_; }
  void PutWeight(uint64_t score, SzlEncoder& out) const { PutOrdered(kind_, score ^ flip_, out); }

 private:
  SzlType::Kind kind_;
  uint64_t flip_;
};

// For maximum(1) and minimum(1). Most emits lose on their score, and are never encoded.
class BestAccumulator final : public Accumulator {
 public:
  explicit BestAccumulator(const RankingWriter& writer)
      : score_(writer), encoder_(writer.type().element) {}

  size_t words() const override { return kElement + SmallText::kWords; }

  void Add(const Updates& updates) override {
    const Score scorer = score_;
    const size_t weight = encoder_.leaf_count();
    for (size_t i = 0; i < updates.size(); ++i) {
      const uint64_t score = scorer.Of(updates.values(i)[weight]);
      if (score >= updates.states[i][kScore]) Offer(updates.states[i], score, updates.values(i));
    }
  }

  void Flush(uint64_t* state, std::string& out) const override {
    SzlEncoder encoder(out);
    encoder.PutNext();
    score_.PutWeight(state[kScore], encoder);
    encoder.PutEncoded(SmallText(state + kElement).text());
    encoder.PutEnd();
  }

  void Results(uint64_t* state, SzlResults& results) const override {
    SzlEncoder row = results.AddRow();
    row.PutEncoded(SmallText(state + kElement).text());
    score_.PutWeight(state[kScore], row);
  }

  void Release(uint64_t* state) override { allocated_ -= SmallText(state + kElement).Release(); }

 private:
  enum StateWord : uint8_t { kScore, kElement };

  // Only a new state has an empty element, unless every element of the type is empty.
  void Offer(uint64_t* state, uint64_t score, const Value* values) {
    const std::string_view element = encoder_.Encode(values);
    SmallText kept(state + kElement);
    if (score == state[kScore] && !kept.text().empty() && kept.text() <= element) return;
    state[kScore] = score;
    allocated_ += kept.Assign(element);
  }

  Score score_;
  LeafEncoder encoder_;
};

// For the N best. A key's emits lie in a heap with the worst in front. Once it is full, that one's
// score lies beside the key too, and turns most emits away.
class HeapAccumulator final : public Accumulator {
 public:
  explicit HeapAccumulator(const RankingWriter& writer)
      : score_(writer), encoder_(writer.type().element), limit_(*writer.type().parameter) {}

  size_t words() const override { return kStateWords; }

  void Add(const Updates& updates) override {
    const Score scorer = score_;
    const size_t weight = encoder_.leaf_count();
    EmitList hopeful;
    for (size_t i = 0; i < updates.size(); ++i)
      hopeful.AddIf(scorer.Of(updates.values(i)[weight]) >= updates.states[i][kCutoff], i);
    for (const size_t i : hopeful) __builtin_prefetch(HeapIn(updates.states[i]).data(), 1);
    for (const size_t i : hopeful)
      Offer(updates.states[i], scorer.Of(updates.values(i)[weight]), updates.values(i));
  }

  void Flush(uint64_t* state, std::string& out) const override {
    SzlEncoder encoder(out);
    for (const Kept& kept : SortWorstFirst(state) | std::views::reverse) {
      encoder.PutNext();
      score_.PutWeight(kept.score, encoder);
      encoder.PutEncoded(kept.element().text());
    }
    encoder.PutEnd();
  }

  void Results(uint64_t* state, SzlResults& results) const override {
    for (const Kept& kept : SortWorstFirst(state) | std::views::reverse) {
      SzlEncoder row = results.AddRow();
      row.PutEncoded(kept.element().text());
      score_.PutWeight(kept.score, row);
    }
  }

  void Release(uint64_t* state) override {
    for (const Kept& kept : HeapIn(state)) allocated_ -= kept.element().Release();
    allocated_ -= HeapBytes(state[kSize]);
    delete[] HeapIn(state).data();
  }

 private:
  enum StateWord : uint8_t { kCutoff, kHeap, kSize, kStateWords };

  struct Kept {
    SmallText element() const { return SmallText(element_words.data()); }
    // Whether it is the better.
    bool operator<(const Kept& other) const {
      return score != other.score ? score > other.score : element().text() < other.element().text();
    }

    uint64_t score = 0;
    mutable std::array<uint64_t, SmallText::kWords> element_words = {};
  };

  static std::span<Kept> HeapIn(const uint64_t* state) {
    return {std::bit_cast<Kept*>(state[kHeap]), state[kSize]};
  }

  // In that order they are still a heap.
  static std::span<Kept> SortWorstFirst(const uint64_t* state) {
    const std::span<Kept> heap = HeapIn(state);
    std::sort(heap.rbegin(), heap.rend());
    return heap;
  }

  size_t CapacityFor(size_t size) const {
    return size == 0 ? 0 : std::min(limit_, std::bit_ceil(std::max<size_t>(size, 2)));
  }
  // With what malloc adds.
  size_t HeapBytes(size_t size) const {
    return size == 0 ? 0 : CapacityFor(size) * sizeof(Kept) + 16;
  }

  void Offer(uint64_t* state, uint64_t score, const Value* values) {
    if (score < state[kCutoff]) return;
    const std::string_view element = encoder_.Encode(values);
    std::span<Kept> heap = HeapIn(state);
    if (heap.size() < limit_) {
      heap = Lengthen(state);
    } else if (score > heap[0].score || element < heap[0].element().text()) {
      std::pop_heap(heap.begin(), heap.end());
    } else {
      return;
    }
    heap.back().score = score;
    allocated_ += heap.back().element().Assign(element);
    std::push_heap(heap.begin(), heap.end());
    if (heap.size() == limit_) state[kCutoff] = heap[0].score;
  }

  std::span<Kept> Lengthen(uint64_t* state) {
    const std::span<Kept> heap = HeapIn(state);
    if (heap.size() == CapacityFor(heap.size())) {
      Kept* const larger = new Kept[CapacityFor(heap.size() + 1)];
      std::ranges::copy(heap, larger);
      delete[] heap.data();
      state[kHeap] = std::bit_cast<uint64_t>(larger);
      allocated_ += HeapBytes(heap.size() + 1) - HeapBytes(heap.size());
    }
    ++state[kSize];
    return HeapIn(state);
  }

  Score score_;
  LeafEncoder encoder_;
  size_t limit_;
};

class ByWeightWriter final : public RankingWriter {
 public:
  ByWeightWriter(const SzlTableType& type, Best best)
      : RankingWriter(type, type.weight->type, best) {}

  std::unique_ptr<Accumulator> CreateAccumulator() const override {
    if (!HasOrderedWord(rank_type()) || type().parameter == 0) return nullptr;
    if (type().parameter == 1) return std::make_unique<BestAccumulator>(*this);
    return std::make_unique<HeapAccumulator>(*this);
  }
};

std::vector<SzlColumn> RankingColumns(const SzlTableType& type) {
  if (!type.weight) return {ElementColumn(type)};
  return {ElementColumn(type), WeightColumn(type)};
}

}  // namespace

RankingWriter::RankingWriter(const SzlTableType& type, SzlType rank_type, Best best)
    : AccumulatingWriter(type, RankingColumns(type)),
      rank_type_(std::move(rank_type)),
      best_(best) {}

std::unique_ptr<SzlTabEntry> RankingWriter::CreateEntry() const {
  return std::make_unique<RankingEntry>(*this);
}

Result<std::unique_ptr<SzlTabWriter>> CreateRankedByWeight(const SzlTableType& type,
                                                           RankingWriter::Best best) {
  if (!IsRank(type.weight->type)) return BadWeight(type, kRankNeeded);
  return std::make_unique<ByWeightWriter>(type, best);
}

}  // namespace szl
