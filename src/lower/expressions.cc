#include <algorithm>

#include "check/walk.h"
#include "intrinsics/conversion/quantities.h"
#include "lower/function_lowerer.h"
#include "lower/value_routines.h"

namespace szl::lower {

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr) {
  const ir::Site outer = builder_.site();
  builder_.set_site(NewSite(expr.span));
  const Operand result = std::visit([&](const auto& node) { return Lower(expr, node); }, expr.node);
  builder_.set_site(outer);
  return result;
}

// Keeps no reference but the result's, so that what the expression read can then change in place.
FunctionLowerer::Operand FunctionLowerer::LowerAlone(const Expr& expr) {
  const Temporaries::Mark mark = temporaries_.mark();
  Operand result = Lower(expr);
  if (temporaries_.mark().references == mark.references) return result;
  result = Pin(result, *expr.type);
  Take(result, *expr.type);
  temporaries_.DropReferencesTo(mark);
  return Own(result.reg, *expr.type);
}

// Evaluates from right to left, as the original does with arguments and composites. An absent
// operand leaves its Lift only after the others have run, so that it hides no failure of theirs.
FunctionLowerer::Regs FunctionLowerer::LowerAll(std::span<const Expr* const> exprs,
                                                bool pin_counted) {
  const auto may_assign = [&](const Expr* expr) { return state_.facts.Of(*expr).may_assign; };
  const auto is_constant = [&](const Expr* expr) { return state_.facts.Of(*expr).is_constant; };
  const size_t first_assigning = std::ranges::find_if(exprs, may_assign) - exprs.begin();
  const size_t last_to_run = std::ranges::find_if_not(exprs, is_constant) - exprs.begin();
  const auto postponed = [&](size_t i) {
    return i > last_to_run ? tree::LiftedOperandOf(*exprs[i]) : nullptr;
  };

  Regs regs(exprs.size());
  for (size_t i = exprs.size(); i-- > 0;) {
    const Expr& expr = postponed(i) != nullptr ? *postponed(i) : *exprs[i];
    const Operand operand = Lower(expr);
    const bool pin = i > first_assigning || (pin_counted && expr.type->is_counted());
    regs[i] = pin ? Pin(operand, *expr.type).reg : operand.reg;
  }
  for (size_t i = 0; i < exprs.size(); ++i) {
    if (postponed(i) != nullptr) regs[i] = Unwrap({regs[i]}, *exprs[i]->type, lift_exit_).reg;
  }
  return regs;
}

// Leaves an owned value in `result`, and no temporaries.
void FunctionLowerer::LowerInto(Reg result, const Expr& expr) {
  const Temporaries::Mark mark = temporaries_.mark();
  Overwrite({result}, *expr.type, Lower(expr), false);
  temporaries_.PopTo(mark);
}

Value FunctionLowerer::BuildConstant(const Expr& expr) {
  Context& context = state_.constant_context;
  if (const auto* literal = std::get_if<tree::Literal>(&expr.node)) {
    if (expr.type->is_scalar()) return Value{literal->value.bits};
    return (expr.type->kind == Kind::kString ? CopyString : CopyBytes)(context.heap,
                                                                       literal->value.text);
  }
  if (std::holds_alternative<tree::Absent>(expr.node)) return Value::Absent();
  if (const auto* lift = std::get_if<tree::Lift>(&expr.node)) return BuildConstant(*lift->body);
  if (const auto* widening = std::get_if<tree::Convert>(&expr.node)) {
    const Expr& literal = *widening->arguments[0];
    return NumberOf(literal.type->kind, BuildConstant(literal)).value();
  }

  std::vector<Value> items;
  for (const Expr* item : std::get<tree::Composite>(expr.node).items) {
    items.push_back(BuildConstant(*item));
  }
  const Routine routine = MakeComposite(*expr.type, items.size()).routine;
  Value value;
  routine.function(routine.make_state().get(), context, items.data(), value);
  return value;
}

// A constant has no owner, so it may as well count as owned: that saves retaining it.
FunctionLowerer::Operand FunctionLowerer::LowerConstant(const Expr& expr) {
  const Value value = BuildConstant(expr);
  if (expr.type->is_scalar()) return {Word(value.word, ClassOf(*expr.type)), true};
  return {LoadConstant(value), true};
}

ir::Reg FunctionLowerer::LoadConstant(const Value& value) {
  state_.module.constants.push_back(value);
  return Compute(Op::kConstant, Reg::kNone, Reg::kNone, state_.module.constants.size() - 1);
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::RecordPart& node) {
  if (node.which == tree::RecordPart::kInput) {
    if (state_.facts.provenance().AsksForRowText(expr)) return Call(*expr.type, InputOfRow(), {});
    return {Compute(Op::kInput), true};
  }
  return Call(*expr.type, node.which == tree::RecordPart::kInputKey ? InputKey() : InputFile(), {});
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Composite& node) {
  if (state_.facts.Of(expr).is_constant) return LowerConstant(expr);
  return Call(*expr.type, MakeComposite(*expr.type, node.items.size()), LowerAll(node.items));
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Fallback& node) {
  const Reg result = NewTemporary(*expr.type);
  const Label otherwise = builder_.NewLabel();
  const Label done = builder_.NewLabel();
  TryQuietly(otherwise, [&] { LowerInto(result, *node.value); });
  builder_.Jump(done);
  builder_.Bind(otherwise);
  LowerInto(result, *node.fallback);
  builder_.Bind(done);
  return Own(result, *expr.type);
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Conditional& node) {
  const Reg result = NewTemporary(*expr.type);
  const Label otherwise = builder_.NewLabel();
  const Label done = builder_.NewLabel();
  JumpWhen(false, *node.condition, otherwise);
  LowerInto(result, *node.then);
  builder_.Jump(done);
  builder_.Bind(otherwise);
  LowerInto(result, *node.otherwise);
  builder_.Bind(done);
  return Own(result, *expr.type);
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::BlockExpr& node) {
  const Reg result = NewTemporary(*expr.type);
  const Label end = builder_.NewLabel();
  block_exprs_.push_back({result, {.exit = end, .mark = temporaries_.mark()}, handler_});
  Lower(node.body);
  block_exprs_.pop_back();
  Stop("the ?{} block ended without a `result`");
  builder_.Bind(end);
  return Own(result, *expr.type);
}

}  // namespace szl::lower
