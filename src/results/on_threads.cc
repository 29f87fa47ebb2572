#include "results/on_threads.h"

#include <future>
#include <vector>

namespace szl {

void OnThreads(int threads, const std::function<void()>& work) {
  std::vector<std::future<void>> helpers;
  for (int i = 1; i < threads; ++i) helpers.push_back(std::async(work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace szl
