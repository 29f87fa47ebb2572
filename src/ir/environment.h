// What the interpreter and native code agree on.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "ir/module.h"
#include "runtime/context.h"
#include "runtime/value.h"

namespace szl::ir {

inline constexpr uint32_t kMaxCallDepth = 100'000;

// One thread's view of a running Module. Native code reads it by offset.
struct Environment {
  Context* context = nullptr;
  void* const* routine_states = nullptr;
  Value* statics = nullptr;
  const Value* input = nullptr;
  uint64_t* profile = nullptr;  // A count for each Site, if the job is profiled.
  uintptr_t stack_limit = 0;    // No call is made from a frame below this address.
  Site site = Site::kNone;      // Of the latest call.
  // Set by another thread. Code looks at it in each loop and before each call of a function.
  std::atomic<bool> is_interrupted = false;
};

// Each of these returns false if the result is undefined. `depth` counts the calls in progress.
using NativeFunction = bool (*)(Environment* environment, Value* link, const Value* arguments,
                                Value* result, uint32_t depth);
// Finishes a call that the interpreter began, from the head of a loop.
using NativeResume = bool (*)(Environment* environment, Value* link, const Value* registers,
                              Value* result, uint32_t depth, Value* cells);

// Runs main on the records from `first` up to `last`, at least one, and returns the end of those
// that it ran. It stops early after a record that leaves more to clear up than it can. The caller
// clears up after the final record, and sets the Context's `position` for the first.
using NativeRecordLoop = const std::string_view* (*)(Environment* environment, Context* context,
                                                     const std::string_view* first,
                                                     const std::string_view* last);

// Throws FatalError for a call at `depth` that is too deep, or for which there is no stack.
[[noreturn]] void ThrowStackOverflow(uint32_t depth);

[[noreturn]] void ThrowInterrupted();

// The stack_limit for the calling thread.
uintptr_t StackLimit();

}  // namespace szl::ir
