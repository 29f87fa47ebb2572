#include "os/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "os/file.h"
#include "os/standard_streams.h"

namespace szl {
namespace {

// Line wrapping is off on the alternate screen, so the terminal itself cuts long lines.
constexpr std::string_view kEnterScreen = "\x1b[?1049h\x1b[?7l";
constexpr std::string_view kLeaveScreen = "\x1b[?7h\x1b[?1049l";

std::atomic<bool> was_asked_to_stop = false;
std::atomic<bool> is_on_full_screen = false;

void WriteIfOnFullScreen(std::string_view control) {
  if (is_on_full_screen) std::ignore = WriteAll(STDOUT_FILENO, control);
}

// Does what the signal would have done. Only after a suspension does the process go on.
void ActByDefault(int number) {
  WriteIfOnFullScreen(kLeaveScreen);
  const auto handler = std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  std::signal(number, handler);
  WriteIfOnFullScreen(kEnterScreen);
}

void OnStopSignal(int number) {
  if (was_asked_to_stop.exchange(true)) ActByDefault(number);
}

// A signal that the parent has us ignore, as for a background job, stays ignored.
void Handle(int number, void (*handler)(int)) {
  if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
}

}  // namespace

void CatchStopSignals() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, OnStopSignal);
}

bool WasAskedToStop() { return was_asked_to_stop; }

FullScreen::FullScreen() {
  for (const int number : {SIGHUP, SIGQUIT, SIGTSTP}) Handle(number, ActByDefault);
  is_on_full_screen = true;
  WriteIfOnFullScreen(kEnterScreen);
}

FullScreen::~FullScreen() {
  WriteIfOnFullScreen(kLeaveScreen);
  is_on_full_screen = false;
}

ScreenSize FullScreen::Size() {
  winsize size = {};
  const bool is_known =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0;
  return is_known ? ScreenSize{size.ws_row, size.ws_col} : ScreenSize();
}

Status FullScreen::Draw(std::string_view text) {
  // Each line is cleared just before it is written, which does not flicker as clearing all would.
  std::string frame = "\x1b[H";
  for (size_t row = 0, rows = Size().rows; row < rows && !text.empty(); ++row) {
    const std::string_view line = text.substr(0, text.find('\n'));
    frame.append(row == 0 ? "\x1b[2K" : "\r\n\x1b[2K").append(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (text.empty() && row + 1 < rows) frame += "\r\n\x1b[J";
  }
  return PrintOut(frame);
}

PipedInput AwaitPipedInput(std::chrono::milliseconds timeout) {
  const Result<File> input = File::Open(std::string(kStandardInputPath));
  if (!input.ok() || IsTerminal(StandardStream::kInput)) return PipedInput::kNone;
  if (const FileInfo info = input->Info(); info.is_regular())
    return info.size > input->Offset() ? PipedInput::kPresent : PipedInput::kEmpty;
  if (!input->AwaitInput(timeout)) return PipedInput::kPending;
  int waiting = 0;
  if (ioctl(input->descriptor(), FIONREAD, &waiting) != 0) return PipedInput::kNone;
  return waiting > 0 ? PipedInput::kPresent : PipedInput::kEmpty;
}

}  // namespace szl
