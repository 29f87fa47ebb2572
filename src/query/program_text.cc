#include "query/program_text.h"

#include "codec/value_text.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

using Form = Term::Form;

enum Precedence : uint8_t {
  kChoice,
  kEither,
  kBoth,
  kComparison,
  kSum,
  kProduct,
  kPrefix,
  kSuffix
};

Precedence PrecedenceOf(const Term& term) {
  const std::string_view op = term.text;
  switch (term.form) {
    case Form::kConditional:
      return kChoice;
    case Form::kBinary:
      if (op == "||") return kEither;
      if (op == "&&") return kBoth;
      if (op == "+" || op == "-" || op == "|" || op == "^") return kSum;
      return term.kind() == Kind::kBool ? kComparison : kProduct;
    case Form::kUnary:
      return kPrefix;
    default:
      return op.starts_with('-') ? kPrefix : kSuffix;
  }
}

}  // namespace

ProgramText& ProgramText::operator<<(const Term& term) {
  const auto begin = static_cast<uint32_t>(text_.size());
  WriteForm(term);
  if (term.origin)
    origins_.push_back({begin, static_cast<uint32_t>(text_.size()), *term.origin, term.remedy});
  return *this;
}

void ProgramText::WriteForm(const Term& term) {
  const std::span<const Term* const> operands = term.operands;
  const Precedence own = PrecedenceOf(term);
  switch (term.form) {
    case Form::kAtom:
      *this << term.text;
      break;
    case Form::kVariable:
      *this << term.variable->name;
      break;
    case Form::kCall:
      *this << term.text << "(";
      WriteList(operands);
      *this << ")";
      break;
    case Form::kUnary:
      *this << term.text;
      WriteOperand(*operands[0], kSuffix);
      break;
    case Form::kBinary:
      WriteOperand(*operands[0], own == kComparison ? kSum : own);
      *this << " " << term.text << " ";
      WriteOperand(*operands[1], own + 1);
      break;
    case Form::kConditional:
      WriteOperand(*operands[0], kEither);
      *this << " ? ";
      WriteOperand(*operands[1], kEither);
      *this << " : " << *operands[2];
      break;
    case Form::kMember:
      WriteOperand(*operands[0], kSuffix);
      *this << "." << term.text;
      break;
    case Form::kSubscript:
      WriteOperand(*operands[0], kSuffix);
      *this << "[";
      WriteOperand(*operands[1], kEither);
      if (operands.size() == 3) *this << ":" << *operands[2];
      *this << "]";
      break;
    case Form::kList:
    case Form::kPairs:
      *this << "{";
      WriteList(operands, term.form == Form::kPairs);
      *this << "}";
      break;
  }
}

void ProgramText::WriteOperand(const Term& operand, int lowest_precedence) {
  const bool needs_brackets = PrecedenceOf(operand) < lowest_precedence;
  *this << (needs_brackets ? "(" : "") << operand << (needs_brackets ? ")" : "");
}

void ProgramText::WriteList(std::span<const Term* const> items, bool are_pairs) {
  for (size_t i = 0; i < items.size(); ++i)
    *this << (i == 0 ? "" : are_pairs && i % 2 == 1 ? ": " : ", ") << *items[i];
}

ProgramText& ProgramText::operator<<(const Type& type) { return *this << Spell(type); }

void ProgramText::WriteSource(std::string_view name) {
  if (!name.empty()) AppendStringLiteral(name, text_ += " from ");
}

void ProgramText::WriteLongType(const Type& type, const std::string& indent) {
  if (type.kind == Kind::kTuple) {
    *this << "{\n";
    for (const Field& field : type.fields) {
      *this << indent << "  " << field.name << ": ";
      WriteLongType(*field.type, indent + "  ");
      WriteSource(field.source);
      *this << ",\n";
    }
    *this << indent << "}";
  } else if (HasNoParts(type.kind)) {
    *this << type;
  } else {
    if (type.kind == Kind::kMap) *this << "map[" << *type.key.type << "] of ";
    if (type.kind == Kind::kArray) *this << "array of ";
    if (type.kind == Kind::kOptional) *this << "optional ";
    WriteLongType(*type.element.type, indent);
  }
}

}  // namespace szl::query
