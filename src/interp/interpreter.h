#pragma once

#include <cstdint>
#include <vector>

#include "ir/environment.h"
#include "ir/module.h"

namespace szl {

// The interpreter's way to something faster. Work is counted in instructions, roughly. It is called
// from every thread.
class Accelerator {
 public:
  virtual ~Accelerator() = default;

  // Hears of work done. Returns native code for every function, by index, once there is some.
  virtual const ir::NativeFunction* AddWork(uint64_t work) = 0;

  // Hears that one call has by now spent `work` in its own loops, and is at the head of `loop`.
  // Returns native code that finishes the call from there, if there is some.
  virtual ir::NativeResume AtLoop(ir::FunctionId function, ir::Label loop, uint64_t work) = 0;
};

// Runs a Module on one thread.
class Interpreter {
 public:
  Interpreter(const ir::Module& module, ir::Environment& environment, Accelerator& accelerator);

  // Runs a function that has no parameters or result, as native code if there is some.
  void Run(ir::FunctionId id) { Call(id, nullptr, nullptr, nullptr, 0); }

  // The same, for a function that is run on one part of a long task after another. Its loops count
  // as if they had gone on from the earlier runs.
  void RunPart(ir::FunctionId id);

  // Asks the accelerator now, rather than after some work.
  void Poll();

  // From now on, counts for each Site the instructions executed, or native code's calls.
  void StartProfile() {
    profile_.resize(module_.sites.size() + 1);
    environment_.profile = profile_.data();
  }
  const std::vector<uint64_t>& profile() const { return profile_; }

 private:
  bool Call(ir::FunctionId id, Value* link, const Value* arguments, Value* result, uint32_t depth) {
    if (native_ != nullptr && native_[Index(id)] != nullptr) {
      return native_[Index(id)](&environment_, link, arguments, result, depth);
    }
    return profile_.empty() ? Interpret<false>(id, link, arguments, result, depth)
                            : Interpret<true>(id, link, arguments, result, depth);
  }

  template <bool kProfile>
  bool Interpret(ir::FunctionId id, Value* link, const Value* arguments, Value* result,
                 uint32_t depth);

  const ir::Module& module_;
  ir::Environment& environment_;
  Accelerator& accelerator_;
  std::vector<const ir::Function*> functions_;
  const ir::NativeFunction* native_ = nullptr;
  uint64_t unreported_work_ = 0;
  ir::FunctionId parted_ = ir::FunctionId::kStatics;  // That of the latest RunPart.
  uint64_t work_of_parts_ = 0;                        // What has been reported since its first.
  std::vector<uint64_t> profile_;
};

}  // namespace szl
