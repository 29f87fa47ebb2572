#include "check/walk.h"

#include "base/overloaded.h"
#include "intrinsics/intrinsic.h"

namespace szl::tree {

void Walker::VisitParts(const Expr& expr) {
  std::visit(
      Overloaded{
          [&](const FunctionLiteral& node) { Walk(node.function->body); },
          [&](const Composite& node) { Walk(node.items); },
          [&](const Select& node) { Walk(node.tuple); },
          [&](const Index& node) { WalkAll(node.base, node.index); },
          [&](const Slice& node) { WalkAll(node.base, node.begin, node.end); },
          [&](const Unary& node) { Walk(node.operand); },
          [&](const Binary& node) { WalkAll(node.left, node.right); },
          [&](const Call& node) { WalkAll(node.callee, node.arguments); },
          [&](const IntrinsicCall& node) { Walk(node.arguments); },
          [&](const Convert& node) { Walk(node.arguments); },
          [&](const Defined& node) { Walk(node.operand); },
          [&](const Fallback& node) { WalkAll(node.value, node.fallback); },
          [&](const Conditional& node) { WalkAll(node.condition, node.then, node.otherwise); },
          [&](const Lift& node) { Walk(node.body); },
          [&](const Unwrap& node) { Walk(node.operand); },
          [&](const Present& node) { Walk(node.operand); },
          [&](const InProto& node) { Walk(node.tuple); },
          [&](const ReadTable& node) { Walk(node.arguments); },
          [&](const BlockExpr& node) { Walk(node.body); },
          [](const auto&) {},
      },
      expr.node);
}

void Walker::VisitParts(const Stmt& stmt) {
  std::visit(Overloaded{
                 [&](const Declare& node) { Walk(node.initializer); },
                 [&](const Assign& node) { WalkAll(node.place, node.value); },
                 [&](const Increment& node) { Walk(node.place); },
                 [&](const ClearProto& node) { Walk(node.place); },
                 [&](const Evaluate& node) { Walk(node.expr); },
                 [&](const Emit& node) {
                   WalkAll(node.table, node.indices, node.element, node.weight, node.destination,
                           node.format);
                 },
                 [&](const If& node) { WalkAll(node.condition, node.then, node.otherwise); },
                 [&](const Loop& node) { WalkAll(node.condition, node.body, node.step); },
                 [&](const Switch& node) {
                   Walk(node.tag);
                   for (const Case& one : node.cases) WalkAll(one.labels, one.body);
                   Walk(node.otherwise);
                 },
                 [&](const Scope& node) { Walk(node.body); },
                 [&](const Return& node) { Walk(node.value); },
                 [&](const Yield& node) { Walk(node.value); },
                 [](const auto&) {},
             },
             stmt.node);
}

void Walker::Walk(const Program& program) {
  Walk(program.statics);
  for (const Table& table : program.tables) Walk(table.parameter);
  Walk(program.main);
  for (const FinallyBlock& block : program.finally_blocks) Walk(block.code);
}

void Walker::Walk(const Block& block) {
  for (const Stmt* stmt : block) Visit(*stmt);
}

void Walker::Walk(const Exprs& exprs) {
  for (const Expr* expr : exprs) Visit(*expr);
}

void Walker::Walk(const Expr* expr) {
  if (expr != nullptr) Visit(*expr);
}

const Variable* VariableOf(const Expr* expr) {
  const auto* reference = std::get_if<VariableRef>(&expr->node);
  return reference == nullptr ? nullptr : reference->variable;
}

const Expr* BaseOf(const Expr& expr) {
  if (const auto* select = std::get_if<Select>(&expr.node)) return select->tuple;
  if (const auto* index = std::get_if<Index>(&expr.node)) return index->base;
  if (const auto* slice = std::get_if<Slice>(&expr.node)) return slice->base;
  return nullptr;
}

const Expr* ComparisonOf(const Expr& expr) {
  const auto* call = std::get_if<IntrinsicCall>(&expr.node);
  const bool sorts = call != nullptr && call->arguments.size() == 2 &&
                     (call->intrinsic->name == "sort" || call->intrinsic->name == "sortx");
  return sorts ? call->arguments[1] : nullptr;
}

const Expr* CalleeOf(const Expr& expr) {
  const auto* call = std::get_if<Call>(&expr.node);
  return call != nullptr ? call->callee : ComparisonOf(expr);
}

const Expr* LiftedOperandOf(const Expr& expr) {
  const auto* unwrap = std::get_if<Unwrap>(&expr.node);
  const bool lifts = unwrap != nullptr && unwrap->if_absent == Unwrap::IfAbsent::kLeaveLift;
  return lifts ? unwrap->operand : nullptr;
}

const Expr& WithoutLifting(const Expr& expr) {
  if (const auto* lift = std::get_if<Lift>(&expr.node)) return WithoutLifting(*lift->body);
  const auto* unwrap = std::get_if<Unwrap>(&expr.node);
  return unwrap == nullptr ? expr : WithoutLifting(*unwrap->operand);
}

const Variable* RootVariable(const Expr& expr) {
  const Expr* base = BaseOf(expr);
  return base == nullptr ? VariableOf(&expr) : RootVariable(*base);
}

}  // namespace szl::tree
