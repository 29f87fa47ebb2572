#pragma once

#include <atomic>
#include <string>

#include "input/readers/record_reader.h"

namespace szl {

// How likely a log is to grow, which decides whether its last bytes count as a whole record.
enum class Growth : uint8_t {
  kActive,  // A record waits until the next has begun, or until its line end if it has one line.
  kPaused,  // A record of several lines, such as a stack trace, is whole. Half a line still waits.
  kEnded,   // The last bytes are a record, as in any finished file.
};

// A file of records that may still be written to or truncated, and that can be read on from where
// an earlier reading ended. Offsets are those of ReadPosition.
class LogReader final : public RecordReader {
 public:
  LogReader(const ReadingState& state, Growth growth, bool is_compressed)
      : RecordReader(state), growth_(growth), is_compressed_(is_compressed) {}

  Status Open(OpenFile content) override;

  // Before the first chunk: `size` bytes, or fewer if the log ends first. If the log is decoded,
  // `offset` must not be less than that of the call before.
  Result<std::string_view> Peek(uint64_t offset, size_t size);

  // Restricts reading to the range from `position` up to `end`, which is the end of a record, or to
  // the end of the log. Call it before the first chunk, and do not Peek beyond `position` before.
  // `directives` are the texts of the position's directives. `position.source` is ignored, as is
  // the whole position if its offset is 0.
  Status Select(ReadPosition position, std::span<const std::string> directives,
                std::optional<uint64_t> end);

  bool is_compressed() const { return is_compressed_; }
  // Whether offsets are not the file's own, as when it is compressed.
  bool is_decoded() const { return is_compressed_ || content_.is_decoded; }

  // Whether a Peek has come to where the file is cut short.
  bool has_peeked_past_end() const { return has_peeked_past_end_; }

  // After the last block: whether it stopped short, on request or because the file is not all
  // there.
  bool was_cut_short() const { return !has_reached_end_; }
  // After the last block: whether bytes are left over that are no whole record yet.
  bool has_unfinished_record() const { return assembler_ && assembler_->has_unfinished_record(); }
  // After the last block: whether the last record was taken although it has no line end.
  bool has_ended_inside_line() const;

 private:
  Status ReadRange(Chunk& chunk) const override { return ReadWithinRange(chunk); }
  Status ReadNext(Chunk& chunk) override;
  void End(Chunk& chunk) override;
  Status SkipTo(uint64_t offset);
  // Whether a failure is only that the file is not all there yet, or has just been truncated.
  bool MayBeUnfinished() const;
  // Whether the end of the bytes is taken for the end of a record.
  bool ends_records() const {
    return !is_cut_at_end_ && (growth_ == Growth::kEnded || is_compressed_);
  }

  const Growth growth_;
  const bool is_compressed_;
  uint64_t header_size_ = 0;
  std::optional<uint64_t> end_;
  bool is_cut_at_end_ = false;  // Whether the log has bytes after `end_`.
  bool has_peeked_past_end_ = false;
  std::string peeked_;
  std::atomic<bool> has_reached_end_ = false;
};

}  // namespace szl
