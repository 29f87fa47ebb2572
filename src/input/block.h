#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arrow/row_stream.h"
#include "base/status.h"
#include "formats/framing/buffer.h"
#include "runtime/context.h"

namespace szl {

// A block's place in input order. Each file has at least one block, numbered from 0 without gaps.
struct BlockId {
  size_t file = 0;  // An index into the reader's paths.
  uint64_t sequence = 0;

  auto operator<=>(const BlockId&) const = default;
};

// Whole records that are consecutive in one file; there may be none. A worker keeps one Block and
// has the Reader fill it again and again. Where blocks end may differ between runs.
struct Block {
  size_t size() const { return records.size(); }
  std::string_view record(size_t index) const { return records[index]; }

  // The line on which a record starts, from 1; in a binary format, its number from 1. For messages:
  // it counts the line ends since the last record that it was asked about.
  uint64_t LineOf(size_t index) const;
  uint64_t LineAt(const char* place) const;

  // Calls `visit(index, source)` for each record, until that returns false.
  bool ForEachRecord(auto visit) const {
    for (size_t section = 0, i = 0; i < size(); ++i) {
      while (section + 1 < sections.size() && sections[section + 1].first <= i) ++section;
      if (!visit(i, *sections[section].source)) return false;
    }
    return true;
  }

  // The block that follows this one.
  BlockId successor() const {
    return is_last ? BlockId{id.file + 1, 0} : BlockId{id.file, id.sequence + 1};
  }

  BlockId id;
  bool is_last = false;  // Of its file.
  // Each section's source applies from its first record up to the next section. The first starts at
  // record 0.
  struct Section {
    size_t first = 0;
    std::shared_ptr<const InputSource> source;
  };
  std::vector<Section> sections;

  uint64_t first_record = 0;  // The number of record(0) in its file, from 0: its `input_key`.
  // Added to a record's number, gives a position that is unique in the job and increases in input
  // order.
  uint64_t position_base = 0;
  uint64_t stored_bytes = 0;  // This block's share of the file as stored: for progress.

  uint64_t foreign_lines = 0;  // Foreign lines that were skipped among its records.

  // A failure that comes after this block's records, and ends its file. It names the file.
  Status error;
  uint64_t error_line = 0;  // As LineOf counts. 0 if the file could not be opened.

  // In a columnar format, the records' cells. A row group is too large to decode at once, so its
  // block is run many times: `refill` replaces the records by the next, or returns false.
  RowRange rows;
  std::function<bool(Block&)> refill;

  // The rows that InputOptions::row_plan filtered out or merged.
  struct Thinning {
    uint64_t spared_records = 0;
    std::span<const uint64_t> record_numbers;  // Of the remaining rows. Empty if all remain.
    std::span<const uint32_t> repeats;  // If equal rows are merged, how many each stands for.
    std::span<const std::string> found_fields;  // Fields that converting any row would find.
  } thinning;

  // The rest is the reader's.
  Buffer<std::string_view> records;
  Buffer<char> text;       // A chunk of the file, cut without regard to records.
  Buffer<char> straddler;  // What precedes the first boundary in `text`, from earlier chunks too.
  size_t boundary = 0;
  uint64_t straddler_line = 0;  // The lines on which those two start. 0 in a binary format.
  uint64_t boundary_line = 0;

  // If the format has rewritten some records: their text, and each record as it was framed.
  Buffer<char> rewritten;
  Buffer<std::string_view> framed;

  // How far LineOf has counted after the boundary.
  mutable struct {
    size_t bytes = 0;
    uint64_t line_ends = 0;
  } counted;
};

}  // namespace szl
