#include "job/standard_streams.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <mutex>

#include "base/read_file.h"
#include "base/write_all.h"
#include "output/safe_text.h"

namespace szl {
namespace {

constexpr std::string_view kEraseLine = "\r\33[K";

constinit std::mutex terminal_mutex;
constinit bool status_is_shown = false;
constinit bool line_is_unfinished = false;  // So a status would overwrite it.

bool WriteErr(std::string_view text) { return WriteAll(STDERR_FILENO, text); }

// The caller holds terminal_mutex.
void MakeWayFor(std::string_view text) {
  if (text.empty()) return;
  if (status_is_shown) WriteErr(kEraseLine);
  status_is_shown = false;
  line_is_unfinished = !text.ends_with('\n');
}

}  // namespace

Status PrintOut(std::string_view text) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  std::unique_lock lock(terminal_mutex, std::defer_lock);
  if (is_terminal) {
    lock.lock();
    MakeWayFor(text);
  }
  return WriteAll(STDOUT_FILENO, text) ? Status() : SystemError("write", "standard output");
}

bool PrintErr(std::string_view text) {
  const std::lock_guard lock(terminal_mutex);
  MakeWayFor(text);
  return WriteErr(text);
}

std::string RenderError(const Status& failure) {
  return failure.message().empty() ? ""
                                   : fmt::format("szl: error: {}\n", Printable(failure.message()));
}

void ShowStatus(std::string_view text) {
  const std::lock_guard lock(terminal_mutex);
  if (line_is_unfinished || (text.empty() && !status_is_shown)) return;
  // A line that wrapped could not be erased.
  if (winsize window{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    text = text.substr(0, window.ws_col - 1);
  }
  WriteErr(fmt::format("{}{}", kEraseLine, text));
  status_is_shown = !text.empty();
}

}  // namespace szl
