// group: several aggregates of each key, found by one lookup. Each field of the element has its own
// aggregate (see group/aggregate.h), and a key's one row is the tuple of their results.
//
// A key may have more distinct values than memory holds. So its state can be written as a *head*
// and a *sequel* of pieces, each with some values of one aggregate. Each of those is a state in its
// own right, and merging them in any order gives back the whole.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/group/aggregate.h"

namespace szl {

class GroupWriter final : public AccumulatingWriter {
 public:
  // A state starts with this if it has a part for each aggregate. A piece starts with the number of
  // its aggregate, from 1.
  static constexpr uint64_t kEveryAggregate = 0;

  // Null for a table of any other kind.
  static const GroupWriter* Of(const SzlTabWriter& writer) {
    return dynamic_cast<const GroupWriter*>(&writer);
  }

  GroupWriter(const SzlTableType& type, std::vector<Aggregate> aggregates);

  std::unique_ptr<SzlTabEntry> CreateEntry() const override;  // It is a GroupEntry.
  std::unique_ptr<Accumulator> CreateAccumulator() const override;
  bool HasOneRow() const override { return true; }
  bool DependsOnOrder() const override { return Any(&Aggregate::depends_on_order); }

  std::span<const Aggregate> aggregates() const { return aggregates_; }
  bool has_places() const { return Any(&Aggregate::has_places); }
  bool has_bags() const { return Any(&Aggregate::has_bag); }

 private:
  bool Any(bool Aggregate::* trait) const;

  std::vector<Aggregate> aggregates_;
};

class GroupEntry final : public SzlTabEntry {
 public:
  explicit GroupEntry(const GroupWriter& writer);

  // Inputs come in the order of these calls.
  void Add(const SzlEmit& emit) override;
  Status Merge(std::string_view state) override;
  // Takes in a sequel as it was written. It is read when needed, until the entry is cleared.
  void MergeSequel(const PieceSource& sequel);

  // Only a sequel can fail to be read, so an entry that has one is flushed by the other two.
  void Flush(std::string& state) override;
  Status FlushWhole(std::string& state);
  // Writes the head, and then the sequel if the state is large.
  Status FlushInPieces(Origin origin, const PieceWriter& write);

  void Results(SzlResults& results) override;
  void Clear() override;
  size_t Memory() const override;

  // The greatest of its aggregates' places. Empty if they have none.
  std::string_view LastPlace() const;

  // What the bags hold of states that were merged.
  size_t ValueBytes();
  AggregateEntry& part(size_t aggregate) { return *parts_[aggregate]; }

 private:
  const GroupWriter& writer_;
  std::vector<std::unique_ptr<AggregateEntry>> parts_;
  std::string scratch_;
};

}  // namespace szl
