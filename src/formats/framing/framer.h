// The ways in which bytes divide into records.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "formats/framing/buffer.h"
#include "runtime/context.h"

namespace szl {

// What follows a text that is to be framed.
enum class FollowedBy : uint8_t {
  kUnknown,
  kGuessedBoundary,  // The place that GuessBoundary gave, or the end of a log that has gone quiet.
  kEndOfFile,
};

// A line that changes how later records are read, such as a header.
struct Directive {
  size_t next_record = 0;  // Its place among the records.
  std::string_view text;
};

// Lines that were passed over, because they do not begin like a record.
struct ForeignLines {
  uint64_t all = 0;
  uint64_t unindented = 0;  // The indented ones continue an earlier line, as in a stack trace.
};

struct Framed {
  size_t size = 0;  // The bytes that were used. At the end of the file all are, or `error` is set.
  uint64_t line_ends = 0;  // In those bytes.
  uint64_t state = 0;      // For the text that follows them.
  std::vector<Directive> directives;
  ForeignLines foreign_lines;
  bool needs_rewriting = false;  // Some record must go through Framer::Rewrite.
  Status error;                  // About the text after the bytes that were used.
};

// A file is read in chunks that are cut without regard to records, and many threads frame them at
// once. So a framer keeps nothing of its own between calls: see input/assembler.h.
class Framer {
 public:
  virtual ~Framer() = default;

  // Where a record probably starts, in state 0, judging by this chunk alone.
  virtual std::optional<size_t> GuessBoundary(std::string_view chunk) const = 0;

  // For a format that cannot guess: where in `chunk` the record that starts with `partial` ends, if
  // that is quick to tell. It spares copying the whole chunk.
  virtual std::optional<size_t> FindBoundary(std::string_view /*partial*/,
                                             std::string_view /*chunk*/) const {
    return std::nullopt;
  }

  // Appends the whole records of `text`, which is padded and starts between two of them. `state` is
  // whatever else the framer must know of the text before, such as that a JSON array is open.
  virtual Framed Frame(std::string_view text, uint64_t state, FollowedBy followed_by,
                       Buffer<std::string_view>& records) const = 0;

  // Whether a pause in live input ends the open record, as a guessed boundary does.
  virtual bool EndsRecordsAtPauses() const { return false; }

  // Called for each directive, in order.
  virtual Status Apply(std::string_view /*directive*/, InputSource& /*source*/) const { return {}; }

  // For a record that is not one stretch of the file, appends it to `out` and returns true.
  virtual bool Rewrite(std::string_view /*framed*/, Buffer<char>& /*out*/) const { return false; }

  // A hint for the "record too long" error, given the record or its start. May be empty.
  virtual std::string_view ExplainLength(std::string_view /*partial*/) const { return {}; }
};

}  // namespace szl
