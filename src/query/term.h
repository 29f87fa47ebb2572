// The typed expressions of a plan. Each maps directly to Sawzall source, so what a query leaves
// implicit, such as reading a field as a number, is an explicit call here.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/source.h"
#include "types/constant.h"
#include "types/type.h"

namespace szl::query {

struct Term;
using Terms = std::vector<const Term*>;

// What the sampled values of untyped text looked like. This never changes an answer: it only
// chooses between conversions of which at most one can succeed, such as `a - b` on numbers or on
// times, or makes the query an error.
enum class Appearance : uint8_t {
  kUnknown,
  kUnsampled,  // The sample has no value, so each is looked at when it is met.
  kTime,
  kDuration,
  kFalseOrder,  // Such as $12 or 9/3/24. See formats/text_order.h.
  // Numbers as a spreadsheet writes them, by their decimal mark.
  kPointNumber,
  kCommaNumber,
  kUnclearNumber,
};

// A variable of the program. One that has a value is declared just before its first use, so a
// record that is filtered out earlier never computes it.
struct Variable {
  enum class Lifetime : uint8_t { kJob, kPass, kRow };

  std::string name;
  const Term* value = nullptr;  // Null if a loop or the language declares it.
  Lifetime lifetime = Lifetime::kRow;
  bool is_record = false;  // A whole record, whose parse errors def() and orelse() must not hide.
};

struct Term {
  enum class Form : uint8_t {
    kAtom,  // `text` is all of it.
    kVariable,
    kCall,    // `text` is the function or type.
    kUnary,   // `text` is the operator.
    kBinary,  // The same.
    kConditional,
    kMember,     // `text` is the field.
    kSubscript,  // The base, and an index or the two ends of a slice.
    kList,
    kPairs,  // Keys and values in turn.
  };

  Kind kind() const { return type->plain().kind; }
  bool may_be_absent() const { return type->is_optional(); }

  Form form = Form::kAtom;
  const Type* type = nullptr;
  std::string text;
  Terms operands;
  const Variable* variable = nullptr;

  std::optional<Span> origin;  // The part of the query that it computes.
  std::string remedy;          // What to tell the user if it fails.

  std::optional<Constant> constant;  // Of a literal.
  bool is_invariant = false;         // The same for every row.
  bool is_impure = false;            // A call that looks at more than its arguments.
  Appearance appearance = Appearance::kUnknown;
  uint64_t size = 1;  // Nodes when written out. Shared subterms can make this exponential.
};

// Makes and owns terms and their types. Equal types that it makes have one address.
class TermPool {
 public:
  const Type* OptionalOf(const Type* type);
  const Type* OptionalOf(Kind kind) { return OptionalOf(BasicType(kind)); }
  const Type* ArrayOf(const Type* element);
  const Type* MapOf(const Type* key, const Type* value);
  Type* NewTuple() { return types_.New(Kind::kTuple); }

  Term* Atom(const Type* type, std::string text);
  Term* Absent(const Type* type) { return Atom(OptionalOf(type), "absent"); }
  Term* Literal(Kind kind, Constant value);
  Term* Int(int64_t value) { return Literal(Kind::kInt, {static_cast<uint64_t>(value)}); }
  Term* Bool(bool value) { return Literal(Kind::kBool, {value}); }
  Term* String(std::string_view text) {
    return Literal(Kind::kString, {.text = std::string(text)});
  }

  // A term of exactly this type.
  Term* Make(Term::Form form, const Type* type, std::string_view text, Terms operands);
  // Like Make, but the result is optional if any operand is, as in the language.
  Term* Lifted(Term::Form form, const Type* type, std::string_view text, Terms operands);
  Term* Call(const Type* type, std::string_view function, Terms arguments) {
    return Lifted(Term::Form::kCall, type, function, std::move(arguments));
  }
  Term* Call(Kind kind, std::string_view function, Terms arguments) {
    return Call(BasicType(kind), function, std::move(arguments));
  }
  Term* Binary(Kind kind, std::string_view op, const Term* left, const Term* right) {
    return Lifted(Term::Form::kBinary, BasicType(kind), op, {left, right});
  }
  Term* Member(const Term* tuple, const Field& field) {
    return Lifted(Term::Form::kMember, field.type, field.name, {tuple});
  }

  // The branches must have the same type, except that either may be optional.
  Term* Conditional(const Term* condition, const Term* then, const Term* otherwise);
  // `value` if the condition holds, and otherwise absent.
  Term* Only(const Term* condition, const Term* value) {
    return Conditional(condition, value, Absent(value->type));
  }
  Term* Present(const Term* value) {
    return Make(Term::Form::kCall, BasicType(Kind::kBool), "present", {value});
  }

  Term* Copy(const Term& term) { return &terms_.emplace_back(term); }
  Term* Refer(const Variable& variable, const Type* type);
  Term* Declare(std::string name, const Term* value,
                Variable::Lifetime lifetime = Variable::Lifetime::kRow);
  Variable& NewVariable(std::string name) { return variables_.emplace_back(Variable{name}); }

 private:
  TypePool types_;
  std::map<std::tuple<Kind, const Type*, const Type*>, const Type*> interned_;
  std::deque<Term> terms_;
  std::deque<Variable> variables_;
};

}  // namespace szl::query
