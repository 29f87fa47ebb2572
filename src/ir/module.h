// The intermediate representation: for each function, a list of instructions on typed registers.
// It is small because all that is larger than a few machine instructions is a call of a Routine,
// which the interpreter and native code share.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/heap.h"
#include "runtime/routine.h"
#include "runtime/value.h"
#include "syntax/source.h"

namespace szl::ir {

enum class Reg : uint32_t { kNone = UINT32_MAX };
enum class Label : uint32_t { kNone = UINT32_MAX };
// A place in the source that a fault can be blamed on.
enum class Site : uint32_t { kNone = UINT32_MAX };
enum class FunctionId : uint32_t { kStatics, kMain };

template <class Id>
constexpr uint32_t Index(Id id) {
  return static_cast<uint32_t>(id);
}

enum class RegClass : uint8_t { kWord, kFloat, kValue };

enum class Op : uint8_t {
#define SZL_OP(name, mnemonic, shape) k##name,
#include "ir/ops.def"
#undef SZL_OP
};

struct OpInfo {
  std::string_view mnemonic;
  std::string_view shape;  // See ops.def.

  constexpr bool has(char feature) const { return shape.find(feature, 3) != shape.npos; }
};

inline constexpr OpInfo kOpInfo[] = {
#define SZL_OP(name, mnemonic, shape) {mnemonic, shape},
#include "ir/ops.def"
#undef SZL_OP
};

// Whether control never reaches the next instruction.
constexpr bool IsTerminator(Op op) {
  return op == Op::kJump || op == Op::kRepeat || op == Op::kReturn || op == Op::kReturnUndefined;
}

struct Instruction {
  Op op;
  Reg dst = Reg::kNone;
  Reg a = Reg::kNone;
  Reg b = Reg::kNone;
  uint64_t immediate = 0;
  Label target = Label::kNone;
  Site site = Site::kNone;  // A call that has one stores it in Environment::site first.
  uint32_t first_argument = 0;
  uint32_t argument_count = 0;
};

struct Function {
  std::string name;
  // Parameters arrive, borrowed, in the first registers. The others start as garbage.
  std::vector<RegClass> registers;
  uint32_t parameter_count = 0;
  // Cells hold the variables that inner functions use, which therefore need an address.
  uint32_t cell_count = 0;
  uint32_t most_arguments = 0;

  std::vector<Instruction> code;
  std::vector<uint32_t> labels;  // Offsets into `code`.
  std::vector<Reg> arguments;
  Label cold = Label::kNone;  // The code from here on seldom runs.

  RegClass ClassOf(Reg reg) const { return registers[Index(reg)]; }
  std::span<const Reg> ArgumentsOf(const Instruction& call) const {
    return std::span(arguments).subspan(call.first_argument, call.argument_count);
  }
};

struct NamedRoutine {
  std::string_view name;
  Routine routine;
};

struct Module {
  std::deque<Function> functions;
  std::vector<std::string> function_texts;  // For Context.
  std::vector<NamedRoutine> routines;
  std::vector<Span> sites;
  uint32_t static_count = 0;
  uint32_t saved_cause_count = 0;

  std::vector<Value> constants;  // Frozen.
  Heap constant_heap;

  const Function& function(FunctionId id) const { return functions[Index(id)]; }
};

}  // namespace szl::ir
