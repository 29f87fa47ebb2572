// Decides when native code is worth its price, and gets it without making the job wait.
//
// Compiling pays once the interpreter has done, or is sure to do, about as much work as compiling
// costs. A job that ends sooner never loads LLVM, and one that ends soon after loses little.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/status.h"
#include "engine/program.h"
#include "interp/interpreter.h"
#include "jit/interface.h"
#include "os/thread.h"

namespace szl {

class NativeTier final : public Accelerator {
 public:
  NativeTier(const ir::Module& module, const EngineOptions& options);
  ~NativeTier() override;  // Waits for a compilation in progress.

  void ExpectInput(uint64_t bytes) { expected_bytes_ = bytes; }
  // Hears of input consumed, from which the work still to come is estimated.
  void AddInput(uint64_t bytes) { seen_bytes_.fetch_add(bytes, std::memory_order_relaxed); }

  const ir::NativeFunction* AddWork(uint64_t work) override;
  ir::NativeResume AtLoop(ir::FunctionId function, ir::Label loop, uint64_t work) override;

  // Null until there is native code.
  ir::NativeRecordLoop record_loop() const { return record_loop_; }
  bool is_native() const { return functions_ != nullptr; }
  Status status() const;

 private:
  struct Compiled {
    jit::Request request;
    std::unique_ptr<jit::Code> code;
  };

  void StartCompiling(const jit::Request& request);  // With the mutex held.
  void Compile(const jit::Request& request);

  const ir::Module& module_;
  const NativeMode mode_;
  const uint64_t price_;  // Of compiling, as work.

  std::atomic<uint64_t> work_ = 0;
  std::atomic<uint64_t> seen_bytes_ = 0;
  std::atomic<uint64_t> expected_bytes_ = 0;
  std::atomic<const ir::NativeFunction*> functions_ = nullptr;
  std::atomic<ir::NativeRecordLoop> record_loop_ = nullptr;

  mutable std::mutex mutex_;
  std::vector<Compiled> compiled_;
  Status status_;
  std::atomic<bool> is_compiling_ = false;
  Thread compiler_;
};

}  // namespace szl
