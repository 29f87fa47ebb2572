#include "os/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "os/resources.h"

namespace szl {
namespace {

void (*interrupt_callback)() = nullptr;

// Dying of the signal itself tells a calling shell to stop too.
void OnInterrupt(int signal) {
  interrupt_callback();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// SIGPIPE should end szl when its own reader goes away, but not when a command's does.
bool WriteWithoutSigpipe(File& pipe, std::string_view text) {
  sigset_t sigpipe;
  sigset_t before;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
  const bool written = pipe.Write(text).ok();
  if (const timespec now{}; !written) sigtimedwait(&sigpipe, nullptr, &now);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return written;
}

std::string ResolveLink(const char* path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

// Otherwise a file that we open could get the number of a closed stream, and its output. The
// stand-in is open the wrong way, so that using the stream still fails.
void ReserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// glibc reserves 64 MiB of addresses for each thread's arena, which would use up `ulimit -v`.
void FitArenasToAddressSpace() {
  constexpr size_t kAddressesPerArena = size_t{512} << 20;
  constexpr size_t kPlenty = 1024;
  const size_t arenas = AddressSpaceLimit() / kAddressesPerArena;
  if (arenas < kPlenty) mallopt(M_ARENA_MAX, std::max(static_cast<int>(arenas), 1));
}

// Decoders free a buffer of a megabyte and soon ask for another. By default glibc gives its pages
// back in between, and each then costs a fault.
void KeepFreedPages() {
  constexpr int kMebibyte = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, 8 * kMebibyte);
  mallopt(M_TRIM_THRESHOLD, 16 * kMebibyte);
  mallopt(M_TOP_PAD, kMebibyte);
}

}  // namespace

Result<ShellCommand> ShellCommand::Start(std::string command, std::string name) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return SystemError("start", name);
  const File read_end(ends[0], name);
  File write_end(ends[1], name);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, read_end.descriptor(), STDIN_FILENO);
  std::string shell = "sh";
  std::string option = "-c";
  char* const arguments[] = {shell.data(), option.data(), command.data(), nullptr};
  pid_t id = 0;
  const int failure = posix_spawn(&id, "/bin/sh", &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return ShellCommand(id, std::move(write_end));
  errno = failure;
  return SystemError("start", name);
}

Status ShellCommand::Write(std::string_view text) {
  return text.empty() || !input_ || WriteWithoutSigpipe(*input_, text) ? Status() : Finish();
}

Status ShellCommand::Finish() {
  if (!input_) return {};
  const std::string name = input_->name();
  input_.reset();
  int outcome = 0;
  while (waitpid(process_id_, &outcome, 0) < 0) {
    if (errno != EINTR) return SystemError("wait for", name);
  }
  if (WIFSIGNALED(outcome)) {
    return Error("{} was ended by a signal: {}", name, strsignal(WTERMSIG(outcome)));
  }
  if (WEXITSTATUS(outcome) == 0) return {};
  return Error("{} failed with exit status {}", name, WEXITSTATUS(outcome));
}

Status ReplaceProcess(std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  return SystemError("run", arguments[0]);
}

std::string ProgramPath() { return ResolveLink("/proc/self/exe"); }

std::string InstalledPath(std::string_view name) {
  Dl_info info;
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&ResolveLink), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const std::filesystem::path self =
      *object->l_name == '\0' ? ProgramPath() : ResolveLink(object->l_name);
  return self.parent_path().parent_path() / name;
}

Result<void*> LoadSharedLibrary(const std::string& path, Binding binding) {
  const int flags = RTLD_LOCAL | (binding == Binding::kLazy ? RTLD_LAZY : RTLD_NOW);
  if (void* library = dlopen(path.c_str(), flags)) return library;
  return Status::Error(dlerror());
}

Result<void*> FindSymbol(void* library, const char* name) {
  if (void* symbol = dlsym(library, name)) return symbol;
  return Status::Error(dlerror());
}

void PrepareProcess(void (*on_interrupt)()) {
  ReserveStandardStreams();
  FitArenasToAddressSpace();
  KeepFreedPages();
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the status of a command would be lost.
  interrupt_callback = on_interrupt;
  // A background job is started with interrupts ignored, and must stay so.
  if (std::signal(SIGINT, OnInterrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  // Makes a file past `ulimit -f` a failed write. Unlike SIG_IGN, commands do not inherit it.
  std::signal(SIGXFSZ, [](int) {});
}

}  // namespace szl
