// A variable lives in a register, unless it is static or an inner function uses it. It keeps its
// value until it is overwritten or its function returns, so leaving a scope takes no code.

#include <algorithm>

#include "lower/function_lowerer.h"

namespace szl::lower {

using Place = Storage::Place;

Storage& FunctionLowerer::Allocate(const tree::Variable& variable, Reg parameter) {
  const VariableFacts& facts = state_.facts.Of(variable);
  const Place place = variable.is_static  ? Place::kStatic
                      : facts.is_captured ? Place::kCell
                                          : Place::kRegister;
  const bool stays_put = place == Place::kRegister && parameter != Reg::kNone;
  Storage& storage = state_.storage[&variable];
  storage = {place, stays_put ? Index(parameter) : NewSlotIndex(place, ClassOf(*variable.type))};
  if (facts.is_undefined_explicitly || facts.is_used_by_initializer ||
      (facts.is_assigned && state_.options.ignore_undefs)) {
    AllowUndefined(storage);
  }
  return storage;
}

uint32_t FunctionLowerer::NewSlotIndex(Place place, ir::RegClass reg_class) {
  if (place == Place::kStatic) return state_.module.static_count++;
  if (place == Place::kCell) return function_.cell_count++;
  return Index(builder_.NewRegister(reg_class));
}

void FunctionLowerer::AllowUndefined(Storage& storage) {
  if (storage.state_index) return;
  storage.state_index = NewSlotIndex(storage.place, ir::RegClass::kWord);
  storage.cause_slot = state_.module.saved_cause_count++;
}

// The address of the cells of this function or of one around it.
ir::Reg FunctionLowerer::CellsOf(const FunctionFacts* function) {
  if (function == nullptr) return Word(0);
  if (function == &facts_) return Compute(Op::kCells);
  Reg cells = Compute(Op::kLink);
  for (const FunctionFacts* at = facts_.linked; at != function; at = at->linked) {
    cells = Compute(Op::kLoadWord, cells);
  }
  return cells;
}

// `index` is that of the variable's value or of its state.
FunctionLowerer::Location FunctionLowerer::LocationOf(const tree::Variable& variable,
                                                      uint32_t index) {
  const Place place = state_.storage.at(&variable).place;
  if (place == Place::kRegister) return {Reg{index}};
  const Reg base =
      place == Place::kStatic ? Compute(Op::kStatics) : CellsOf(state_.facts.Of(variable).owner);
  return {base, true, index * sizeof(Value)};
}

// The variable's value, after a test that it has one.
FunctionLowerer::Location FunctionLowerer::DefinedLocationOf(const tree::Variable& variable) {
  const Storage& storage = state_.storage.at(&variable);
  if (storage.state_index) {
    const Reg state = Load(LocationOf(variable, *storage.state_index), *BasicType(Kind::kInt));
    const auto blame = [&] { return BlameVariable(variable.name, storage.cause_slot); };
    builder_.Branch(Op::kJumpIf, state, UndefinedBecause(blame, {state}));
  }
  return LocationOf(variable, storage.index);
}

void FunctionLowerer::SetState(const tree::Variable& variable, VariableState state) {
  const std::optional<uint32_t> index = state_.storage.at(&variable).state_index;
  if (index) Store(LocationOf(variable, *index), Word(state));
}

void FunctionLowerer::SetFailed(const tree::Variable& variable) {
  const uint32_t cause = state_.storage.at(&variable).cause_slot;
  builder_.EmitWithoutSite(
      {.op = Op::kCall, .immediate = AddRoutine(SaveCause(variable.name, cause))});
  SetState(variable, kFailed);
}

void FunctionLowerer::Overwrite(const Location& location, const Type& type, Operand value,
                                bool release_old) {
  Take(value, type);
  if (release_old && type.is_counted())
    builder_.Emit({.op = Op::kRelease, .a = Load(location, type)});
  Store(location, value.reg);
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr&, const tree::VariableRef& node) {
  const VariableFacts& facts = state_.facts.Of(*node.variable);
  if (facts.function != nullptr) return {Closure(*facts.function), true};
  if (facts.table) return {LoadConstant(Value{*facts.table}), true};
  return {Load(DefinedLocationOf(*node.variable), *node.variable->type)};
}

void FunctionLowerer::Lower(const Stmt& stmt, const tree::Declare& node) {
  const tree::Variable& variable = *node.variable;
  const VariableFacts& facts = state_.facts.Of(variable);
  if (facts.function != nullptr) return;

  // `when` uses what it ranges over twice, with any `?{}` in it, and its functions know one
  // storage.
  const bool is_repeat = state_.storage.contains(&variable);
  Storage& storage = is_repeat ? state_.storage.at(&variable) : Allocate(variable);
  const bool is_released = CountsReferences() || facts.is_assigned;
  if (variable.type->is_counted() && !variable.is_static && is_released &&
      !(is_repeat && std::ranges::count(owning_variables_, &variable) != 0)) {
    owning_variables_.push_back(&variable);
    builder_.In(ir::Builder::Section::kPrologue,
                [&] { Store(LocationOf(variable, storage.index), Compute(Op::kClear)); });
  }
  if (node.initializer == nullptr) AllowUndefined(storage);
  if (node.initializer == nullptr || facts.is_used_by_initializer) SetState(variable, kNeverSet);
  if (node.initializer == nullptr) return;

  const auto initialize = [&] {
    const Operand value = Lower(*node.initializer);
    Overwrite(LocationOf(variable, storage.index), *variable.type, value,
              loop_depth_ > 0 || ((facts.is_used_by_initializer || is_repeat) && is_released));
  };
  const Label failed = builder_.NewLabel();
  const Label done = builder_.NewLabel();
  if (variable.is_static) {
    TryOrReport(stmt.span, done, nullptr, initialize);
  } else if (Try({failed}, initialize)) {
    AllowUndefined(storage);
    OnColdPath(failed, [&] {
      SetFailed(variable);
      builder_.Jump(done);
    });
  }
  SetState(variable, kDefined);
  builder_.Bind(done);
}

void FunctionLowerer::Lower(const Stmt&, const tree::Undefine& node) {
  SetState(*node.variable, kNeverSet);
}

}  // namespace szl::lower
