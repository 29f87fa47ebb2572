#include "job/threads.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace szl {
namespace {

// Only the pages that a program touches take memory, but all count towards `ulimit -v` and `-d`.
size_t StackSize(int threads) {
  rlim_t size = rlim_t{256} << 20;
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) size = std::min(size, limit.rlim_cur / 8 / threads);
  }
  return std::max(size, rlim_t{8} << 20);
}

void* RunBody(void* argument) {
  const std::unique_ptr<std::function<void()>> body(static_cast<std::function<void()>*>(argument));
  (*body)();
  return nullptr;
}

}  // namespace

Status StartThread(std::function<void()> body, int threads) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, StackSize(threads));
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  auto* const argument = new std::function<void()>(std::move(body));
  pthread_t thread;
  const int failure = pthread_create(&thread, &attributes, RunBody, argument);
  pthread_attr_destroy(&attributes);
  if (failure == 0) return {};
  delete argument;
  return Error("cannot start a thread: {}; try fewer --threads", std::strerror(failure));
}

}  // namespace szl
