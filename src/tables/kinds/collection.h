#pragma once

#include <memory>

#include "tables/public_names.h"

namespace szl {

// An entry that keeps every element. `element` must outlive it.
std::unique_ptr<SzlTabEntry> NewCollectionEntry(const SzlType& element);

// The writer of collection, text and recordio: the kinds that keep every element, in order.
class CollectionWriter final : public SzlTabWriter {
 public:
  CollectionWriter(const SzlTableType& type, bool writes_to_mill);

  std::unique_ptr<SzlTabEntry> CreateEntry() const override;
  bool Aggregates() const override { return false; }
  bool WritesToMill() const override { return writes_to_mill_; }
  // Its pieces are put back in input order.
  bool DependsOnOrder() const override { return false; }

 private:
  bool writes_to_mill_;
};

}  // namespace szl
