#include "query/term.h"

#include <algorithm>

#include "codec/duration.h"
#include "codec/value_text.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

std::string SpellLiteral(Kind kind, const Constant& value) {
  std::string text;
  if (kind == Kind::kDuration) {
    AppendDuration(static_cast<int64_t>(value.bits), text);
  } else if (kind != Kind::kString) {
    text = SpellConstant(kind, value);
  } else if (value.text.find('\\') != std::string::npos &&
             value.text.find_first_of("`\r\n") == std::string::npos) {
    text = '`' + value.text + '`';
  } else {
    AppendStringLiteral(value.text, text);
  }
  return text;
}

}  // namespace

const Type* TermPool::OptionalOf(const Type* type) {
  const Type*& optional = interned_[{Kind::kOptional, nullptr, type}];
  if (optional == nullptr) optional = types_.OptionalOf(type);
  return optional;
}

const Type* TermPool::ArrayOf(const Type* element) {
  const Type*& array = interned_[{Kind::kArray, nullptr, element}];
  if (array == nullptr) array = types_.ArrayOf(element);
  return array;
}

const Type* TermPool::MapOf(const Type* key, const Type* value) {
  const Type*& map = interned_[{Kind::kMap, key, value}];
  if (map == nullptr) map = types_.MapOf(key, value);
  return map;
}

Term* TermPool::Atom(const Type* type, std::string text) {
  return &terms_.emplace_back(Term{.type = type, .text = std::move(text), .is_invariant = true});
}

Term* TermPool::Literal(Kind kind, Constant value) {
  Term* literal = Atom(BasicType(kind), SpellLiteral(kind, value));
  literal->constant = std::move(value);
  return literal;
}

Term* TermPool::Make(Term::Form form, const Type* type, std::string_view text, Terms operands) {
  Term& term = terms_.emplace_back(Term{form, type, std::string(text), std::move(operands)});
  term.is_invariant = std::ranges::all_of(term.operands, &Term::is_invariant);
  for (const Term* operand : term.operands) term.size += operand->size;
  return &term;
}

Term* TermPool::Lifted(Term::Form form, const Type* type, std::string_view text, Terms operands) {
  if (std::ranges::any_of(operands, &Term::may_be_absent)) type = OptionalOf(type);
  return Make(form, type, text, std::move(operands));
}

Term* TermPool::Conditional(const Term* condition, const Term* then, const Term* otherwise) {
  const Type* type = otherwise->may_be_absent() ? OptionalOf(then->type) : then->type;
  Term* choice = Make(Term::Form::kConditional, type, "", {condition, then, otherwise});
  choice->appearance = std::max(then->appearance, otherwise->appearance);
  return choice;
}

Term* TermPool::Refer(const Variable& variable, const Type* type) {
  Term& term = terms_.emplace_back(Term{.form = Term::Form::kVariable, .type = type});
  term.variable = &variable;
  term.is_invariant = variable.lifetime == Variable::Lifetime::kJob;
  if (variable.value != nullptr) term.appearance = variable.value->appearance;
  return &term;
}

Term* TermPool::Declare(std::string name, const Term* value, Variable::Lifetime lifetime) {
  return Refer(variables_.emplace_back(Variable{std::move(name), value, lifetime}), value->type);
}

}  // namespace szl::query
