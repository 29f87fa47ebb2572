#include "check/remedy.h"

namespace szl::check {

std::string ConversionRemedy(const Context& context, const tree::Expr* expr, const Type* wanted) {
  if (expr->type->kind != Kind::kBytes || wanted->kind != Kind::kString) return "";
  return "; write " + Excerpt(fmt::format("string({})", context.Text(expr->span)));
}

std::string OperandRemedy(const Context& context, const tree::Expr* left, const tree::Expr* right) {
  const auto is_time_and_amount = [](Kind a, Kind b) {
    return a == Kind::kTime && (b == Kind::kTime || b == Kind::kInt || b == Kind::kFloat);
  };
  const Kind a = left->type->kind;
  const Kind b = right->type->kind;
  if (is_time_and_amount(a, b) || is_time_and_amount(b, a)) {
    return "; convert to microseconds and back, as in `time(2 * int(HOUR))`";
  }
  return ConversionRemedy(context, left, right->type) +
         ConversionRemedy(context, right, left->type);
}

std::string_view ForeignNameRemedy(std::string_view name) {
  const bool prints = name == "print" || name == "printf" || name == "println" || name == "puts";
  return prints ? "; to print a line, write `emit stdout <- format(...);`" : "";
}

}  // namespace szl::check
