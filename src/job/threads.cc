#include "job/threads.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <thread>

#include "base/control_group.h"
#include "base/read_file.h"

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

std::string TextOrNothing(const std::string& path) {
  Result<std::string> text = ReadFile(path, 64);
  return text.ok() ? *std::move(text) : "";
}

// In cores, or not positive if the group has none.
double QuotaIn(const std::string& folder) {
  std::string text = TextOrNothing(folder + "/cpu.max");  // "quota period"
  if (text.empty()) {
    text = TextOrNothing(folder + "/cpu.cfs_quota_us");
    text += TextOrNothing(folder + "/cpu.cfs_period_us");
  }
  char* rest = nullptr;
  const double quota = std::strtod(text.c_str(), &rest);
  const double period = std::strtod(rest, nullptr);
  return period > 0 ? quota / period : 0;
}

void* RunBody(void* argument) {
  const std::unique_ptr<std::function<void()>> body(static_cast<std::function<void()>*>(argument));
  (*body)();
  return nullptr;
}

}  // namespace

int AvailableCores() {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<int>(std::thread::hardware_concurrency());
  for (const std::string& folder : ControlGroupFolders("cpu")) {
    if (const double quota = QuotaIn(folder); quota > 0) cores = std::min(cores, quota);
  }
  return std::max(1, static_cast<int>(std::ceil(cores)));
}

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
