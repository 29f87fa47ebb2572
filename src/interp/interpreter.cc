#include "interp/interpreter.h"

#include <alloca.h>

#include <bit>
#include <utility>

#include "runtime/numbers.h"

namespace szl {
namespace {

using ir::Op;
using ir::Reg;

constexpr uint64_t kWorkBetweenPolls = 1 << 16;

// Word by word: see CMakeLists.txt.
void Copy(Value& to, const Value& from) {
  to.word = from.word;
  to.extent = from.extent;
  to.owner = from.owner;
}

uint64_t Bits(double value) { return std::bit_cast<uint64_t>(value); }

template <class T>
T& At(const Value& address, uint64_t offset) {
  return *reinterpret_cast<T*>(address.pointer<char>() + offset);
}

uint64_t Address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

}  // namespace

Interpreter::Interpreter(const ir::Module& module, ir::Environment& environment,
                         Accelerator& accelerator)
    : module_(module), environment_(environment), accelerator_(accelerator) {
  for (const ir::Function& function : module.functions) functions_.push_back(&function);
}

void Interpreter::RunPart(ir::FunctionId id) {
  if (std::exchange(parted_, id) != id) work_of_parts_ = 0;
  Run(id);
}

void Interpreter::Poll() {
  if (environment_.is_interrupted) ir::ThrowInterrupted();
  work_of_parts_ += unreported_work_;
  native_ = accelerator_.AddWork(std::exchange(unreported_work_, 0));
}

// One long switch, with its lambdas inlined, so that the frame and the position stay in machine
// registers.
template <bool kProfile>
// NOLINTNEXTLINE(readability-function-size)
bool Interpreter::Interpret(ir::FunctionId id, Value* link, const Value* arguments, Value* result,
                            uint32_t depth) {
  const ir::Function& function = *functions_[Index(id)];
  const size_t frame_size =
      (function.registers.size() + function.cell_count + function.most_arguments) * sizeof(Value);
  if (depth > 0 && Address(__builtin_frame_address(0)) < environment_.stack_limit + frame_size) {
    ir::ThrowStackOverflow(depth);
  }
  auto* const registers = static_cast<Value*>(alloca(frame_size));
  Value* const cells = registers + function.registers.size();
  Value* const outgoing = cells + function.cell_count;
  for (uint32_t i = 0; i < function.parameter_count; ++i) Copy(registers[i], arguments[i]);

  Context& context = *environment_.context;
  const ir::Instruction* const code = function.code.data();
  const ir::Instruction* in = code;
  const ir::Instruction* straight_from = code;  // Where work was last counted.
  uint64_t work = 0;
  uint64_t polled_work = 0;
  const uint64_t earlier_work = id == parted_ ? work_of_parts_ : 0;
  uint64_t next_poll = earlier_work == 0 ? kWorkBetweenPolls : 0;

  const auto dst = [&]() -> Value& { return registers[Index(in->dst)]; };
  const auto a = [&]() -> const Value& { return registers[Index(in->a)]; };
  const auto b = [&]() -> const Value& { return registers[Index(in->b)]; };
  // Leaves `in` just before the target, for the loop to advance.
  const auto jump = [&]() __attribute__((always_inline)) {
    work += in - straight_from + 1;
    straight_from = code + function.labels[Index(in->target)];
    in = straight_from - 1;
  };
  const auto call = [&](auto callee) __attribute__((always_inline)) {
    const Reg* const sources = function.arguments.data() + in->first_argument;
    for (uint32_t i = 0; i < in->argument_count; ++i) {
      Copy(outgoing[i], registers[Index(sources[i])]);
    }
    if (in->site != ir::Site::kNone) environment_.site = in->site;
    Value returned;
    if (!callee(returned)) [[unlikely]] {
      jump();
    } else if (in->dst != Reg::kNone) {
      Copy(dst(), returned);
    }
  };
  const auto invoke = [&](uint64_t callee, uint64_t callee_link) __attribute__((always_inline)) {
    call([=, this](Value& returned) {
      if (depth == ir::kMaxCallDepth) ir::ThrowStackOverflow(depth);
      return Call(static_cast<ir::FunctionId>(callee), Value{callee_link}.pointer<Value>(),
                  outgoing, &returned, depth + 1);
    });
  };
  const auto finish = [&](bool defined) __attribute__((always_inline)) {
    unreported_work_ += work + (in - straight_from) - polled_work;
    if (unreported_work_ >= kWorkBetweenPolls) [[unlikely]]
      Poll();
    return defined;
  };

  for (;; ++in) {
    if constexpr (kProfile) {
      if (in->site != ir::Site::kNone) ++profile_[Index(in->site)];
    }
    // clang-format off
    switch (in->op) {
      case Op::kWord: dst().word = in->immediate; break;
      case Op::kConstant: Copy(dst(), module_.constants[in->immediate]); break;
      case Op::kUnwrap:
      case Op::kMoveWord: dst().word = a().word; break;
      case Op::kMoveValue: Copy(dst(), a()); break;

      case Op::kAdd: dst().word = a().word + b().word; break;
      case Op::kSubtract: dst().word = a().word - b().word; break;
      case Op::kMultiply: dst().word = a().word * b().word; break;
      case Op::kDivide: dst().word = a().as_int() / b().as_int(); break;
      case Op::kRemainder: dst().word = a().as_int() % b().as_int(); break;
      case Op::kDivideUnsigned: dst().word = a().word / b().word; break;
      case Op::kRemainderUnsigned: dst().word = a().word % b().word; break;
      case Op::kShiftLeft: dst().word = a().word << (b().word % 64); break;
      case Op::kShiftRight: dst().word = a().word >> (b().word % 64); break;
      case Op::kAnd: dst().word = a().word & b().word; break;
      case Op::kOr: dst().word = a().word | b().word; break;
      case Op::kXor: dst().word = a().word ^ b().word; break;
      case Op::kEqual: dst().word = a().word == b().word; break;
      case Op::kNotEqual: dst().word = a().word != b().word; break;
      case Op::kLess: dst().word = a().as_int() < b().as_int(); break;
      case Op::kLessEqual: dst().word = a().as_int() <= b().as_int(); break;
      case Op::kLessUnsigned: dst().word = a().word < b().word; break;
      case Op::kLessEqualUnsigned: dst().word = a().word <= b().word; break;

      case Op::kAddFloat: dst().word = Bits(a().as_float() + b().as_float()); break;
      case Op::kSubtractFloat: dst().word = Bits(a().as_float() - b().as_float()); break;
      case Op::kMultiplyFloat: dst().word = Bits(a().as_float() * b().as_float()); break;
      case Op::kDivideFloat: dst().word = Bits(a().as_float() / b().as_float()); break;
      case Op::kEqualFloat: dst().word = a().as_float() == b().as_float(); break;
      case Op::kNotEqualFloat: dst().word = a().as_float() != b().as_float(); break;
      case Op::kLessFloat: dst().word = a().as_float() < b().as_float(); break;
      case Op::kLessEqualFloat: dst().word = a().as_float() <= b().as_float(); break;
      case Op::kIntToFloat: dst().word = Bits(static_cast<double>(a().as_int())); break;
      case Op::kFloatToInt: dst().word = TruncateToInt(a().as_float()); break;

      case Op::kSize: dst().word = a().size(); break;
      case Op::kCharacters: dst().word = a().characters(); break;
      case Op::kIsExclusive: dst().word = IsExclusive(a()); break;
      case Op::kRetain: Retain(a()); break;
      case Op::kRelease: context.heap.Release(a()); break;
      case Op::kClear: dst() = Value{}; break;

      case Op::kWrap: dst() = {a().word}; break;
      case Op::kInput: Copy(dst(), context.input); break;
      case Op::kStatics: dst().word = Address(environment_.statics); break;
      case Op::kCells: dst().word = Address(cells); break;
      case Op::kLink: dst().word = Address(link); break;
      case Op::kOffset: dst().word = a().word + b().word * in->immediate; break;
      case Op::kLoadByte: dst().word = At<uint8_t>(a(), 0); break;
      case Op::kLoadWord: dst().word = At<uint64_t>(a(), in->immediate); break;
      case Op::kLoadValue: Copy(dst(), At<Value>(a(), in->immediate)); break;
      case Op::kStoreByte: At<uint8_t>(a(), 0) = b().word; break;
      case Op::kStoreWord: At<uint64_t>(a(), in->immediate) = b().word; break;
      case Op::kStoreValue: Copy(At<Value>(a(), in->immediate), b()); break;

      case Op::kJump: jump(); break;
      case Op::kJumpIf: if (a().word != 0) jump(); break;
      case Op::kJumpUnless: if (a().word == 0) jump(); break;
      case Op::kJumpIfAbsent: if (a().is_absent()) jump(); break;
      case Op::kJumpIfOutside: if (a().word >= b().size()) jump(); break;

      case Op::kInvoke: invoke(in->immediate, a().word); break;
      case Op::kInvokeClosure: invoke(a().word, a().extent); break;
      case Op::kClosure: dst() = {in->immediate, a().word}; break;
      case Op::kReturnUndefined: return finish(false);
        // clang-format on

      case Op::kReturn:
        if (in->a != Reg::kNone) Copy(*result, a());
        return finish(true);

      case Op::kCall:
        call([&, index = in->immediate](Value& returned) {
          const Routine::Function routine = module_.routines[index].routine.function;
          return routine(environment_.routine_states[index], context, outgoing, returned);
        });
        break;

      case Op::kRepeat:
        if (work >= next_poll) [[unlikely]] {
          unreported_work_ += work - std::exchange(polled_work, work);
          next_poll = work + kWorkBetweenPolls;
          if (const ir::NativeResume resume =
                  accelerator_.AtLoop(id, in->target, earlier_work + work)) {
            return resume(&environment_, link, registers, result, depth, cells);
          }
          Poll();
        }
        jump();
        break;
    }
  }
}

template bool Interpreter::Interpret<false>(ir::FunctionId, Value*, const Value*, Value*, uint32_t);
template bool Interpreter::Interpret<true>(ir::FunctionId, Value*, const Value*, Value*, uint32_t);

}  // namespace szl
