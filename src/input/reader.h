// Turns a job's files into blocks of records, for any number of threads. There is no reading
// thread: the workers do the reading, inside Next.
//
//   Block block;
//   while (reader.Next(block)) {
//     for (size_t i = 0; i < block.size(); ++i) Run(block.record(i));
//     if (!block.error.ok()) Fail(block.error);
//   }
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "input/block.h"
#include "input/options.h"
#include "input/read_position.h"

namespace szl {

// Checks the format's options and the encoding, before any file is read.
Status CheckInputOptions(const InputOptions& options);

// The sum of all blocks' stored_bytes to come, or none if a pipe is among the inputs. Fails for the
// first that is missing or a directory.
Result<std::optional<uint64_t>> MeasureInputs(std::span<const std::string> paths,
                                              const InputOptions& options = {});

// Whether a worker may begin on a later file while an earlier one is busy. It is how compressed
// files are read in parallel, and the price is output that must be held until its turn.
enum class Lookahead : uint8_t { kLaterFiles, kNone };

class FileReader;

class Reader {
 public:
  // The path `-` is standard input. Files are opened as they are needed.
  Reader(std::vector<std::string> paths, InputOptions options);

  // For files that are open already. In BlockIds they are numbered from `first_index`.
  Reader(std::vector<std::shared_ptr<FileReader>> files, size_t first_index, InputOptions options);
  ~Reader();

  // Fills `block`, waiting if need be, or returns false when none is left. A file's blocks are
  // given out in order, and after any error the other files still are. Any thread may call it.
  // `worker` is the caller's number, from 0.
  bool Next(Block& block, Lookahead lookahead = Lookahead::kLaterFiles, size_t worker = 0);

  // Gives out no more blocks that come after `id`, and wakes any thread that waits on a pipe for
  // one. Blocks already being read may still arrive.
  void StopAfter(BlockId id);

  // Makes every file end at its next chunk. So the blocks that are given out still have no gaps.
  void EndEarly();

  // In input order, for each file and member of an archive that has been read to its end.
  std::vector<InputSummary> Summaries() const;

 private:
  class Scheduler;

  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace szl
