// Lowers one function. Two ideas run through all of it.
//
// References. An expression gives a register that is either owned, as the result of a call is, or
// borrowed, as a variable or an element of one is. Owned ones are Temporaries, released when their
// statement ends unless it moves them into a variable. So `len(a[i].name)` counts nothing.
//
// Undefined values do not exist at run time. An operation that fails jumps to the innermost
// Handler, which def(), a declaration, a return or a statement has set up.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <unordered_map>
#include <vector>

#include "check/tree.h"
#include "ir/builder.h"
#include "lower/host_routines.h"
#include "lower/module_state.h"
#include "lower/temporaries.h"

namespace szl::lower {

class FunctionLowerer {
 public:
  FunctionLowerer(ModuleState& state, const FunctionFacts& facts, ir::Function& function)
      : state_(state), facts_(facts), function_(function) {}

  void LowerFunction();

 private:
  using Expr = tree::Expr;
  using Stmt = tree::Stmt;
  using Label = ir::Label;
  using Op = ir::Op;
  using Reg = ir::Reg;
  using Regs = std::vector<Reg>;
  using Action = std::function<void()>;

  struct Operand {
    Reg reg = Reg::kNone;
    bool is_owned = false;
  };

  // A register, or memory at a register's address plus an offset.
  struct Location {
    Reg reg = Reg::kNone;
    bool is_memory = false;
    uint64_t offset = 0;
  };

  struct Handler {
    Label label;
    Temporaries::Mark mark;
    bool wants_cause = true;
    bool is_fatal = false;  // Then nothing needs releasing on the way.
    bool is_used = false;
  };

  // Where to go when an optional value is absent, after releasing what was made since the mark.
  struct Exit {
    Label label = Label::kNone;
    Temporaries::Mark mark;
  };

  struct JumpTarget {
    Label exit;
    Label next;  // For `continue`.
    Temporaries::Mark mark;
  };

  struct OpenBlockExpr {
    Reg result;
    JumpTarget end;
    Handler* handler;
  };

  // One Select, Index or Slice, with its subscripts evaluated.
  struct Step {
    const Expr* expr;
    Regs subscripts;
  };

  // function_lowerer.cc: the frame of a function, and the small steps that all else is made of.
  void LowerParameters();
  void LowerExits();
  static ir::RegClass ClassOf(const Type& type);
  Reg NewTemporary(const Type& type) { return temporaries_.New(ClassOf(type)); }
  Reg Word(uint64_t bits, ir::RegClass reg_class = ir::RegClass::kWord);
  Reg Compute(Op op, Reg a = Reg::kNone, Reg b = Reg::kNone, uint64_t immediate = 0);
  void Move(Reg to, Reg from);
  Reg Load(const Location& location, const Type& type);
  void Store(const Location& location, Reg value);
  bool CountsReferences() const;
  Operand Own(Reg reg, const Type& type);
  Operand Pin(Operand operand, const Type& type);
  void Take(Operand operand, const Type& type);
  ir::Site NewSite(Span span);
  uint64_t AddRoutine(ir::NamedRoutine routine);
  void CallInto(Reg result, ir::NamedRoutine routine, std::span<const Reg> arguments);
  Operand Call(const Type& result, ir::NamedRoutine routine, const Regs& arguments);
  void Stop(const char* message);

  // undefined.cc
  Label Undefined();
  Label UndefinedBecause(const std::function<ir::NamedRoutine()>& blame, const Regs& arguments);
  bool Try(Handler handler, const Action& body);
  void TryQuietly(Label otherwise, const Action& body);
  void TryOrReport(Span span, Label after, const tree::Variable* assigned, const Action& body);
  void OnColdPath(Label label, const Action& code);

  // variables.cc
  Storage& Allocate(const tree::Variable& variable, Reg parameter = Reg::kNone);
  uint32_t NewSlotIndex(Storage::Place place, ir::RegClass reg_class);
  void AllowUndefined(Storage& storage);
  Reg CellsOf(const FunctionFacts* function);
  Location LocationOf(const tree::Variable& variable, uint32_t index);
  Location DefinedLocationOf(const tree::Variable& variable);
  void SetState(const tree::Variable& variable, VariableState state);
  void SetFailed(const tree::Variable& variable);
  void Overwrite(const Location& location, const Type& type, Operand value, bool release_old);
  Operand Lower(const Expr& expr, const tree::VariableRef& node);
  void Lower(const Stmt& stmt, const tree::Declare& node);
  void Lower(const Stmt& stmt, const tree::Undefine& node);

  // expressions.cc
  Operand Lower(const Expr& expr);
  Operand LowerAlone(const Expr& expr);
  Regs LowerAll(std::span<const Expr* const> exprs, bool pin_counted = false);
  void LowerInto(Reg result, const Expr& expr);
  Value BuildConstant(const Expr& expr);
  Operand LowerConstant(const Expr& expr);
  Reg LoadConstant(const Value& value);
  Operand Lower(const Expr& expr, const tree::Literal&) { return LowerConstant(expr); }
  Operand Lower(const Expr& expr, const tree::RecordPart& node);
  Operand Lower(const Expr& expr, const tree::Composite& node);
  Operand Lower(const Expr& expr, const tree::Fallback& node);
  Operand Lower(const Expr& expr, const tree::Conditional& node);
  Operand Lower(const Expr& expr, const tree::BlockExpr& node);
  Operand Lower(const Expr& expr, const tree::Defined&) { return LowerCondition(expr); }

  // optionals.cc
  Operand Lower(const Expr& expr, const tree::Absent&) { return LowerConstant(expr); }
  Operand Lower(const Expr& expr, const tree::Lift& node);
  Operand Lower(const Expr& expr, const tree::Unwrap& node);
  Operand Lower(const Expr& expr, const tree::Present&) { return LowerCondition(expr); }
  Operand LowerOrElse(const Type& type, const Value& otherwise,
                      const std::function<Operand(const Exit&)>& lower);
  Operand LowerWithin(const Exit& absent, const Expr& body);
  Operand LowerIfPresent(const Expr& optional, const Exit& absent);
  Operand Unwrap(Operand optional, const Type& held, const Exit& absent);
  Operand LowerThreeValued(const Expr& expr, const tree::Binary& node);
  void JumpOnTruth(const Expr& optional, bool truth, bool if_so, Label target);

  // operators.cc
  Operand Lower(const Expr& expr, const tree::Unary& node);
  Operand Lower(const Expr& expr, const tree::Binary& node);
  Reg Length(Reg value, const Type& type);
  Reg Compare(tree::BinaryOp op, const Type& type, Reg left, Reg right);
  Reg Divide(const tree::Binary& node, Reg left, Reg right);
  Operand LowerCondition(const Expr& expr);
  void JumpWhen(bool truth, const Expr& condition, Label target);

  // calls.cc
  Operand Lower(const Expr& expr, const tree::FunctionLiteral& node);
  Operand Lower(const Expr& expr, const tree::Call& node);
  Operand Lower(const Expr& expr, const tree::IntrinsicCall& node);
  Operand Lower(const Expr& expr, const tree::Convert& node);
  Operand LowerSortByFunction(const Expr& expr, const tree::IntrinsicCall& node);
  Operand LowerConsumingCall(const tree::Call& node, const tree::Function& callee,
                             const tree::Variable* overwritten);
  const tree::Function* ConsumingCallee(const Expr& expr) const;
  Reg Closure(const FunctionFacts& function);
  Operand Invoke(const Expr& callee, const Regs& arguments);
  CallSite DescribeCall(const Expr& expr, const tree::Exprs& arguments);

  // places.cc
  Operand Lower(const Expr& expr, const tree::Select&) { return LowerAccess(expr); }
  Operand Lower(const Expr& expr, const tree::Index&) { return LowerAccess(expr); }
  Operand Lower(const Expr& expr, const tree::Slice&) { return LowerAccess(expr); }
  Operand Lower(const Expr&, const tree::Dollar&) { return {dollar_}; }
  Operand Lower(const Expr& expr, const tree::InProto& node);
  void Lower(const Stmt& stmt, const tree::Assign& node);
  void Lower(const Stmt& stmt, const tree::Increment& node);
  void Lower(const Stmt& stmt, const tree::ClearProto& node);
  Operand LowerAccess(const Expr& expr);
  Step LowerStep(const Expr& expr, bool pin, const std::function<Reg()>& base);
  std::vector<Step> LowerPath(const Expr& place);
  Operand Read(Reg base, const Step& step);
  Reg ReadPath(const tree::Variable& root, std::span<const Step> path);
  Reg ReadCharacter(Reg string, Reg index);
  Location SlotIn(Reg base, const Step& step);
  Reg MakeExclusive(const Location& location, const Type& type);
  Location OpenPath(const tree::Variable& root, std::span<const Step> path);
  void WritePath(const tree::Variable& root, std::span<const Step> path, Operand value);
  void Write(const tree::Variable& root, std::span<const Step> path, Operand value);
  void AssignValue(const Expr& place, const Expr& value);
  void AssignRecursiveJoin(const Expr& place, const tree::Binary& join);
  void SetPresence(Reg tuple, const Type& type, size_t field, bool is_present);

  // statements.cc
  void Lower(const tree::Block& block);
  void Lower(const Stmt& stmt, const tree::Evaluate& node);
  void Lower(const Stmt& stmt, const tree::If& node);
  void Lower(const Stmt& stmt, const tree::Loop& node);
  void Lower(const Stmt& stmt, const tree::Switch& node);
  void JumpToCase(Reg index, std::span<const Label> targets, size_t first);
  void Lower(const Stmt& stmt, const tree::Scope& node);
  void Lower(const Stmt& stmt, const tree::Break& node);
  void Lower(const Stmt& stmt, const tree::Continue& node);
  void Lower(const Stmt& stmt, const tree::Return& node);
  void Lower(const Stmt& stmt, const tree::Yield& node);
  void LowerSimple(const Stmt& stmt, const tree::Variable* assigned, const Action& body);

  // tables.cc
  void Lower(const Stmt& stmt, const tree::DeclareTable& node);
  void Lower(const Stmt& stmt, const tree::Emit& node);
  Operand Lower(const Expr& expr, const tree::ReadTable& node);
  Regs LowerLeaves(const tree::Emit& node);
  Regs LowerLeavesWithClauses(const tree::Emit& node);
  void AppendLeaves(Reg value, const Type& type, Regs& leaves);

  ModuleState& state_;
  const FunctionFacts& facts_;
  ir::Function& function_;
  ir::Builder builder_{function_};
  Temporaries temporaries_{builder_};

  Reg result_ = Reg::kNone;
  Label exit_ = builder_.NewLabel();
  Label undefined_exit_ = builder_.NewLabel();
  std::vector<const tree::Variable*> owning_variables_;  // To release at the exits.

  Handler* handler_ = nullptr;
  Exit lift_exit_;  // Of the innermost tree::Lift.
  std::unordered_map<const Stmt*, JumpTarget> jump_targets_;
  std::vector<OpenBlockExpr> block_exprs_;
  Reg dollar_ = Reg::kNone;
  int loop_depth_ = 0;
};

}  // namespace szl::lower
