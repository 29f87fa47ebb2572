// `for (... in collection)` becomes a loop that counts positions. For an array `a`:
//
//   copy := a;
//   for (position := 0; position < len(copy); position++) { x := copy[position]; body }
//
// So the body may change `a` without disturbing the loop. A map is walked as the arrays of its keys
// and its values, and a table through tree::ReadTable.
#include <optional>
#include <utility>

#include "check/constructs.h"
#include "check/walk.h"

namespace szl::check {
namespace {

struct UseFinder final : tree::Walker {
  explicit UseFinder(const tree::Variable* wanted) : variable(wanted) {}

  void Visit(const tree::Expr& expr) override {
    // Another walk, of the same table perhaps, would make it costly to come back to this key.
    const auto* read = std::get_if<tree::ReadTable>(&expr.node);
    is_used |= tree::VariableOf(&expr) == variable ||
               (read != nullptr && read->what == tree::ReadTable::What::kHasKeyAt);
    VisitParts(expr);
  }
  void Visit(const tree::Stmt& stmt) override {
    is_used |= std::holds_alternative<tree::Undefine>(stmt.node);
    VisitParts(stmt);
  }

  const tree::Variable* variable;
  bool is_used = false;
};

// Null unless the statement gives a name to an index of a table's key.
const tree::Variable* IndexDeclaredBy(const tree::Stmt& stmt) {
  const auto* declare = std::get_if<tree::Declare>(&stmt.node);
  if (declare == nullptr || declare->initializer == nullptr) return nullptr;
  const auto* read = std::get_if<tree::ReadTable>(&declare->initializer->node);
  const bool is_index = read != nullptr && read->what == tree::ReadTable::What::kIndexAt;
  return is_index ? declare->variable : nullptr;
}

class ForEachChecker {
 public:
  ForEachChecker(CheckContext& context, const ast::ForEach& syntax, Span span)
      : context_(context), build_(context.build), syntax_(syntax), span_(span) {}

  tree::Block Check() {
    const tree::Expr* collection =
        RequireValue(context_, CheckExpr(context_, *syntax_.collection), /*may_be_tuple=*/false);
    const tree::Expr* condition = Walk(ZeroIfAbsent(context_, collection));
    values_.resize(syntax_.names.size(), build_.Error(span_));

    tree::Stmt* loop = build_.Stmt(span_, tree::Loop{});
    Detour detour(context_);
    detour.OpenScope();
    ++context_.at.repeat_depth;
    context_.at.break_target = context_.at.continue_target = loop;
    tree::Block body;
    for (size_t i = 0; const ast::Name& name : syntax_.names) {
      const tree::Expr* value = values_[i++];
      if (name.text == "_") continue;
      const tree::Variable* variable = DeclareVariable(context_, name, value->type).variable;
      body.push_back(build_.Stmt(name.span, tree::Declare{variable, value}));
    }
    for (const tree::Stmt* stmt : CheckBody(context_, syntax_.body)) body.push_back(stmt);
    if (collection->type->kind == Kind::kTable) body = WithIndicesReadLate(std::move(body));
    build_.CountWhile(condition, counter_, std::move(body), loop, block_);
    return std::move(block_);
  }

 private:
  // These give each name its value at the position, and return the loop's condition.
  const tree::Expr* Walk(const tree::Expr* collection) {
    const Type& type = *collection->type;
    if (IsError(collection)) return collection;
    if (type.kind == Kind::kTable) return WalkTable(collection);
    if (!type.is_container()) {
      return context_.Error(
          collection->span,
          "`for` goes through an array, a map, a string, bytes or a table, but {}",
          Describe(context_, collection));
    }
    if (syntax_.names.size() > 2) {
      return context_.Error(NamesSpan(),
                            "there can be one or two names here, as in `for ({} in {})`",
                            type.kind == Kind::kMap ? "key, value" : "index, element",
                            context_.Text(collection->span));
    }
    return type.kind == Kind::kMap ? WalkMap(Copy(collection)) : WalkSequence(Copy(collection));
  }

  const tree::Expr* WalkSequence(const tree::Expr* sequence) {
    if (syntax_.names.size() == 2) values_.push_back(Position());
    const Type* element = sequence->type->is_basic() ? IntType() : sequence->type->element.type;
    values_.push_back(build_.Expr(sequence->span, element, tree::Index{sequence, Position()}));
    return build_.Less(Position(), build_.Length(sequence));
  }

  const tree::Expr* WalkMap(const tree::Expr* map) {
    const auto add = [&](std::string_view intrinsic, const Type* part) {
      const tree::Expr* array =
          build_.Call(map->span, context_.types().ArrayOf(part), intrinsic, {map});
      values_.push_back(build_.Element(Copy(array), Position()));
    };
    add("keys", map->type->key.type);
    if (syntax_.names.size() == 2) add("$values", map->type->element.type);
    return build_.Less(Position(), build_.Length(map));
  }

  const tree::Expr* WalkTable(const tree::Expr* table) {
    using enum tree::ReadTable::What;
    const std::optional<ReadableTable> readable = CheckReadable(context_, table);
    if (!readable) return build_.Error(span_);
    const std::vector<Field>& indices = table->type->fields;
    if (syntax_.names.size() != indices.size() + 1) {
      return context_.Error(
          NamesSpan(), "{} needs {} here: one for each index, and one for the result",
          context_.Quote(table->span),
          indices.empty() ? "1 name" : fmt::format("{} names", indices.size() + 1));
    }
    const auto read = [&](tree::ReadTable::What what, const Type* type, size_t index = 0) {
      return build_.Expr(table->span, type,
                         tree::ReadTable{what, readable->number, {Position()}, index});
    };
    for (size_t i = 0; i < indices.size(); ++i)
      values_.push_back(read(kIndexAt, indices[i].type, i));
    values_.push_back(read(kResultAt, readable->result));
    return read(kHasKeyAt, BoolType());
  }

  // In `for (k, n in t) if (n > 9) ...`, most keys need not be decoded. So each index is declared
  // within any last `if` that alone uses it.
  tree::Block WithIndicesReadLate(tree::Block body) {
    size_t indices = 0;
    while (indices < body.size() && IndexDeclaredBy(*body[indices]) != nullptr) ++indices;
    tree::Block rest(body.begin() + static_cast<ptrdiff_t>(indices), body.end());
    while (indices > 0) DeclareLate(body[--indices], rest);
    return rest;
  }

  void DeclareLate(const tree::Stmt* declaration, tree::Block& block) {
    UseFinder finder(IndexDeclaredBy(*declaration));
    const auto* last = block.empty() ? nullptr : std::get_if<tree::If>(&block.back()->node);
    if (last != nullptr) {
      finder.Walk(tree::Block(block.begin(), block.end() - 1));
      finder.Walk(last->condition);
      finder.Walk(last->otherwise);
    }
    if (last == nullptr || finder.is_used) return void(block.insert(block.begin(), declaration));
    tree::If moved = *last;
    DeclareLate(declaration, moved.then);
    block.back() = build_.Stmt(block.back()->span, std::move(moved));
  }

  const tree::Expr* Copy(const tree::Expr* value) {
    return build_.Temporary(context_.Text(value->span), value, block_);
  }
  const tree::Expr* Position() { return build_.Reference(syntax_.collection->span, counter_); }
  Span NamesSpan() const { return Join(syntax_.names.front().span, syntax_.names.back().span); }

  CheckContext& context_;
  Builder& build_;
  const ast::ForEach& syntax_;
  const Span span_;
  const tree::Variable* const counter_ = build_.Variable(span_, "position", IntType());
  tree::Exprs values_;  // For each name.
  tree::Block block_;
};

}  // namespace

void CheckForEach(CheckContext& context, const ast::ForEach& loop, Span span) {
  context.Append(span, tree::Scope{ForEachChecker(context, loop, span).Check()});
}

}  // namespace szl::check
