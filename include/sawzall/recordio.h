// A recordio file is a series of records, each preceded by its size as a varint.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sawzall/status.h"

namespace sawzall {

class SZL_EXPORT RecordReader {
 public:
  // Reads as `szl --use_recordio` does: "-" is standard input, and the file may be compressed.
  static Result<RecordReader> Open(const std::string& path);

  RecordReader(RecordReader&&) noexcept;
  RecordReader& operator=(RecordReader&&) noexcept;
  ~RecordReader();

  // The next record, valid until the next call, or none at the end of the file.
  Result<std::optional<std::string_view>> Read();

 private:
  struct State;

  explicit RecordReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

class SZL_EXPORT RecordWriter {
 public:
  // Creates the file, or empties it.
  static Result<RecordWriter> Open(const std::string& path);

  RecordWriter(RecordWriter&&) noexcept;
  RecordWriter& operator=(RecordWriter&&) noexcept;
  ~RecordWriter();

  // A record may hold up to 256 MiB.
  Status Write(std::string_view record);

  // The destructor closes the file too, but cannot report a failure.
  Status Close();

 private:
  struct State;

  explicit RecordWriter(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace sawzall
