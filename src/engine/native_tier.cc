#include "engine/native_tier.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "engine/jit_loader.h"
#include "os/resources.h"

namespace szl {
namespace {

// In the interpreter's instructions, each of which takes about 3 ns more than native code.
constexpr uint64_t kPriceOfLoading = 4'000'000;
constexpr uint64_t kPricePerInstruction = 50'000;

// Beyond this, the price of compiling grows faster than the function.
constexpr uint64_t kLinearInstructions = 10'000;

constexpr std::chrono::microseconds kPauseForCompiler{500};

constexpr jit::Support kSupport = {
    [](Context* context, Object* object) { context->heap.Free(object); },
    ir::ThrowStackOverflow,
    ir::ThrowInterrupted,
};

uint64_t PriceOf(const ir::Module& module) {
  uint64_t price = kPriceOfLoading;
  for (const ir::Function& function : module.functions) {
    const uint64_t length = function.code.size();
    price += kPricePerInstruction * length * (kLinearInstructions + length) / kLinearInstructions;
  }
  return price;
}

// The two back ends count different things, so a profiled job does not change over.
NativeMode ModeFor(const ir::Module& module, const EngineOptions& options) {
  const bool can_change_over = !options.profile && jit::CanOptimize(module, {});
  return options.native == NativeMode::kAuto && !can_change_over ? NativeMode::kNever
                                                                 : options.native;
}

}  // namespace

NativeTier::NativeTier(const ir::Module& module, const EngineOptions& options)
    : module_(module), mode_(ModeFor(module, options)), price_(PriceOf(module)) {
  if (mode_ == NativeMode::kAlways)
    Compile({.with_statics = true, .counts_calls = options.profile});
}

NativeTier::~NativeTier() { compiler_.Join(); }

const ir::NativeFunction* NativeTier::AddWork(uint64_t work) {
  if (mode_ != NativeMode::kAuto || is_native()) return functions_;
  // Where the two share a core, the job gains more from the compiler's time than the interpreter's.
  if (is_compiling_) {
    static const bool has_one_core = AvailableCores() == 1;
    has_one_core ? std::this_thread::sleep_for(kPauseForCompiler) : std::this_thread::yield();
  }
  const uint64_t done = work_.fetch_add(work, std::memory_order_relaxed) + work;
  const uint64_t seen = seen_bytes_;
  const uint64_t times_more = seen == 0 ? 0 : expected_bytes_ / seen;
  if (done >= price_ / std::max<uint64_t>(times_more, 1)) {
    const std::lock_guard lock(mutex_);
    if (compiled_.empty()) StartCompiling({});
  }
  return functions_;
}

ir::NativeResume NativeTier::AtLoop(ir::FunctionId function, ir::Label loop, uint64_t work) {
  // A call that has looped for long is likely to go on, and native loops gain the most.
  if (mode_ != NativeMode::kAuto || work < price_ / 4) return nullptr;
  const jit::LoopId id = {function, loop};
  const std::lock_guard lock(mutex_);
  for (const Compiled& compiled : compiled_) {
    if (compiled.request.loop == id) return compiled.code->resume;
  }
  // Each further loop must have earned its own compilation.
  if (work >= price_ * compiled_.size()) StartCompiling({.loop = id});
  return nullptr;
}

Status NativeTier::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void NativeTier::StartCompiling(const jit::Request& request) {
  if (is_compiling_ || !status_.ok() || !jit::CanOptimize(module_, request)) return;
  Result<Thread> compiler = Thread::Start([this, request] { Compile(request); });
  status_ = compiler.status();  // Without a thread, the program stays interpreted.
  if (!compiler.ok()) return;
  compiler_ = *std::move(compiler);
  is_compiling_ = true;
}

void NativeTier::Compile(const jit::Request& request) {
  const Result<jit::Compile> compile = LoadJit();
  std::unique_ptr<jit::Code> code(compile.ok() ? (*compile)(module_, kSupport, request) : nullptr);

  const std::lock_guard lock(mutex_);
  is_compiling_ = false;
  if (code == nullptr) {
    status_ = compile.status();
  } else if (!code->error.empty()) {
    status_ = Error("cannot make native code: {}", code->error);
  } else {
    if (!is_native()) {
      functions_ = code->functions.data();
      record_loop_ = code->record_loop;
    }
    compiled_.push_back({request, std::move(code)});
  }
}

}  // namespace szl
