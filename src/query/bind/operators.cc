// Operators. The types of both operands together decide how each is converted.
#include <algorithm>

#include "intrinsics/intrinsic.h"
#include "query/bind/expressions.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "types/equality.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

using enum TokenKind;

// A longer list of constants after `in` is looked up in a map.
constexpr size_t kMostCompared = 4;

bool IsOrdering(TokenKind op) {
  return op == kLess || op == kLessEqual || op == kGreater || op == kGreaterEqual;
}

bool IsEither(Kind kind, const Operand& a, const Operand& b) {
  return KindOf(a) == kind || KindOf(b) == kind;
}

// What `text` reads as, if it is a quoted constant that is compared with a field of no type.
Kind KindSuggestedBy(const Operand& text, const Operand& other) {
  const bool decides = KindOf(text) == Kind::kString && ConstantOf(text) != nullptr &&
                       KindOf(other) == Kind::kVerbatim;
  return decides ? KindOfText(ConstantOf(text)->text) : Kind::kVoid;
}

// The kind in which two operands are compared. kNumber stands for any numeric one.
Kind KindOfComparison(const Operand& a, const Operand& b, TokenKind op) {
  for (const Kind kind : {Kind::kTime, Kind::kDuration, Kind::kBool, Kind::kFingerprint}) {
    if (IsEither(kind, a, b)) return kind;
  }
  if (IsNumeric(KindOf(a)) || IsNumeric(KindOf(b))) return Kind::kNumber;
  if (IsOrdering(op)) {
    for (const Kind kind : {KindSuggestedBy(a, b), KindSuggestedBy(b, a)}) {
      if (kind != Kind::kVoid) return kind;
    }
  }
  if (IsEither(Kind::kVerbatim, a, b) || KindOf(a) != KindOf(b)) return Kind::kVerbatim;
  return KindOf(a);
}

// The language compares different numeric types only if one of them is `number`.
void MatchNumericKinds(Context& context, Operand a, const Term*& left, const Term*& right) {
  if (left->kind() == right->kind() || left->kind() == Kind::kNumber ||
      right->kind() == Kind::kNumber)
    return;
  left = Read(context, {a.span, left}, Kind::kNumber);
}

// A string converts to verbatim implicitly, so omit the call to keep the program readable.
const Term* ReadAsOperand(Context& context, const Operand& operand, Kind kind) {
  if (kind == Kind::kVerbatim && KindOf(operand) == Kind::kString) return Read(context, operand);
  return kind == Kind::kNumber ? ReadNumeric(context, operand) : Read(context, operand, kind);
}

// Neither side has a type, so each pair of values decides how it compares.
const Term* CompareFields(Context& context, TokenKind op, const Operand& a, const Operand& b,
                          Span span) {
  TermPool& terms = context.terms;
  if (IsOrdering(op))
    return terms.Binary(Kind::kBool, SpellingOf(op), CompareUntyped(context, a, b), terms.Int(0));
  // With no known decimal mark, text such as `80,443` may well be a list.
  const auto read = [&](const Operand& operand) {
    const Term* text = Read(context, operand, Kind::kVerbatim);
    const bool has_known_mark = text->appearance != Appearance::kUnclearNumber;
    return has_known_mark ? WithPlainNumbers(context, text, operand.span) : text;
  };
  const Term* same = At(span, terms.Call(Kind::kBool, "samevalue", {read(a), read(b)}));
  return op == kEqual ? same : terms.Lifted(Term::Form::kUnary, same->type, "!", {same});
}

const Term* Compare(Context& context, TokenKind op, const Operand& a, const Operand& b, Span span) {
  if (IsEither(Kind::kVoid, a, b))
    context.Fail(span, "nothing compares with `absent`; `def(x)` tests whether `x` is present");
  const Kind kind = KindOfComparison(a, b, op);
  if (KindOf(a) == Kind::kVerbatim && KindOf(b) == Kind::kVerbatim)
    return CompareFields(context, op, a, b, span);
  const auto read = [&](const Operand& operand) {
    if (!HasNoParts(kind)) return Read(context, operand);
    const bool orders_text = IsOrdering(op) && IsText(kind) && KindOf(operand) == Kind::kVerbatim;
    return ReadAsOperand(
        context, orders_text ? Operand{operand.span, ReadOrdered(context, operand)} : operand,
        kind);
  };
  const Term* left = read(a);
  const Term* right = read(b);
  if (kind == Kind::kNumber) MatchNumericKinds(context, a, left, right);
  return At(span, context.terms.Binary(Kind::kBool, SpellingOf(op), left, right));
}

// Null unless the alternatives are many constants of one kind.
const Term* LookUpAlternative(Context& context, const Operand& value,
                              std::span<const Operand> alternatives) {
  TermPool& terms = context.terms;
  const Kind kind = KindOfComparison(value, alternatives[0], kEqual);
  const auto suits = [&](const Operand& each) {
    return ConstantOf(each) != nullptr && KindOfComparison(value, each, kEqual) == kind;
  };
  if (alternatives.size() <= kMostCompared || !std::ranges::all_of(alternatives, suits))
    return nullptr;
  Terms pairs;
  for (const Operand& each : alternatives)
    pairs.insert(pairs.end(), {ReadAsOperand(context, each, kind), terms.Bool(true)});
  const Type* type = terms.MapOf(BasicType(kind), BasicType(Kind::kBool));
  const Term* set = terms.Call(
      type, "convert",
      {terms.Atom(type, Spell(*type)), terms.Make(Term::Form::kPairs, type, "", std::move(pairs))});
  return terms.Call(Kind::kBool, "haskey",
                    {Hoist(context, "WANTED", set), Read(context, value, kind)});
}

const Term* BindMembership(Context& context, const ast::Binary& binary, Span span) {
  TermPool& terms = context.terms;
  const Operand value = Bind(context, *binary.left);
  if (const auto* list = std::get_if<ast::Composite>(&binary.right->node);
      list != nullptr && !list->has_pairs && !list->items.empty()) {
    std::vector<Operand> alternatives;
    for (const ast::Expr* item : list->items) alternatives.push_back(Bind(context, *item));
    if (const Term* lookup = LookUpAlternative(context, value, alternatives)) return lookup;
    const Term* any = nullptr;
    for (const Operand& each : alternatives) {
      const Term* test = Compare(context, kEqual, value, each, span);
      any = any == nullptr ? test : terms.Binary(Kind::kBool, "||", any, test);
    }
    return any;
  }

  const Operand collection = Bind(context, *binary.right);
  const Term* array = nullptr;
  if (collection.field != nullptr && DeclaredKind(*collection.field) == Kind::kVerbatim) {
    if (const SchemaField* sampled = collection.field->sampled;
        sampled != nullptr && (sampled->shape == SchemaField::Shape::kObject ||
                               sampled->shape == SchemaField::Shape::kMap)) {
      context.Fail(collection.span, "this has members, not elements; write `{} in keys({})`",
                   context.TextOf(value.span), context.TextOf(collection.span));
    }
    const Kind own = KindOf(value);
    const Kind kind = IsNumeric(own) ? Kind::kNumber : IsText(own) ? Kind::kVerbatim : own;
    if (!HasNoParts(kind)) context.Fail(value.span, "this is {}, not one value", Describe(kind));
    array = ReadArray(context, *collection.field, terms.OptionalOf(Kind::kVerbatim));
    if (kind != Kind::kVerbatim) {
      const Type* read = terms.ArrayOf(terms.OptionalOf(kind));
      array =
          At(collection.span, terms.Call(read, "convert", {terms.Atom(read, Spell(*read)), array}),
             fmt::format("to compare as text, write `string({}) in {}`", context.TextOf(value.span),
                         context.TextOf(collection.span)));
    }
  } else {
    array = Read(context, collection);
  }
  const Type& type = array->type->plain();
  if (type.kind == Kind::kMap)
    return terms.Call(Kind::kBool, "haskey", {array, Read(context, value, type.key.type->kind)});
  if (type.kind != Kind::kArray || !HasNoParts(type.element.type->plain().kind)) {
    context.Fail(collection.span,
                 "this is {}, not an array; to search text, write `contains({}, {})`",
                 Describe(type.kind), context.TextOf(collection.span), context.TextOf(value.span));
  }
  const Term* wanted = Read(context, value, type.element.type->plain().kind);
  const Term* found = At(span, terms.Call(Kind::kBool, "contains", {array, wanted}));
  return wanted->may_be_absent() ? terms.Only(terms.Present(wanted), found) : found;
}

// Null unless both are literals whose result is an int.
const Term* FoldInts(Context& context, TokenKind op, const Term& a, const Term& b) {
  if (!a.constant || !b.constant || a.kind() != Kind::kInt || b.kind() != Kind::kInt)
    return nullptr;
  const auto left = static_cast<int64_t>(a.constant->bits);
  const auto right = static_cast<int64_t>(b.constant->bits);
  int64_t result = 0;
  const bool fails = op == kPlus    ? __builtin_add_overflow(left, right, &result)
                     : op == kMinus ? __builtin_sub_overflow(left, right, &result)
                                    : op != kStar || __builtin_mul_overflow(left, right, &result);
  return fails ? nullptr : context.terms.Int(result);
}

// Ints become numbers, so that nothing wraps and `/` gives the quotient.
Term* ComputeNumbers(Context& context, TokenKind op, const Operand& a, const Operand& b) {
  const Term* left = ReadNumeric(context, a);
  const Term* right = ReadNumeric(context, b);
  const std::string_view symbol = SpellingOf(op);
  const bool has_float = left->kind() == Kind::kFloat || right->kind() == Kind::kFloat;
  if (has_float && op != kSlash && op != kPercent) {
    return context.terms.Binary(Kind::kFloat, symbol, Read(context, {a.span, left}, Kind::kFloat),
                                Read(context, {b.span, right}, Kind::kFloat));
  }
  if (right->kind() != Kind::kNumber) left = Read(context, {a.span, left}, Kind::kNumber);
  return context.terms.Binary(op == kSlash ? Kind::kFloat : Kind::kNumber, symbol, left, right);
}

// Division with the semantics of release 1.1. See BindOptions::is_migrated.
Term* DivideAsBefore(Context& context, TokenKind op, const Operand& a, const Operand& b) {
  const auto is_float = [&](const Operand& each) {
    return ReadNumeric(context, each)->kind() == Kind::kFloat;
  };
  TermPool& terms = context.terms;
  const Term* result = is_float(a) || is_float(b)
                           ? ComputeNumbers(context, op, a, b)
                           : terms.Binary(Kind::kInt, SpellingOf(op), Read(context, a, Kind::kInt),
                                          Read(context, b, Kind::kInt));
  const Term* divisor = Read(context, b, Kind::kNumber);
  return terms.Only(terms.Binary(Kind::kBool, "!=", divisor, terms.Int(0)), result);
}

// What one side of a sum or difference is, given the other: kTime, kDuration or kNumber.
Kind KindOfQuantity(const Operand& operand, const Operand& other, TokenKind op, bool is_left) {
  const auto apparent = [](const Operand& each) {
    const Kind kind = KindOf(each);
    if (kind == Kind::kString && ConstantOf(each)) return KindOfText(ConstantOf(each)->text);
    if (AppearanceOf(each) == Appearance::kTime) return Kind::kTime;
    return AppearanceOf(each) == Appearance::kDuration ? Kind::kDuration : kind;
  };
  const Kind own = apparent(operand);
  if (own == Kind::kTime || own == Kind::kDuration) return own;
  if (op != kPlus && op != kMinus) return Kind::kNumber;
  // This operand is untyped text or a number, so the other operand decides what it means.
  if (apparent(other) == Kind::kTime) return op == kPlus ? Kind::kDuration : Kind::kTime;
  if (apparent(other) == Kind::kDuration && ConstantOf(operand) == nullptr)
    return is_left || op == kPlus ? Kind::kTime : Kind::kDuration;
  return Kind::kNumber;
}

const Term* Compute(Context& context, TokenKind op, const Operand& a, const Operand& b, Span span) {
  TermPool& terms = context.terms;
  const std::string_view symbol = SpellingOf(op);
  const std::string remedy =
      op != kSlash && op != kPercent
          ? ""
          : fmt::format("to allow for that, write `orelse({}, absent)`", context.TextOf(span));
  const bool divides_by_zero =
      !remedy.empty() && !IsText(KindOf(b)) && ConstantOf(b) != nullptr && ConstantOf(b)->bits == 0;
  if (divides_by_zero && !context.is_within_test) context.Fail(span, "this divides by zero");
  const Kind left = KindOfQuantity(a, b, op, /*is_left=*/true);
  const Kind right = KindOfQuantity(b, a, op, /*is_left=*/false);
  if (left == Kind::kNumber && right == Kind::kNumber) {
    if (a.term != nullptr && b.term != nullptr) {
      if (const Term* folded = FoldInts(context, op, *a.term, *b.term)) return folded;
    }
    if (context.options.is_migrated && (op == kSlash || op == kPercent))
      return DivideAsBefore(context, op, a, b);
    return At(span, ComputeNumbers(context, op, a, b), remedy);
  }

  struct Rule {
    Kind left;
    TokenKind op;
    Kind right;
    Kind result;
  };
  constexpr Kind kInstant = Kind::kTime, kLength = Kind::kDuration, kScalar = Kind::kNumber;
  constexpr Rule kRules[] = {
      {kInstant, kMinus, kInstant, kLength}, {kInstant, kMinus, kLength, kInstant},
      {kInstant, kPlus, kLength, kInstant},  {kLength, kPlus, kInstant, kInstant},
      {kLength, kPlus, kLength, kLength},    {kLength, kMinus, kLength, kLength},
      {kLength, kStar, kScalar, kLength},    {kScalar, kStar, kLength, kLength},
      {kLength, kSlash, kScalar, kLength},   {kLength, kSlash, kLength, Kind::kFloat},
  };
  const Rule* rule = std::ranges::find_if(kRules, [&](const Rule& each) {
    return each.left == left && each.op == op && each.right == right;
  });
  const bool lacks_unit =
      op == kMinus && right == kInstant && IsNumeric(KindOf(b)) && ConstantOf(b);
  if (rule == std::end(kRules) || lacks_unit) {
    context.Fail(span, "`{}` does not apply to {} and {}; a length of time is written as in `90s`",
                 symbol, Describe(left), Describe(lacks_unit ? kScalar : right));
  }
  const Term* first = Read(context, a, left);
  const Term* second = Read(context, b, right);
  if (right == kInstant && left == kInstant) {
    const Term* difference = terms.Binary(kInstant, symbol, first, second);
    return At(span, terms.Call(kLength, "duration", {difference}));
  }
  // The language wants the time, or else the duration, on the left.
  if (right == kInstant || left == kScalar) std::swap(first, second);
  return At(span, terms.Binary(rule->result, symbol, first, second), remedy);
}

// Null unless `+` joins these operands.
const Term* Concatenate(Context& context, const Operand& a, const Operand& b, Span span) {
  if (KindOf(a) == Kind::kArray && KindOf(b) == Kind::kArray) {
    const Term* left = Read(context, a);
    return At(span,
              context.terms.Lifted(Term::Form::kBinary, left->type, "+", {left, Read(context, b)}));
  }
  const bool joins = IsEither(Kind::kString, a, b) || IsEither(Kind::kBytes, a, b);
  if (!joins || IsEither(Kind::kDuration, a, b)) return nullptr;
  for (const auto& [text, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    // Text plus a numeric literal is addition, unless the text is a quoted literal too.
    if (IsNumeric(KindOf(*other)) && ConstantOf(*other) != nullptr && ConstantOf(*text) == nullptr)
      return nullptr;
  }
  return At(span, context.terms.Binary(Kind::kString, "+", Read(context, a, Kind::kString),
                                       Read(context, b, Kind::kString)));
}

}  // namespace

Operand BindUnary(Context& context, const ast::Unary& unary, Span span) {
  TermPool& terms = context.terms;
  const auto apply = [&](std::string_view op, const Term* value) -> Operand {
    return {span, At(span, terms.Lifted(Term::Form::kUnary, value->type, op, {value}))};
  };
  if (unary.op == kNot || unary.op == kBang)
    return apply("!", BindCondition(context, *unary.operand));
  const Operand operand = Bind(context, *unary.operand);
  if (unary.op == kTilde) return apply("~", Read(context, operand, Kind::kInt));
  const Term* value = ReadQuantity(context, operand);
  if (unary.op == kPlus) return {span, value};
  if (const Term* folded = FoldInts(context, kMinus, *terms.Int(0), *value)) return {span, folded};
  if (value->kind() == Kind::kFloat || value->kind() == Kind::kDuration) return apply("-", value);
  return apply("-", Read(context, {operand.span, value}, Kind::kNumber));
}

Operand BindBinary(Context& context, const ast::Binary& binary, Span span) {
  TermPool& terms = context.terms;
  const TokenKind op = binary.op.kind;
  if (const Term* fits = BindTemplateTest(context, binary)) return {span, fits};
  if (op == kIdentifier) return {span, BindMembership(context, binary, span)};
  if (op == kAnd || op == kAndAnd || op == kOr || op == kOrOr) {
    const Term* left = BindCondition(context, *binary.left);
    return {span, terms.Binary(Kind::kBool, op == kAnd || op == kAndAnd ? "&&" : "||", left,
                               BindCondition(context, *binary.right))};
  }
  if (op == kTilde) {
    const Term* text = Read(context, BindColumn(context, *binary.left), Kind::kString);
    const Term* pattern = Read(context, BindPattern(context, *binary.right), Kind::kString);
    return {span, At(span, terms.Call(Kind::kBool, "match", {pattern, text}))};
  }

  const bool is_comparison = op == kEqual || op == kNotEqual || IsOrdering(op);
  const bool has_two_literals = std::holds_alternative<ast::Literal>(binary.right->node);
  const Operand a = (is_comparison && has_two_literals ? BindColumn : Bind)(context, *binary.left);
  const Operand b = Bind(context, *binary.right);
  if (is_comparison) return {span, Compare(context, op, a, b, span)};
  if (op == kPlus) {
    if (const Term* joined = Concatenate(context, a, b, span)) return {span, joined};
  }
  if (op == kPlus || op == kMinus || op == kStar || op == kSlash || op == kPercent)
    return {span, Compute(context, op, a, b, span)};
  const Kind bits = IsEither(Kind::kUint, a, b) ? Kind::kUint : Kind::kInt;
  return {span, At(span, terms.Binary(bits, SpellingOf(op), Read(context, a, bits),
                                      Read(context, b, bits)))};
}

Operand BindChoice(Context& context, const Operand& a, const Operand& b, Span span,
                   std::function<const Term*(const Term* a, const Term* b)> build) {
  const auto as = [&context, a, b, build](Kind kind) {
    const auto read = [&](const Operand& each, const Operand& other) {
      const bool is_plain_absent =
          KindOf(each) == Kind::kVoid && &each == &b && KindOf(other) != Kind::kVoid;
      return is_plain_absent ? context.terms.Absent(BasicType(kind)) : Read(context, each, kind);
    };
    const Term* first = read(a, b);
    return build(first, read(b, a));
  };
  const Kind left = KindOf(a) == Kind::kVoid ? KindOf(b) : KindOf(a);
  const Kind right = KindOf(b) == Kind::kVoid ? left : KindOf(b);
  if (!HasNoParts(left) || !HasNoParts(right)) {
    const Term* first = Read(context, a);
    const Term* second =
        KindOf(b) == Kind::kVoid ? context.terms.Absent(first->type) : Read(context, b);
    if (!SameType(first->type->plain(), second->type->plain()))
      context.Fail(span, "one of these is {}, and the other {}", Describe(left), Describe(right));
    return {span, build(first, second)};
  }
  if (left == right && left != Kind::kVerbatim && left != Kind::kVoid) return {span, as(left)};
  if (IsNumeric(left) && IsNumeric(right))
    return {span, as(left == Kind::kFloat || right == Kind::kFloat ? Kind::kFloat : Kind::kNumber)};
  for (const Kind kind : {Kind::kTime, Kind::kDuration}) {
    if (left == kind || right == kind) return {span, as(kind)};
  }
  return {.span = span, .choice = as};
}

}  // namespace szl::query
