// Makes blocks of the rows of one stream, without those that the program need not see.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/columnar/column_text.h"
#include "formats/columnar/row_filter.h"
#include "formats/columnar/row_tally.h"
#include "input/block.h"
#include "input/options.h"

namespace szl {

// What the program's tuples take from the top-level columns of a schema.
struct ColumnUse {
  // The options' row types must suit the schema.
  ColumnUse(const Column& schema, const InputOptions& options);

  std::vector<size_t> read;
  std::vector<size_t> read_as_text;
  std::vector<std::string> found_fields;  // See Block::Thinning.
};

// Every call of Fill must get the same Block, which nothing else may change in between.
class RowScan {
 public:
  // `options` must outlive it.
  RowScan(const InputOptions& options, std::shared_ptr<const InputSource> source,
          const Column& schema, std::optional<RowFilter> filter = {});

  // Whether it counts equal rows, and so gains from ranges of kRowsPerTally.
  bool tallies() const { return tallies_; }

  // Gives it more rows, when Fill has used up the last. The first has the number `first` in its
  // file. If they were picked from among others, `offsets` has each one's distance from `first`.
  void Add(RowRange rows, uint64_t first, const uint32_t* offsets = nullptr);

  // False if there are no more rows.
  bool Fill(Block& block);

 private:
  RowRange Take(int64_t count);
  void GiveText(RowRange& rows, Block& block);

  const InputOptions& options_;
  const std::shared_ptr<const InputSource> source_;
  const ColumnUse use_;
  std::optional<RowFilter> filter_;
  bool tallies_ = false;
  RowTally tally_;
  ColumnTexts texts_;

  RowRange rest_;
  uint64_t first_ = 0;
  const uint32_t* offsets_ = nullptr;

  // What the latest block refers to.
  std::vector<uint32_t> picks_;
  std::vector<uint32_t> repeats_;
  std::vector<uint64_t> numbers_;
};

}  // namespace szl
