// pattern(text), which may be a key or be compared with a template, as in the language.
#include "query/bind/expressions.h"
#include "query/bind/readings.h"

namespace szl::query {

// After `by pattern(x)`, a later `pattern(x)` refers to that key, so this returns null.
const Term* BindTemplateKey(Context& context, const ast::Expr& expr) {
  const auto* call = std::get_if<ast::Call>(&expr.node);
  if (call == nullptr || context.TextOf(call->callee->span) != "pattern" ||
      call->arguments.size() != 1 || call->filter != nullptr || RepeatsColumn(context, expr))
    return nullptr;
  const Term* text = Read(context, BindColumn(context, *call->arguments[0].value), Kind::kVerbatim);
  return context.terms.Call(Kind::kVerbatim, "pattern", {text});
}

const Term* BindTemplateTest(Context& context, const ast::Binary& binary) {
  TermPool& terms = context.terms;
  const auto* list = std::get_if<ast::Composite>(&binary.right->node);
  const bool is_among =
      binary.op.kind == TokenKind::kIdentifier && list != nullptr && !list->has_pairs;
  if (!is_among && binary.op.kind != TokenKind::kEqual && binary.op.kind != TokenKind::kNotEqual)
    return nullptr;
  ast::Exprs templates = is_among ? list->items : ast::Exprs{binary.right};
  const Term* pattern = BindTemplateKey(context, *binary.left);
  if (pattern == nullptr && !is_among) {
    pattern = BindTemplateKey(context, *binary.right);
    templates = {binary.left};
  }
  if (pattern == nullptr) return nullptr;
  const Term* any = nullptr;
  for (const ast::Expr* each : templates) {
    const Term* text = Read(context, Bind(context, *each), Kind::kVerbatim);
    const Term* fits =
        terms.Binary(Kind::kBool, is_among ? "==" : SpellingOf(binary.op.kind), pattern, text);
    any = any == nullptr ? fits : terms.Binary(Kind::kBool, "||", any, fits);
  }
  return any;
}

void RefusePatternValue(const Context& context, Span span) {
  context.Fail(span,
               "a message's pattern is known only when all have been seen; group by it, as in "
               "`count by pattern(message)`, or compare it with a template by `==`");
}

}  // namespace szl::query
