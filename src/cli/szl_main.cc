#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string_view>
#include <vector>

#include "cli/commands.h"

namespace {

// Safe in a signal handler, and with no memory left.
void Say(std::string_view message) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
}

// Dying of the signal itself tells a calling shell to stop too. There is nothing to clean up:
// temporary files have no names.
void OnInterrupt(int signal) {
  Say(isatty(STDERR_FILENO) != 0 ? "\r\33[Kszl: interrupted\n" : "szl: interrupted\n");
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Any thread may run out of memory anywhere, and all that is left to do is to say so.
[[noreturn]] void OnTerminate() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    Say("szl: error: out of memory; a lower --memory_limit makes tables spill to disk sooner\n");
    std::_Exit(EXIT_FAILURE);
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "szl: internal error: %s\n", exception.what());
  }
  std::abort();
}

// Otherwise a file that we open could get the number of a closed stream, and its output. The
// stand-in is open the wrong way, so that using the stream still fails.
void ReserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::set_terminate(OnTerminate);
  ReserveStandardStreams();
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the status of a command would be lost.
  // A background job is started with interrupts ignored, and must stay so.
  if (std::signal(SIGINT, OnInterrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  // Makes a file past `ulimit -f` a failed write. Unlike SIG_IGN, commands do not inherit it.
  std::signal(SIGXFSZ, [](int) {});

  const int status = szl::Main(std::vector<std::string_view>(argv + 1, argv + argc));

  // The compiler's thread, or after a failure a worker, may still be running, so static objects
  // must not be destroyed.
  std::fflush(nullptr);
  std::_Exit(status);
}
