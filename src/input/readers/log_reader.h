#pragma once

#include <atomic>
#include <string>

#include "input/readers/record_reader.h"

namespace szl {

// How likely a log is to get more bytes, which decides what its last bytes are taken for.
enum class Growth : uint8_t {
  kActive,  // A record waits until the next has begun, or until its line end if it has one line.
  kPaused,  // A record of several lines, such as a stack trace, is whole. Half a line still waits.
  kEnded,   // The end is that of any file.
};

// A file of records that may still be written to or truncated, and that can be read on from where
// an earlier reading ended. Offsets are those of ReadPosition.
class LogReader final : public RecordReader {
 public:
  LogReader(const ReadingState& state, Growth growth) : RecordReader(state), growth_(growth) {}

  Status Open(OpenFile content) override;

  // Before the first chunk: `size` bytes, or fewer if the log ends first. If the log is decoded,
  // `offset` must not be less than that of the call before.
  Result<std::string_view> Peek(uint64_t offset, size_t size);

  // Before the first chunk, and after no Peek beyond `position`: makes the chunks go from there up
  // to `end`, which is the end of a line, or else to the end of the log.
  Status Select(ReadPosition position, std::optional<uint64_t> end);

  // What the header says of the records. Null if the log could not be opened.
  const InputSource* first_source() const { return assembler_ ? &content_.source : nullptr; }

  // Whether offsets are not the file's own, as when it is compressed.
  bool is_decoded() const { return content_.is_decoded; }

  // Whether a failure is only that the file is not all there yet, or has just been truncated.
  bool MayBeUnfinished() const;

  // After the last block: whether it stopped short, at a failure of that kind or on request.
  bool was_cut_short() const { return !has_reached_end_; }
  // After the last block: whether bytes are left over that are no whole record yet.
  bool has_unfinished_record() const { return assembler_ && assembler_->has_unfinished_record(); }
  // Whether the end of the bytes is taken for the end of a record.
  bool ends_records() const { return growth_ == Growth::kEnded || is_compressed_; }

 private:
  Status ReadRange(Chunk& chunk) const override { return ReadWithinRange(chunk); }
  Status ReadNext(Chunk& chunk) override;
  void End(Chunk& chunk) override;
  Status SkipTo(uint64_t offset);

  const Growth growth_;
  bool is_compressed_ = false;
  uint64_t header_size_ = 0;
  std::optional<uint64_t> end_;
  std::string peeked_;
  std::atomic<bool> has_reached_end_ = false;
};

}  // namespace szl
