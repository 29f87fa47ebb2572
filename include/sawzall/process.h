#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "sawzall/emitter.h"
#include "sawzall/executable.h"
#include "sawzall/status.h"

namespace sawzall {

// One emit to a table with a file() or proc() clause. `stdout` is the file "/dev/stdout".
struct Output {
  enum class Kind : uint8_t { kFile, kCommand };

  Kind kind = Kind::kFile;
  std::string_view name;
  std::string_view bytes;
};

struct ProcessOptions {
  size_t memory_limit = SIZE_MAX;  // For the values of one record, in bytes.
  // If it is not set, szl opens the files and starts the commands. The processes of one Executable
  // share them, so a file is emptied only by the first emit of all.
  std::function<Status(const Output&)> on_output;
};

// Runs an Executable on one record at a time. Use one for each thread.
class SZL_EXPORT Process {
 public:
  // The factory must last until Initialize returns.
  Process(Executable executable, EmitterFactory& factory, ProcessOptions options = {});
  Process(Process&&) noexcept;
  Process& operator=(Process&&) noexcept;
  ~Process();

  // Call once, before Run. The first process of an Executable computes the statics for all of them,
  // and is the one to receive anything that they emit.
  Status Initialize();

  // Gives getadditionalinput(label) a value, for the next record only.
  void SetAdditionalInput(std::string_view label, std::string_view value);

  // `key` is the program's `input_key`. A failure stops only this record; its earlier emits stand.
  Status Run(std::string_view record, std::string_view key = {});

  // Ends the process. If no other of its Executable is left, this closes the files and waits for
  // the commands. The destructor does so too, but cannot report a failure.
  Status Finish();

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace sawzall
