#pragma once

#include "tables/group/aggregate.h"

namespace szl {

// The entry of an aggregate whose state is a list of values.
class BagEntry : public AggregateEntry {
 public:
  void Merge(SzlDecoder& state) final { bag_.Merge(state); }
  Status Flush(Origin /*origin*/, SzlEncoder& state) final { return AllValues()->Flush(state); }
  ValueBag* AllValues() override { return &bag_; }
  void Clear() override { bag_.Clear(); }
  size_t Memory() const final { return sizeof *this + bag_.Memory(); }

 protected:
  BagEntry(const SzlType& type, ValueBag::Repeats repeats) : bag_(type, repeats) {}

  ValueBag bag_;
};

}  // namespace szl
