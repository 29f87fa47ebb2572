#pragma once

#include <functional>

namespace szl {

// Runs `work` on this thread and on `threads - 1` others, or as many as can be started, and waits
// for them all. An exception from any is thrown again here.
void OnThreads(int threads, const std::function<void()>& work);

}  // namespace szl
