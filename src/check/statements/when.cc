// `when` becomes a loop for each quantifier, the first outermost. A quantifier ranges over what it
// subscripts in the condition: the indices that all those arrays have, or the keys that any of
// those maps has. With `some`, `each` and `all` as i, j and k:
//
//   found := false;
//   for (i ...) {
//     for (j ...) all: {
//       for (k ...) if (condition) ; else break all;
//       body;
//       found = true;
//     }
//     if (found) break;
//   }
//
// A `some` with no `each` inside it needs no flag: the body breaks out of its loop directly.
#include <algorithm>

#include "base/warnings.h"
#include "check/constructs.h"
#include "check/statements/quantifier_range.h"
#include "check/walk.h"

namespace szl::check {
namespace {

using tree::VariableOf;

struct Quantifier {
  TokenKind kind;
  Symbol* symbol;
  std::vector<Bound> bounds;
  tree::Stmt* loop = nullptr;
  const tree::Variable* found = nullptr;  // The flag of a `some` that needs one.

  bool RangesOverKeys() const { return bounds.front().base->type->kind == Kind::kMap; }
};

class WhenChecker {
 public:
  WhenChecker(CheckContext& context, Span span)
      : context_(context), build_(context.build), span_(span) {}

  tree::Block Check(const ast::When& when) {
    for (const ast::Quantifier& quantifier : when.quantifiers) AddQuantifier(quantifier);
    const size_t errors_before = context_.diagnostics.error_count();
    const tree::Expr* condition = CheckCondition(context_, *when.condition);
    const bool is_sound = context_.diagnostics.error_count() == errors_before &&
                          !IsError(condition) && CheckOrder() && FindBounds(condition);

    const Symbol* scanned = is_sound ? ScannedBy(condition) : nullptr;
    const int changes_before = Changes(scanned);
    for (const Quantifier& one : quantifiers_) one.symbol->is_unbound = one.kind == TokenKind::kAll;
    tree::Block body = CheckBody(context_, when.body);
    if (!is_sound) return body;

    if (scanned != nullptr && Changes(scanned) == changes_before &&
        quantifiers_[0].symbol->assignments == 0) {
      condition = nullptr;
    } else if (may_stray_) {
      condition = build_.Expr(condition->span, BoolType(),
                              tree::Fallback{condition, build_.Bool(span_, false)});
    }
    return BuildLoops(condition, std::move(body));
  }

 private:
  void AddQuantifier(const ast::Quantifier& syntax) {
    const Type* type = ResolveValueType(context_, *syntax.type);
    Symbol& symbol = DeclareVariable(context_, syntax.name, type);
    symbol.is_quantifier = true;
    quantifiers_.push_back({.kind = syntax.kind, .symbol = &symbol});
  }

  bool CheckOrder() {
    for (size_t i = 1; i < quantifiers_.size(); ++i) {
      if (quantifiers_[i - 1].kind == TokenKind::kAll && quantifiers_[i].kind != TokenKind::kAll) {
        context_.Error(quantifiers_[i].symbol->span, "only `all` quantifiers can follow an `all`");
        return false;
      }
    }
    return true;
  }

  bool FindBounds(const tree::Expr* condition) {
    Variables unset;
    for (const Quantifier& quantifier : quantifiers_) unset.insert(quantifier.symbol->variable);
    may_stray_ = quantifiers_.size() > 1;
    bool is_sound = true;
    for (Quantifier& quantifier : quantifiers_) {
      Range range = FindRange(condition, quantifier.symbol->variable, unset);
      unset.erase(quantifier.symbol->variable);
      quantifier.bounds = std::move(range.bounds);
      // What is absent has no indices or keys.
      for (Bound& bound : quantifier.bounds) {
        if (const tree::Expr* optional = tree::LiftedOperandOf(*bound.base))
          bound.base = ZeroIfAbsent(context_, optional);
      }
      is_sound &= CheckBounds(quantifier);
      // A key of one map may be missing from another.
      may_stray_ |=
          range.may_stray || (quantifier.bounds.size() > 1 && quantifier.RangesOverKeys());
    }
    return is_sound;
  }

  bool CheckBounds(const Quantifier& quantifier) {
    const Symbol& symbol = *quantifier.symbol;
    if (IsError(symbol.type)) return false;
    if (quantifier.bounds.empty()) {
      context_.Error(symbol.span, "`{0}` has no range: the condition must use it as in `a[{0}]`",
                     symbol.name);
      return false;
    }
    for (const Bound& bound : quantifier.bounds) {
      if ((bound.base->type->kind == Kind::kMap) == quantifier.RangesOverKeys()) continue;
      context_.Error(bound.base->span, "`{}` cannot range over both a map's keys and indices",
                     symbol.name);
      return false;
    }
    return true;
  }

  // The variable `a`, if the condition is `def(a[i])`. That holds throughout unless `a` or `i`
  // changes.
  const Symbol* ScannedBy(const tree::Expr* condition) const {
    const auto* defined = std::get_if<tree::Defined>(&condition->node);
    const auto* index = defined ? std::get_if<tree::Index>(&defined->operand->node) : nullptr;
    if (index == nullptr || quantifiers_.size() != 1 || may_stray_ ||
        quantifiers_[0].kind == TokenKind::kAll) {
      return nullptr;
    }
    const tree::Expr* base = index->base;
    while (const auto* select = std::get_if<tree::Select>(&base->node)) base = select->tuple;
    const bool is_simple = VariableOf(index->index) == quantifiers_[0].symbol->variable;
    return is_simple && VariableOf(base) ? context_.variable_symbols.at(VariableOf(base)) : nullptr;
  }

  // Grows with each statement that may change the variable.
  int Changes(const Symbol* variable) const {
    if (variable == nullptr || !context_.syntax->assigned_names.contains(variable->name)) return 0;
    return variable->assignments + context_.calls;
  }

  // A null condition always holds.
  tree::Block BuildLoops(const tree::Expr* condition, tree::Block body) {
    for (Quantifier& quantifier : quantifiers_) quantifier.loop = build_.Stmt(span_, tree::Loop{});
    const std::span<Quantifier> quantifiers = quantifiers_;
    const size_t searching =
        std::ranges::find(quantifiers, TokenKind::kAll, &Quantifier::kind) - quantifiers.begin();
    EndSearches(quantifiers.first(searching), body);
    if (condition == nullptr) return Nest(quantifiers, std::move(body));
    if (searching == quantifiers.size()) {
      return Nest(quantifiers, {build_.Stmt(span_, tree::If{condition, std::move(body)})});
    }
    tree::Stmt* all = build_.Stmt(span_, tree::Scope{});
    const tree::Stmt* test =
        build_.Stmt(span_, tree::If{condition, {}, {build_.Stmt(span_, tree::Break{all})}});
    tree::Block tested = Nest(quantifiers.subspan(searching), {test});
    tested.insert(tested.end(), body.begin(), body.end());
    all->node = tree::Scope{std::move(tested)};
    return Nest(quantifiers.first(searching), {all});
  }

  // Adds to `body` what tells each `some` that it has found its value.
  void EndSearches(std::span<Quantifier> quantifiers, tree::Block& body) {
    size_t direct = quantifiers.size();
    while (direct > 0 && quantifiers[direct - 1].kind == TokenKind::kSome) --direct;
    for (Quantifier& quantifier : quantifiers.first(direct)) {
      if (quantifier.kind != TokenKind::kSome) continue;
      quantifier.found = build_.Variable(span_, "found", BoolType());
      body.push_back(build_.Stmt(span_, tree::Assign{build_.Reference(span_, quantifier.found),
                                                     build_.Bool(span_, true)}));
    }
    if (direct < quantifiers.size()) {
      body.push_back(build_.Stmt(span_, tree::Break{quantifiers[direct].loop}));
    }
  }

  tree::Block Nest(std::span<Quantifier> quantifiers, tree::Block body) {
    for (size_t i = quantifiers.size(); i-- > 0;) body = BuildLoop(quantifiers[i], std::move(body));
    return body;
  }

  tree::Block BuildLoop(const Quantifier& quantifier, tree::Block body) {
    tree::Block block;
    if (quantifier.found != nullptr) {
      block.push_back(
          build_.Stmt(span_, tree::Declare{quantifier.found, build_.Bool(span_, false)}));
      body.push_back(
          build_.Stmt(span_, tree::If{build_.Reference(span_, quantifier.found),
                                      {build_.Stmt(span_, tree::Break{quantifier.loop})}}));
    }
    const tree::Variable* variable = quantifier.symbol->variable;
    if (quantifier.RangesOverKeys()) {
      LoopOver(KeysOf(quantifier.bounds, block), variable, std::move(body), quantifier.loop, block);
    } else {
      CountUpTo(CommonLength(quantifier.bounds), variable, std::move(body), quantifier.loop, block);
    }
    return block;
  }

  const tree::Expr* CommonLength(std::span<const Bound> bounds) {
    if (bounds.size() > 1) {
      const size_t half = bounds.size() / 2;
      return build_.Call(bounds[0].base->span, IntType(), "min",
                         {CommonLength(bounds.first(half)), CommonLength(bounds.subspan(half))});
    }
    const tree::Expr* length = build_.Length(bounds[0].base);
    if (!bounds[0].is_slice) return length;
    return build_.Expr(length->span, IntType(),
                       tree::Binary{tree::BinaryOp::kAdd, length, build_.Int(span_, 1)});
  }

  const tree::Expr* KeysOf(const tree::Expr* map) {
    return build_.Call(map->span, context_.types().ArrayOf(map->type->key.type), "keys", {map});
  }

  // Those of several maps are gathered in another, by statements added to `block`.
  const tree::Expr* KeysOf(std::span<const Bound> bounds, tree::Block& block) {
    if (bounds.size() == 1) return KeysOf(bounds[0].base);
    const Type* key_type = bounds[0].base->type->key.type;
    const tree::Expr* empty =
        build_.Expr(span_, context_.types().MapOf(key_type, BoolType()), tree::Composite{});
    const tree::Expr* all = build_.Temporary("keys", empty, block);
    for (const Bound& bound : bounds) {
      const tree::Variable* key = build_.Variable(span_, "key", key_type);
      const tree::Stmt* add =
          build_.Stmt(span_, tree::Assign{build_.Element(all, build_.Reference(span_, key)),
                                          build_.Bool(span_, true)});
      LoopOver(KeysOf(bound.base), key, {add}, build_.Stmt(span_, tree::Loop{}), block);
    }
    return KeysOf(all);
  }

  // Fills in `loop`, and adds it to `block` after what it needs.
  void LoopOver(const tree::Expr* array, const tree::Variable* element, tree::Block body,
                tree::Stmt* loop, tree::Block& block) {
    array = build_.Temporary(context_.Text(array->span), array, block);
    const tree::Variable* index = build_.Variable(span_, "index", IntType());
    const tree::Expr* value = build_.Element(array, build_.Reference(span_, index));
    body.insert(body.begin(), build_.Stmt(span_, tree::Declare{element, value}));
    CountUpTo(build_.Length(array), index, std::move(body), loop, block);
  }

  void CountUpTo(const tree::Expr* limit, const tree::Variable* counter, tree::Block body,
                 tree::Stmt* loop, tree::Block& block) {
    limit = build_.Temporary(context_.Text(limit->span), limit, block);
    const tree::Expr* is_within = build_.Less(build_.Reference(limit->span, counter), limit);
    build_.CountWhile(is_within, counter, std::move(body), loop, block);
  }

  CheckContext& context_;
  Builder& build_;
  const Span span_;
  std::vector<Quantifier> quantifiers_;
  bool may_stray_ = false;  // If so, an undefined condition counts as false.
};

}  // namespace

void CheckWhen(CheckContext& context, const ast::When& when, Span span) {
  if (when.quantifiers.empty()) {
    context.diagnostics.Warning(span, warning::kWhenIsIf());
  }
  Detour detour(context);
  detour.OpenScope();
  ++context.at.repeat_depth;
  context.at.break_target = context.at.continue_target = nullptr;
  context.Append(span, tree::Scope{WhenChecker(context, span).Check(when)});
}

}  // namespace szl::check
