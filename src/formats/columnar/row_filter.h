// Applies a RowPlan's condition to the statistics and the cells of a Parquet file.
//
// A row is dropped only where the program could not have failed on it either. So the filter stands
// aside unless the columns' types, or else the statistics, show that every row converts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "arrow/files.h"
#include "formats/columnar/cell_plan.h"
#include "formats/columnar/row_plan.h"
#include "formats/columnar/scalar_reader.h"

namespace szl {

enum class GroupVerdict : uint8_t {
  kRunAll,  // Each row must be run.
  kFilter,
  kSkip,
};

// One for each row group.
std::vector<GroupVerdict> JudgeRowGroups(const RowPlan& plan, const ArrowFile& file);

// The leaves of the file that the condition tests.
std::vector<uint8_t> TestedLeaves(const RowPlan& plan, const Column& schema);

// For the rows of one group whose verdict is kFilter. They need only the columns that are tested.
class RowFilter {
 public:
  // The columns of `file_schema` are found in `schema` by their names.
  RowFilter(const RowPlan& plan, const Column& file_schema, const Column& schema);

  // Keeps only the `picks` that meet the condition. They are ascending row offsets from
  // `rows.first`.
  void Narrow(const RowRange& rows, std::vector<uint32_t>& picks) {
    Narrow(condition_, /*wanted=*/true, rows, picks);
  }

 private:
  // What a test gives for each entry of a dictionary.
  struct EntryResults {
    const RowCondition* test = nullptr;
    const ArrowArray* dictionary = nullptr;
    std::shared_ptr<const void> batch;
    std::vector<uint8_t> results;
  };

  void Narrow(const RowCondition& condition, bool wanted, const RowRange& rows,
              std::vector<uint32_t>& picks);
  void Test(const RowCondition& test, const RowRange& rows, const CellRange& cells);
  const std::vector<uint8_t>& TestEntries(const RowCondition& test, const RowRange& rows,
                                          const CellRange& codes);
  void TestScalars(const RowCondition& test, const CellRange& cells);

  const RowCondition& condition_;
  ScalarReader scalars_;
  std::vector<size_t> columns_;   // Of each field of the tuple.
  std::vector<uint8_t> results_;  // Of the latest test, for each of its cells.
  std::vector<EntryResults> entry_results_;
};

}  // namespace szl
