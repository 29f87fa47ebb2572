// The door of the JIT. It is a module loaded on demand, since merely linking LLVM would add more to
// every start than most jobs take.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/environment.h"
#include "ir/module.h"

namespace szl::jit {

struct LoopId {
  ir::FunctionId function;
  ir::Label head;

  bool operator==(const LoopId&) const = default;
};

// What native code calls besides routines. The module itself links none of the runtime.
struct Support {
  void (*free_object)(Context* context, Object* object);
  void (*throw_stack_overflow)(uint32_t depth);
  void (*throw_interrupted)();
};

struct Request {
  bool with_statics = false;   // They run once, so they are seldom worth compiling.
  bool counts_calls = false;   // Each call of a routine adds one to Environment::profile.
  std::optional<LoopId> loop;  // Where the interpreter is to hand over a call in progress.
};

inline bool IsRequested(const Request& request, size_t function) {
  return request.with_statics || function != Index(ir::FunctionId::kStatics);
}

// The optimiser's time and memory grow with the square of a function's length. Past this one, about
// 1,200 lines, it is left out, and the code is then no faster than the interpreter.
inline bool CanOptimize(const ir::Module& module, const Request& request) {
  constexpr size_t kLongestFunction = 25'000;
  for (size_t i = 0; i < module.functions.size(); ++i) {
    const bool is_compiled =
        IsRequested(request, i) || (request.loop && Index(request.loop->function) == i);
    if (is_compiled && module.functions[i].code.size() > kLongestFunction) return false;
  }
  return true;
}

// Native code, which lives as long as this does.
struct Code {
  virtual ~Code() = default;

  std::string error;  // If it is set, there is no code.
  // By index. Main, which only `record_loop` runs, and any that was not compiled are null.
  std::vector<ir::NativeFunction> functions;
  ir::NativeRecordLoop record_loop = nullptr;
  ir::NativeResume resume = nullptr;
};

// Any thread may call it.
using Compile = Code* (*)(const ir::Module& module, const Support& support, const Request& request);

// The name includes the release, since the types above are not a stable interface.
#define SZL_JIT_ENTRY szl_jit_compile_1_1

}  // namespace szl::jit
