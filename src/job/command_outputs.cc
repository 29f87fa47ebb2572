#include "job/command_outputs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/read_file.h"
#include "base/write_all.h"
#include "job/excerpt.h"

namespace szl {
namespace {

std::string Describe(std::string_view command) { return "the command " + QuotedExcerpt(command); }

// SIGPIPE should end szl when its own reader goes away, but not when a command's does.
bool WriteWithoutSigpipe(int descriptor, std::string_view text) {
  sigset_t sigpipe;
  sigset_t before;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
  const bool written = WriteAll(descriptor, text);
  if (const timespec now{}; !written) sigtimedwait(&sigpipe, nullptr, &now);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return written;
}

}  // namespace

Status CommandOutputs::Write(std::string_view command, std::string_view text) {
  auto found = by_command_.find(command);
  if (found == by_command_.end()) {
    if (children_.size() == kMaxCommands) {
      return Error("cannot start {}: a job may run at most {} different commands",
                   Describe(command), kMaxCommands);
    }
    Child& child = children_.emplace_back(Child{.command = std::string(command)});
    found = by_command_.emplace(child.command, &child).first;
    SZL_RETURN_IF_ERROR(Start(child));
  }
  found->second->pending += text;
  return {};
}

Status CommandOutputs::Flush() {
  for (Child& child : children_) SZL_RETURN_IF_ERROR(Feed(child));
  return {};
}

Status CommandOutputs::Close() {
  Status first = Flush();
  for (Child& child : children_) {
    Status status = Wait(child);
    if (first.ok()) first = std::move(status);
  }
  by_command_.clear();
  children_.clear();
  return first;
}

Status CommandOutputs::Start(Child& child) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return SystemError("start", Describe(child.command));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  std::string shell = "sh";
  std::string option = "-c";
  char* const arguments[] = {shell.data(), option.data(), child.command.data(), nullptr};
  const int failure = posix_spawn(&child.id, "/bin/sh", &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (failure != 0) {
    close(ends[1]);
    errno = failure;
    return SystemError("start", Describe(child.command));
  }
  child.input = ends[1];
  return {};
}

Status CommandOutputs::Feed(Child& child) {
  const std::string text = std::exchange(child.pending, {});
  if (text.empty() || child.input < 0 || WriteWithoutSigpipe(child.input, text)) return {};
  return Wait(child);
}

Status CommandOutputs::Wait(Child& child) {
  if (child.input < 0) return {};
  close(std::exchange(child.input, -1));
  int outcome = 0;
  if (waitpid(child.id, &outcome, 0) < 0) return SystemError("wait for", Describe(child.command));
  if (WIFSIGNALED(outcome)) {
    return Error("{} was ended by a signal: {}", Describe(child.command),
                 strsignal(WTERMSIG(outcome)));
  }
  if (WEXITSTATUS(outcome) == 0) return {};
  return Error("{} failed with exit status {}", Describe(child.command), WEXITSTATUS(outcome));
}

}  // namespace szl
