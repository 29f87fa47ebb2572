// What a command that runs until it is stopped needs of signals and of the terminal.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "base/status.h"

namespace szl {

// From now on the first SIGINT or SIGTERM only makes WasAskedToStop true. A second ends the
// process.
void CatchStopSignals();
bool WasAskedToStop();

struct ScreenSize {
  bool operator==(const ScreenSize&) const = default;

  size_t rows = 24;
  size_t columns = 80;
};

// The terminal of standard output, on its alternate screen for as long as this lives. However the
// process is stopped, short of SIGKILL, the terminal is left as it was.
class FullScreen {
 public:
  FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen();

  static ScreenSize Size();

  // Replaces what is shown. Lines that do not fit are cut off.
  static Status Draw(std::string_view text);
};

enum class PipedInput : uint8_t {
  kNone,     // Standard input is a terminal or /dev/null, or is closed.
  kPending,  // It is a pipe whose writer has not written yet.
  kEmpty,
  kPresent,
};

// Waits up to `timeout` for the first byte of standard input, and takes none.
PipedInput AwaitPipedInput(std::chrono::milliseconds timeout);

}  // namespace szl
