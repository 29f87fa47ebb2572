// pattern(text). A message's template is not known until every message has been seen, so the call
// has no value that a program could keep. It may be an index of an emit, where the table holds the
// message's mask and shows the template in the end, and it may be compared with a template.
#include "check/constructs.h"
#include "intrinsics/intrinsic.h"
#include "tables/describe.h"

namespace szl::check {
namespace {

// A plugin may have a function of that name too.
bool IsPattern(const Intrinsic& intrinsic) {
  return intrinsic.name == "pattern" && intrinsic.bind == nullptr;
}

// Null unless `expr` calls it with one argument.
const ast::Call* PatternCall(CheckContext& context, const ast::Expr& expr) {
  const auto* call = std::get_if<ast::Call>(&expr.node);
  if (call == nullptr || call->arguments.size() != 1) return nullptr;
  const auto* callee = std::get_if<ast::Identifier>(&call->callee->node);
  if (callee == nullptr || callee->name != "pattern") return nullptr;
  const Symbol* symbol = FindName(context, callee->name);
  const bool is_intrinsic = symbol != nullptr && symbol->role == Symbol::Role::kIntrinsic;
  return is_intrinsic && IsPattern(*symbol->intrinsic) ? call : nullptr;
}

// A kind that cannot be made is reported elsewhere.
bool MergesKeys(const Type& table) {
  const Result<SzlTableType> type = DescribeTable(table, 1);
  if (!type.ok()) return true;
  const auto writer = SzlTabWriter::CreateSzlTabWriter(*type);
  return !writer.ok() || (*writer)->Aggregates();
}

// Other tables may have been declared with the same type, so this one gets a copy.
void MarkIndex(CheckContext& context, Symbol& table, size_t index) {
  if (table.type->fields[index].is_pattern) return;
  Type* marked = context.types().New(Kind::kTable);
  *marked = *table.type;
  marked->fields[index].is_pattern = true;
  const TableCode code = context.table_code[table.type];
  context.table_code[marked] = code;
  table.type = table.variable->type = marked;
}

}  // namespace

const tree::Expr* CheckPatternIndex(CheckContext& context, const ast::Expr& index,
                                    const Symbol* table, size_t place) {
  const ast::Call* call = PatternCall(context, index);
  if (call == nullptr) return nullptr;
  if (table != nullptr && place < table->type->fields.size()) {
    if (!MergesKeys(*table->type)) {
      return context.Error(index.span, "pattern() joins a table's keys, which a `{}` cannot do",
                           table->type->table_kind);
    }
    MarkIndex(context, *context.variable_symbols.at(table->variable), place);
  }
  return CallIntrinsic(context, *FindIntrinsic("$pattern"),
                       CheckArguments(context, call->arguments), index.span);
}

const tree::Expr* CheckPatternComparison(CheckContext& context, const ast::Binary& binary,
                                         Span span) {
  if (binary.op.kind != TokenKind::kEqual && binary.op.kind != TokenKind::kNotEqual) return nullptr;
  const ast::Call* left = PatternCall(context, *binary.left);
  const ast::Call* call = left != nullptr ? left : PatternCall(context, *binary.right);
  if (call == nullptr) return nullptr;
  tree::Exprs arguments = CheckArguments(context, call->arguments);
  arguments.push_back(CheckExpr(context, left != nullptr ? *binary.right : *binary.left));
  const tree::Expr* fits =
      CallIntrinsic(context, *FindIntrinsic("$fitspattern"), std::move(arguments), span);
  return Combine(context, binary.op, fits, context.build.Literal(span, BoolType(), {1}), span);
}

const tree::Expr* RefusePatternValue(CheckContext& context, const Intrinsic& intrinsic, Span span) {
  if (!IsPattern(intrinsic)) return nullptr;
  return context.Error(span,
                       "a message's pattern is known only when all have been seen, so group by it, "
                       "as in `emit kinds[pattern(text)]`, or compare it with a template by `==`");
}

}  // namespace szl::check
