// Blocks, assignments and control flow.
#include "base/overloaded.h"
#include "check/constructs.h"
#include "check/walk.h"
#include "types/equality.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

bool IsWithinSlice(const tree::Expr& place) {
  for (const tree::Expr* whole = BaseOf(place); whole != nullptr; whole = BaseOf(*whole)) {
    if (std::holds_alternative<tree::Slice>(whole->node)) return true;
  }
  return false;
}

// Why `place`, whose first name stands for `root`, cannot be assigned to. Empty if it can.
std::string_view ObstacleTo(const tree::Expr& place, const Symbol* root) {
  if (root == nullptr) return "it is not a variable or a part of one";
  if (root->role == Symbol::Role::kConstant) return "it is a constant";
  if (place.type->kind == Kind::kTable ||
      (root->type != nullptr && root->type->kind == Kind::kTable))
    return "it is a table; use `emit`";
  if (std::holds_alternative<tree::Lift>(place.node))
    return "it is part of a value that may be absent; assign the whole value instead";
  // A variable's static member is no part of it.
  if (root->frame == nullptr || tree::RootVariable(place) != root->variable) return "it is static";
  if (IsWithinSlice(place)) return "it is part of a slice; index the whole value instead";
  return "";
}

// A place, or a quantifier, which `++` and `--` may step.
const tree::Expr* CheckChangeable(CheckContext& context, const ast::Expr& syntax) {
  const ast::Expr* name = ast::RootOf(syntax);
  Symbol* root =
      name == nullptr ? nullptr : FindName(context, std::get<ast::Identifier>(name->node).name);
  const Detour detour(context);
  context.at.is_in_place = true;
  const tree::Expr* place =
      name == &syntax ? CheckMaybeUndefined(context, syntax) : CheckExpr(context, syntax);
  if (IsError(place)) return place;
  if (const std::string_view obstacle = ObstacleTo(*place, root); !obstacle.empty()) {
    return context.Error(syntax.span, "{} cannot be changed: {}", context.Quote(syntax.span),
                         obstacle);
  }
  ++root->assignments;
  return place;
}

void CheckAssign(CheckContext& context, const ast::Assign& assign, Span span) {
  const tree::Expr* value = CheckExpr(context, *assign.value);
  const tree::Expr* place = CheckPlace(context, *assign.place);
  const std::string role = "the new value of " + context.Quote(place->span);
  context.Append(span, tree::Assign{place, Require(context, value, place->type, role)});
}

void CheckIncrement(CheckContext& context, const ast::Increment& increment, Span span) {
  const tree::Expr* place =
      RequirePlace(context, CheckChangeable(context, *increment.place), IntType(),
                   increment.step > 0 ? "the operand of `++`" : "the operand of `--`");
  context.Append(span, tree::Increment{place, increment.step});
}

void CheckEvaluate(CheckContext& context, const ast::Evaluate& evaluate, Span span) {
  const tree::Expr* expr = CheckExpr(context, *evaluate.expr);
  // A form such as clearproto() has made its own statement.
  if (expr->type == VoidType() && std::holds_alternative<tree::BlockExpr>(expr->node)) {
    return context.Append(span, tree::Scope{std::get<tree::BlockExpr>(expr->node).body});
  }
  context.Append(span,
                 tree::Evaluate{expr->type == VoidType() ? expr : RequireValue(context, expr)});
}

void CheckIf(CheckContext& context, const ast::If& statement, Span span) {
  context.Append(
      span, tree::If{CheckCondition(context, *statement.condition),
                     CheckBody(context, statement.then), CheckBody(context, statement.otherwise)});
}

// A variable that the step declares is in scope in the body, which runs first. So it is declared
// before the loop, and the step assigns to it.
tree::Block CheckStep(CheckContext& context, const ast::Stmt* step) {
  if (step == nullptr || !std::holds_alternative<ast::VariableDecl>(step->node)) {
    return CheckBody(context, step);
  }
  tree::Block& before = *context.at.block;
  const size_t size = before.size();
  CheckStatement(context, *step);
  if (before.size() == size) return {};
  const auto [variable, value] = std::get<tree::Declare>(before.back()->node);
  before.back() = context.build.Stmt(step->span, tree::Declare{variable, nullptr});
  context.variable_symbols.at(variable)->value = nullptr;
  if (value == nullptr) return {context.build.Stmt(step->span, tree::Undefine{variable})};
  const tree::Expr* place = context.build.Reference(step->span, variable);
  return {context.build.Stmt(step->span, tree::Assign{place, value})};
}

void CheckLoop(CheckContext& context, const ast::Loop& loop, Span span) {
  tree::Stmt* checked = context.build.Stmt(span, tree::Loop{.tests_first = loop.tests_first});
  tree::Block whole;
  {
    Detour detour(context);
    detour.OpenScope();
    context.at.block = &whole;
    if (loop.start != nullptr) CheckStatement(context, *loop.start);
    ++context.at.repeat_depth;
    context.at.break_target = context.at.continue_target = checked;
    auto& node = std::get<tree::Loop>(checked->node);
    if (loop.condition != nullptr) node.condition = CheckCondition(context, *loop.condition);
    node.step = CheckStep(context, loop.step);
    node.body = CheckBody(context, loop.body);
  }
  if (whole.empty()) return context.Append(checked);
  whole.push_back(checked);
  context.Append(span, tree::Scope{std::move(whole)});
}

void CheckSwitch(CheckContext& context, const ast::Switch& statement, Span span) {
  const tree::Expr* tag = UndefinedIfAbsent(context, CheckExpr(context, *statement.tag));
  if (!tag->type->is_simple() && !IsError(tag)) {
    tag = context.Error(tag->span, "`switch` needs a value of a basic type, but {}",
                        Describe(context, tag));
  }
  tree::Stmt* checked = context.build.Stmt(span, tree::Switch{tag});
  auto& node = std::get<tree::Switch>(checked->node);
  const Detour detour(context);
  context.at.break_target = checked;
  for (const ast::Case& one : statement.cases) {
    tree::Exprs labels;
    for (const ast::Expr* label : one.labels) {
      labels.push_back(Require(context, CheckExpr(context, *label), tag->type, "this label"));
    }
    node.cases.push_back({std::move(labels), CheckBlock(context, one.body)});
  }
  node.otherwise = CheckBlock(context, statement.otherwise);
  context.Append(checked);
}

void CheckBreak(CheckContext& context, Span span) {
  if (context.at.break_target != nullptr) {
    return context.Append(span, tree::Break{context.at.break_target});
  }
  context.Error(span,
                "`break` needs a loop or `switch` around it, with no `when` or `?{{` between");
}

void CheckContinue(CheckContext& context, Span span) {
  if (context.at.continue_target != nullptr) {
    return context.Append(span, tree::Continue{context.at.continue_target});
  }
  context.Error(span, "`continue` needs a loop around it, with no `when` or `?{{` between");
}

}  // namespace

void CheckStatement(CheckContext& context, const ast::Stmt& statement) {
  const Span span = statement.span;
  std::visit(Overloaded{
                 [&](const ast::Bad&) { ++context.broken_statements; },
                 [&](const ast::VariableDecl& node) { CheckVariableDecl(context, node, span); },
                 [&](const ast::TypeDecl& node) { CheckTypeDecl(context, node); },
                 [&](const ast::Block& node) {
                   context.Append(span, tree::Scope{CheckBlock(context, node.body)});
                 },
                 [&](const ast::Assign& node) { CheckAssign(context, node, span); },
                 [&](const ast::Increment& node) { CheckIncrement(context, node, span); },
                 [&](const ast::Evaluate& node) { CheckEvaluate(context, node, span); },
                 [&](const ast::Emit& node) { CheckEmit(context, node, span); },
                 [&](const ast::If& node) { CheckIf(context, node, span); },
                 [&](const ast::Loop& node) { CheckLoop(context, node, span); },
                 [&](const ast::ForEach& node) { CheckForEach(context, node, span); },
                 [&](const ast::Finally& node) { CheckFinally(context, node, span); },
                 [&](const ast::Switch& node) { CheckSwitch(context, node, span); },
                 [&](const ast::When& node) { CheckWhen(context, node, span); },
                 [&](const ast::Break&) { CheckBreak(context, span); },
                 [&](const ast::Continue&) { CheckContinue(context, span); },
                 [&](const ast::Return& node) { CheckReturn(context, node, span); },
                 [&](const ast::Yield& node) { CheckYield(context, node, span); },
             },
             statement.node);
}

void CheckStatements(CheckContext& context, std::span<const ast::Stmt* const> statements) {
  for (; !statements.empty(); statements = statements.subspan(1)) {
    AnnounceMessages(context, statements);
    CheckStatement(context, *statements.front());
  }
}

tree::Block CheckBlock(CheckContext& context, std::span<const ast::Stmt* const> statements) {
  tree::Block block;
  Detour detour(context);
  detour.OpenScope();
  context.at.block = &block;
  CheckStatements(context, statements);
  return block;
}

tree::Block CheckBody(CheckContext& context, const ast::Stmt* body) {
  if (body == nullptr) return {};
  const auto* block = std::get_if<ast::Block>(&body->node);
  return CheckBlock(context,
                    block != nullptr ? std::span(block->body) : std::span(&std::as_const(body), 1));
}

const tree::Expr* CheckCondition(CheckContext& context, const ast::Expr& condition) {
  const tree::Expr* value = CheckExpr(context, condition);
  if (value->type->plain().kind == Kind::kBool) return ZeroIfAbsent(context, value);
  return Require(context, value, BoolType(), "a condition");
}

const tree::Expr* RequirePlace(CheckContext& context, const tree::Expr* place, const Type* type,
                               std::string_view role) {
  if (SameType(*place->type, *type)) return place;
  return context.Error(place->span, "{} must have type {}, but {}", role, Spell(*type),
                       Describe(context, place));
}

const tree::Expr* CheckPlace(CheckContext& context, const ast::Expr& syntax) {
  const tree::Expr* place = CheckChangeable(context, syntax);
  if (IsError(place) || !context.variable_symbols.at(tree::RootVariable(*place))->is_quantifier) {
    return place;
  }
  return context.Error(syntax.span, "{} cannot be assigned to: it is a quantifier",
                       context.Quote(syntax.span));
}

}  // namespace szl::check
