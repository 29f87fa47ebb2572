// Calls of functions, intrinsics and conversions.

#include <algorithm>

#include "check/walk.h"
#include "formats/conversion.h"
#include "intrinsics/conversion.h"
#include "intrinsics/intrinsic.h"
#include "lower/function_lowerer.h"
#include "lower/sort_routines.h"
#include "runtime/sequences.h"

namespace szl::lower {
namespace {

// Converting between these keeps the bits.
bool IsWhole(Kind kind) {
  return kind >= Kind::kBool && kind <= Kind::kFingerprint && kind != Kind::kFloat;
}

// A number is plain ASCII, so its parser rejects all that `string(bytes)` would check or repair.
const tree::Expr* SkipDecoding(const tree::Expr* text, Kind target) {
  const auto* decoding = std::get_if<tree::Convert>(&text->node);
  const bool is_number = target == Kind::kInt || target == Kind::kUint || target == Kind::kFloat;
  const bool can_skip = is_number && text->type->kind == Kind::kString && decoding != nullptr &&
                        decoding->arguments.size() == 1 &&
                        decoding->arguments[0]->type->kind == Kind::kBytes;
  return can_skip ? decoding->arguments[0] : text;
}

}  // namespace

ir::Reg FunctionLowerer::Closure(const FunctionFacts& function) {
  return Compute(Op::kClosure, CellsOf(function.linked), Reg::kNone, function.index);
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr&, const tree::FunctionLiteral& node) {
  return {Closure(state_.facts.Of(*node.function)), true};
}

// Null unless `expr` calls a function that consumes some argument.
const tree::Function* FunctionLowerer::ConsumingCallee(const Expr& expr) const {
  const auto* call = std::get_if<tree::Call>(&expr.node);
  const tree::Variable* name = call == nullptr ? nullptr : tree::VariableOf(call->callee);
  const FunctionFacts* callee = name == nullptr ? nullptr : state_.facts.Of(*name).function;
  const auto is_consumed = [&](const tree::Variable* parameter) {
    return state_.facts.Of(*parameter).is_consumed;
  };
  return callee != nullptr && std::ranges::any_of(callee->source->parameters, is_consumed)
             ? callee->source
             : nullptr;
}

// In `m = f(m)` the variable `overwritten` lets go of its value, so that `f` need not copy it.
FunctionLowerer::Operand FunctionLowerer::LowerConsumingCall(const tree::Call& node,
                                                             const tree::Function& callee,
                                                             const tree::Variable* overwritten) {
  std::vector<Operand> operands;
  for (const Expr* argument : node.arguments)
    operands.push_back(Pin(Lower(*argument), *argument->type));
  Regs arguments;
  for (size_t i = 0; i < operands.size(); ++i) {
    arguments.push_back(operands[i].reg);
    if (!state_.facts.Of(*callee.parameters[i]).is_consumed) continue;
    const Type& type = *node.arguments[i]->type;
    Take(operands[i], type);
    if (overwritten != nullptr && tree::VariableOf(node.arguments[i]) == overwritten &&
        !state_.facts.Of(*overwritten).is_captured && !overwritten->is_static) {
      Overwrite(LocationOf(*overwritten, state_.storage.at(overwritten).index), type,
                {Compute(Op::kClear), true}, /*release_old=*/true);
    }
  }
  return Invoke(*node.callee, arguments);
}

// Otherwise the callee borrows its arguments, and may assign to the variables that they came from.
FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Call& node) {
  if (const tree::Function* callee = ConsumingCallee(expr))
    return LowerConsumingCall(node, *callee, nullptr);
  if (!state_.facts.Of(*node.callee).may_assign) {
    return Invoke(*node.callee, LowerAll(node.arguments, /*pin_counted=*/true));
  }
  Regs arguments(node.arguments.size());
  for (size_t i = arguments.size(); i-- > 0;) {
    arguments[i] = Pin(Lower(*node.arguments[i]), *node.arguments[i]->type).reg;
  }
  return Invoke(*node.callee, arguments);
}

FunctionLowerer::Operand FunctionLowerer::Invoke(const Expr& callee, const Regs& arguments) {
  const FunctionFacts* known = nullptr;
  if (const auto* reference = std::get_if<tree::VariableRef>(&callee.node)) {
    known = state_.facts.Of(*reference->variable).function;
  }
  ir::Instruction call =
      known == nullptr
          ? ir::Instruction{.op = Op::kInvokeClosure, .a = Lower(callee).reg}
          : ir::Instruction{
                .op = Op::kInvoke, .a = CellsOf(known->linked), .immediate = known->index};

  const Type* result = callee.type->element.type;
  if (result->kind != Kind::kVoid) call.dst = NewTemporary(*result);
  call.target = Undefined();
  builder_.Emit(call, arguments);
  return Own(call.dst, *result);
}

CallSite FunctionLowerer::DescribeCall(const Expr& expr, const tree::Exprs& arguments) {
  CallSite site{.result = expr.type,
                .options = state_.options.library,
                .element_use = state_.facts.ElementUseOf(expr),
                .reads_field = [&use = state_.field_use](const Type& tuple, size_t field) {
                  return use.Reads(tuple, field);
                }};
  for (const Expr* argument : arguments) {
    Argument& described = site.arguments.emplace_back(Argument{argument->type});
    described.provenance = state_.provenance.Of(*argument);
    if (const auto* literal = std::get_if<tree::Literal>(&argument->node)) {
      described.constant = literal->value;
    }
  }
  return site;
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::IntrinsicCall& node) {
  if (tree::ComparisonOf(expr) != nullptr) return LowerSortByFunction(expr, node);
  CallSite site = DescribeCall(expr, node.arguments);
  for (size_t i = 0; i < node.markers.size(); ++i) site.arguments[i].marker = node.markers[i];
  return Call(*expr.type, {node.intrinsic->name, node.intrinsic->bind(site)},
              LowerAll(node.arguments));
}

// A routine cannot call the program's functions, so the sort asks this loop for each comparison.
FunctionLowerer::Operand FunctionLowerer::LowerSortByFunction(const Expr& expr,
                                                              const tree::IntrinsicCall& node) {
  const Type& array_type = *node.arguments[0]->type;
  const Regs arguments = LowerAll(node.arguments, /*pin_counted=*/true);
  const Reg array = arguments[0];
  const Reg sort = Call(*BasicType(Kind::kBytes), BeginSort(), {array}).reg;
  const Reg order = Word(0);
  const Label head = builder_.NewLabel();
  const Label sorted = builder_.NewLabel();

  const Temporaries::Mark mark = temporaries_.mark();
  builder_.Bind(head);
  builder_.Branch(Op::kJumpUnless, Call(*BasicType(Kind::kBool), AdvanceSort(), {sort, order}).reg,
                  sorted);
  Regs pair;
  for (size_t side = 0; side < 2; ++side) {
    const Reg index = Compute(Op::kLoadWord, sort, Reg::kNone, side * sizeof(uint64_t));
    const Reg address = Compute(Op::kOffset, array, index, SequenceLayout(array_type).stride());
    pair.push_back(Load({address, true}, *array_type.element.type));
  }
  builder_.Emit({.op = Op::kInvokeClosure, .dst = order, .a = arguments[1], .target = Undefined()},
                pair);
  temporaries_.PopTo(mark);
  builder_.Emit({.op = Op::kRepeat, .target = head});

  builder_.Bind(sorted);
  return Call(*expr.type,
              node.intrinsic->name == "sortx" ? SortedIndices() : SortedElements(array_type),
              {sort, array});
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Convert& node) {
  if (state_.facts.Of(expr).is_constant) return LowerConstant(expr);
  const Kind from = node.arguments[0]->type->kind;
  const Kind to = expr.type->kind;
  tree::Exprs operands = node.arguments;
  operands[0] = SkipDecoding(operands[0], to);
  const Regs arguments = LowerAll(operands);
  if (arguments.size() == 1) {
    if (IsWhole(from) && IsWhole(to) && to != Kind::kBool) return {arguments[0]};
    if (from == Kind::kInt && to == Kind::kFloat)
      return {Compute(Op::kIntToFloat, arguments[0]), true};
    if (from == Kind::kFloat && to == Kind::kInt)
      return {Compute(Op::kFloatToInt, arguments[0]), true};
  }
  return Call(*expr.type, {"convert", BindAnyConversion(DescribeCall(expr, node.arguments))},
              arguments);
}

}  // namespace szl::lower
