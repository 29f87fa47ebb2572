// The rows of a `rows` table that is not sorted are final as soon as they are emitted. That allows
// two shortcuts, which go through the workers' transcripts and so keep to input order:
//
// - If it is the only table to be printed, each worker formats its rows, and they are never stored.
// - If it has a limit, and the records emit nothing else, the job ends when the limit is reached.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/program.h"
#include "job/options.h"
#include "job/ordering/recorder.h"
#include "output/print.h"
#include "runtime/sink.h"

namespace szl {

class StreamedTable {
 public:
  // Null if no table can stream. Otherwise its use in `options` becomes TableUse::kStream.
  // `arrival` is that of the records.
  static std::unique_ptr<StreamedTable> Plan(const Program& program, JobOptions& options,
                                             Arrival arrival);

  StreamedTable(RowView view, std::optional<uint64_t> limit)
      : view_(std::move(view)), has_limit_(limit), rows_left_(limit.value_or(UINT64_MAX)) {}

  // For one worker.
  std::unique_ptr<Sink> NewSink(Recorder& recorder) const;

  // The rest are for whoever replays transcripts. Add takes the text of a kRows or kCountedRow
  // event, which must stay as it is until the next Flush.
  void Add(std::string_view text);
  Status Flush(const ByteWriter& write);
  // Writes the header, if no row has.
  Status Finish(const ByteWriter& write);

 private:
  Status Write(std::string_view rows, const ByteWriter& write);

  const RowView view_;
  RowFormat format_;
  const bool has_limit_;
  std::atomic<uint64_t> rows_left_;
  std::string_view pending_;  // The one text since the last Flush, or else `gathered_`.
  std::string gathered_;
  bool has_written_ = false;
};

// How many rows of which table are all that the job needs of its input.
struct RowQuota {
  static std::optional<RowQuota> Plan(const Program& program, const JobOptions& options);

  size_t table;
  uint64_t rows;
};

}  // namespace szl
