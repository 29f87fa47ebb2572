#include "ir/verifier.h"

namespace szl::ir {
namespace {

bool Fits(const Function& function, Reg reg, char shape, bool is_destination) {
  if (reg == Reg::kNone) return shape == '-' || shape == '*';
  if (Index(reg) >= function.registers.size()) return false;
  switch (function.ClassOf(reg)) {
    case RegClass::kWord:
      return shape == 'w' || shape == 's' || shape == '*';
    case RegClass::kFloat:
      return shape == 'f' || shape == 's' || shape == '*';
    case RegClass::kValue:
      return shape == 'v' || shape == '*' || (shape == 'w' && !is_destination);
  }
  return false;
}

const char* FindFault(const Module& module, const Function& function, const Instruction& in) {
  const OpInfo& info = kOpInfo[Index(in.op)];
  if (!Fits(function, in.dst, info.shape[0], true)) return "wrong destination";
  if (!Fits(function, in.a, info.shape[1], false)) return "wrong first operand";
  if (!Fits(function, in.b, info.shape[2], false)) return "wrong second operand";

  const bool has_target = in.target != Label::kNone;
  bool needs_target = info.has('t');
  if (in.op == Op::kCall) needs_target = module.routines[in.immediate].routine.may_be_undefined;
  if (has_target != needs_target) return "wrong target";
  if (has_target && function.labels[Index(in.target)] >= function.code.size()) {
    return "target past the end";
  }
  if (in.op == Op::kInvoke && module.functions[in.immediate].parameter_count != in.argument_count) {
    return "wrong number of arguments";
  }
  for (const Reg argument : function.ArgumentsOf(in)) {
    if (Index(argument) >= function.registers.size()) return "missing argument";
  }
  return nullptr;
}

}  // namespace

Status Verify(const Module& module) {
  for (const Function& function : module.functions) {
    if (function.code.empty() || !IsTerminator(function.code.back().op)) {
      return Error("{} runs past its end", function.name);
    }
    for (size_t at = 0; at < function.code.size(); ++at) {
      if (const char* fault = FindFault(module, function, function.code[at])) {
        return Error("{} at {} in {}", fault, at, function.name);
      }
    }
  }
  return {};
}

}  // namespace szl::ir
