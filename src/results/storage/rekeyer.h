// Makes a table of items that come in any order, in bounded memory. Those with equal keys merge.
#pragma once

#include <string_view>

#include "base/status.h"
#include "results/merge/merged_item.h"
#include "results/options.h"
#include "results/results.h"
#include "results/storage/packed_items.h"
#include "results/storage/spill.h"

namespace szl {

class Rekeyer {
 public:
  // The new table is like `model`, but has none of its runs.
  Rekeyer(ResultTable model, const ResultOptions& options);

  Status Add(const PackedItem& item);
  // Adds the state of `item` under `key`.
  Status Move(MergedItem& item, std::string_view key, Origin origin = kKeepPlaces);

  Result<ResultTable> Finish();

 private:
  std::shared_ptr<const Run> TakeBatch();
  Status SpillBatch();

  ResultTable table_;
  const ResultOptions options_;
  SpillFile spill_;
  PackedItems batch_;
};

}  // namespace szl
