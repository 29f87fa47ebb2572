// The ways in which bytes divide into records. To add one, implement Framer and name it in Framing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/status.h"
#include "input/buffer.h"

namespace szl {

// A file's text comes in chunks that are cut without regard to records. The const functions deal
// with the records inside a chunk, on many threads at once. The others deal with the one record
// that straddles a cut, and are called for one chunk at a time, in order.
class Framer {
 public:
  struct Framed {
    size_t size = 0;         // The bytes up to the end of the last whole record.
    uint64_t line_ends = 0;  // In all of the text. Only for rows that span lines.
  };

  virtual ~Framer() = default;

  // Where the straddling record probably ends, if that can be told from this chunk alone.
  virtual std::optional<size_t> GuessBoundary(std::string_view chunk) const = 0;

  // Appends the whole records of `text`, which begins with one.
  virtual Framed Frame(std::string_view text, Buffer<std::string_view>& records) const = 0;

  // Appends to `partial` the part of `chunk` that belongs to it. If that completes the record,
  // returns the size of the part.
  virtual Result<std::optional<size_t>> Complete(Buffer<char>& partial, std::string_view chunk) = 0;

  // Completes a record that the end of the file has cut off, or says why that is an error.
  virtual Status CompleteLast(Buffer<char>& partial) = 0;

  // The record in what was completed, unless it is one to be skipped.
  virtual std::optional<std::string_view> Unwrap(std::string_view completed) const = 0;

  // What may have made this record, or the start of it, so long. Empty if nothing comes to mind.
  virtual std::string_view ExplainLength(std::string_view partial) const = 0;
};

std::unique_ptr<Framer> NewLineFramer(bool starts_mid_file);
std::unique_ptr<Framer> NewCsvFramer(std::string_view header, char delimiter);
std::unique_ptr<Framer> NewRecordioFramer(size_t max_record_size);

}  // namespace szl
