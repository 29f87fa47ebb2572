// Makes blocks of records from one file's chunks, on many threads at once.
//
// Where a chunk's first record begins, and what number it has, depend on all the chunks before it.
// So a thread guesses a boundary, such as its chunk's first line end, and finds the records from
// there. Then it takes a short turn, in order: it frames what lies between the last chunk's records
// and its guess, numbers its records, and leaves its unfinished one for the next. Only if the guess
// was wrong, as it is inside a quoted cell, does the turn include framing the chunk again.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "input/block.h"
#include "input/options.h"
#include "input/read_position.h"
#include "os/ordered_gate.h"

namespace szl {

// Where a chunk stands in its file. After the last that has any bytes comes an empty one, the end.
struct ChunkPlace {
  uint64_t number = 0;

  // Set at the end. Unless it is FollowedBy::kEndOfFile, an unfinished record is left unread.
  std::optional<FollowedBy> end;
};

class Assembler {
 public:
  // `name` is for messages. `options` must outlive this.
  Assembler(std::unique_ptr<Framer> framer, std::string name, ReadPosition start,
            const InputOptions& options);

  // Takes a block with its text or an error, and fills in the records, and `is_last`. Returns false
  // if the file has ended in an earlier block. It waits for the earlier chunks, each of which must
  // be on its way here.
  bool Assemble(ChunkPlace place, Block& block);

  // Resumes from `position`. Call it before the first block. `directives` are the texts of the
  // position's directives, which are applied to its source.
  Status StartAt(ReadPosition position, std::span<const std::string> directives);

  // After the last block: the end of the last record.
  const ReadPosition& position() const { return position_; }
  bool has_unfinished_record() const { return !partial_.empty(); }

 private:
  struct Guess {
    size_t boundary = 0;
    Framed framed;
  };

  std::optional<Guess> FrameFrom(std::optional<size_t> boundary, Block& block) const;
  Status TakeTurn(std::optional<Guess> guess, FollowedBy followed_by, Block& block,
                  bool& needs_rewriting);
  bool FrameStraddler(const Guess& guess, Block& block, Framed& head);
  Status FrameInTurn(FollowedBy followed_by, Block& block, bool& needs_rewriting);
  bool IsWorthFraming() const;
  Status Advance(std::string_view text, const Framed& framed, size_t shift, Block& block);
  Status CheckLength(std::string_view record, size_t allowance) const;
  Status CheckForeignLines() const;
  Status CheckLastRow() const;
  Status Locate(const Status& failure) const;
  void KeepWantedRecords(Block& block) const;
  void Rewrite(Block& block) const;

  const std::unique_ptr<Framer> framer_;
  const std::string name_;
  const InputOptions& options_;

  OrderedGate<> gate_;  // Guards the rest.
  ReadPosition position_;
  Buffer<char> partial_;       // What has been read after `position_`.
  size_t fruitless_size_ = 0;  // The size of `partial_` when it was last found to hold no record.
  Buffer<std::string_view> straddler_records_;
  uint64_t unindented_foreign_lines_ = 0;
};

// For InputSource::id.
uint64_t NewSourceId();

}  // namespace szl
