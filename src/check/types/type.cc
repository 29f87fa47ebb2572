// Type expressions and type declarations.
#include <algorithm>

#include "base/overloaded.h"
#include "check/constructs.h"
#include "syntax/parse.h"

namespace szl::check {
namespace {

const Type* ResolveEnum(CheckContext& context, const ast::EnumType& syntax, Span span) {
  Type* type = context.types().New(Kind::kInt);
  const ast::Exprs& items = syntax.names_and_numbers;
  const auto literal = [&](size_t i, Kind kind) {
    const auto* found = i < items.size() ? std::get_if<ast::Literal>(&items[i]->node) : nullptr;
    return found != nullptr && found->kind == kind ? &found->value : nullptr;
  };
  for (size_t i = 0; i < items.size(); i += 2) {
    const Constant* name = literal(i, Kind::kString);
    const Constant* number = literal(i + 1, Kind::kInt);
    if (name == nullptr || number == nullptr) {
      context.Error(span, R"(an enum lists names and numbers, as in {{"GET": 0, "POST": 1}})");
      return ErrorType();
    }
    type->enum_values.push_back({name->text, static_cast<int64_t>(number->bits)});
  }
  return type;
}

const Type* ResolveArray(CheckContext& context, const ast::ArrayType& array, Symbol* declared) {
  Type* type = NewType(context, Kind::kArray, declared);
  type->element = ResolveComponent(context, array.element);
  return IsError(type->element.type) ? ErrorType() : type;
}

const Type* ResolveOptional(CheckContext& context, const ast::OptionalType& optional,
                            Symbol* declared) {
  const Type* held = ResolveValueType(context, *optional.held);
  if (IsError(held)) return held;
  if (held->is_optional() || held->kind == Kind::kFunction) {
    context.Error(optional.held->span, "{} cannot be optional, since it is {}",
                  context.Quote(optional.held->span),
                  held->is_optional() ? "optional already" : "a function");
    return ErrorType();
  }
  Type* type = NewType(context, Kind::kOptional, declared);
  type->element.type = held;
  return type;
}

const Type* ResolveMap(CheckContext& context, const ast::MapType& map, Symbol* declared) {
  Type* type = NewType(context, Kind::kMap, declared);
  type->key = ResolveComponent(context, map.key);
  type->element = ResolveComponent(context, map.value);
  return IsError(type->key.type) || IsError(type->element.type) ? ErrorType() : type;
}

const Type* ResolveProto(CheckContext& context, const ast::ProtoType& proto, Symbol* declared) {
  const ast::TypeExpr& operand = *proto.tuple;
  if (std::holds_alternative<ast::TupleType>(operand.node)) {
    return ResolveTuple(context, operand, declared, true);
  }
  if (const auto* inner = std::get_if<ast::ProtoType>(&operand.node)) {
    return ResolveProto(context, *inner, declared);
  }
  const Type* plain = ResolveType(context, operand);
  if (IsError(plain)) return plain;
  if (plain->kind != Kind::kTuple) {
    context.Error(operand.span, "`proto` needs a tuple type, not {}", context.Quote(operand.span));
    return ErrorType();
  }
  const Type* tagged = ImplyTags(context, plain, operand.span);
  if (tagged == plain || IsError(tagged) || declared == nullptr) return tagged;
  Type* named = NewType(context, Kind::kTuple, declared);
  std::string name = std::move(named->name);
  *named = *tagged;
  named->name = std::move(name);
  context.members[named] = context.members[tagged];
  context.output.named_tuples.push_back(named);
  return named;
}

constexpr int kMaxTypeHeight = kMaxHeight / kNestingCost;

// A type that is met again within itself adds nothing. Stops looking once it is past the limit.
int HeightOf(CheckContext& context, const Type* type, int depth) {
  if (type == nullptr || HasNoParts(type->kind) || type->is_unfinished) return 0;
  if (depth > kMaxTypeHeight) return depth;
  const auto [entry, is_new] = context.type_heights.try_emplace(type);
  int& height = entry->second;
  if (!is_new) return height;
  int tallest = std::max(HeightOf(context, type->element.type, depth + 1),
                         HeightOf(context, type->key.type, depth + 1));
  for (const Field& field : type->fields) {
    tallest = std::max(tallest, HeightOf(context, field.type, depth + 1));
  }
  return height = tallest + 1;
}

// Names let a type grow taller than any one declaration, and passes recurse over types too.
const Type* LimitHeight(CheckContext& context, const Type* type, Span span) {
  if (HeightOf(context, type, 0) <= kMaxTypeHeight) return type;
  context.Error(span, "this type is nested more than {} levels deep", kMaxTypeHeight);
  return ErrorType();
}

bool MayBeInPackage(const ast::TypeExpr& type) {
  const auto* tuple = std::get_if<ast::TupleType>(&type.node);
  return tuple != nullptr ? tuple->is_message : std::holds_alternative<ast::ProtoType>(type.node);
}

}  // namespace

const Type* ResolveType(CheckContext& context, const ast::TypeExpr& type, Symbol* declared) {
  if (const auto* name = std::get_if<ast::NamedType>(&type.node)) {
    return LimitHeight(context, ResolveTypeName(context, *name), type.span);
  }
  const Type* resolved = std::visit(
      Overloaded{
          [&](const ast::EnumType& node) { return ResolveEnum(context, node, type.span); },
          [&](const ast::ArrayType& node) { return ResolveArray(context, node, declared); },
          [&](const ast::OptionalType& node) { return ResolveOptional(context, node, declared); },
          [&](const ast::MapType& node) { return ResolveMap(context, node, declared); },
          [&](const ast::ProtoType& node) { return ResolveProto(context, node, declared); },
          [&](const ast::FunctionType& node) {
            return ResolveFunctionType(context, node, declared);
          },
          [&](const ast::TableType& node) { return ResolveTable(context, node, declared); },
          [&](const auto&) { return ResolveTuple(context, type, declared); },
      },
      type.node);
  return LimitHeight(context, resolved, type.span);
}

const Type* ResolveValueType(CheckContext& context, const ast::TypeExpr& type) {
  const Type* resolved = ResolveType(context, type);
  if (resolved->kind != Kind::kTable) return resolved;
  context.Error(type.span, "only a variable or a parameter can be a table");
  return ErrorType();
}

Field ResolveComponent(CheckContext& context, const ast::Component& component) {
  return {std::string(component.name.text), ResolveValueType(context, *component.type)};
}

const Type* ResolveFunctionType(CheckContext& context, const ast::FunctionType& function,
                                Symbol* declared) {
  Type* type = NewType(context, Kind::kFunction, declared);
  for (const ast::Component& parameter : function.parameters) {
    type->fields.push_back(
        {std::string(parameter.name.text), ResolveType(context, *parameter.type)});
  }
  type->element.type =
      function.result == nullptr ? VoidType() : ResolveValueType(context, *function.result);
  return type;
}

const Type* ResolveTypeArgument(CheckContext& context, const ast::Expr& argument) {
  if (const auto* written = std::get_if<ast::TypeArgument>(&argument.node)) {
    return ResolveValueType(context, *written->type);
  }
  ast::Path path = ast::PathOf(argument);
  if (!path.empty()) {
    return ResolveValueType(context, {argument.span, ast::NamedType{std::move(path)}});
  }
  context.Error(argument.span, "expected a type, found {}", context.Quote(argument.span));
  return ErrorType();
}

Type* NewType(CheckContext& context, Kind kind, Symbol* declared) {
  Type* type = context.types().New(kind);
  // The type's own parts may look at it before it has them.
  if (kind != Kind::kTuple) type->element.type = ErrorType();
  if (kind == Kind::kMap) type->key.type = ErrorType();
  if (declared != nullptr) {
    const Type* outer = context.scopes.back()->tuple;
    type->name = outer == nullptr ? declared->name : outer->name + "." + declared->name;
    declared->type = type;
  }
  return type;
}

Symbol& DeclareTypeName(CheckContext& context, const ast::TypeDecl& declaration) {
  Symbol symbol = {.role = Symbol::Role::kType,
                   .span = Join(declaration.name.front().span, declaration.name.back().span)};
  for (const ast::Name& part : declaration.name) {
    if (!symbol.name.empty()) symbol.name += '.';
    symbol.name += part.text;
  }
  const bool is_in_tuple = context.scopes.back()->tuple != nullptr;
  if (declaration.name.size() > 1 && (is_in_tuple || !MayBeInPackage(*declaration.type))) {
    context.Error(
        symbol.span,
        "only a `parsedmessage` or `proto` type outside any tuple can have a dotted name");
  }
  return Declare(context, std::move(symbol));
}

void CheckTypeDecl(CheckContext& context, const ast::TypeDecl& declaration) {
  if (context.announced_tuples.contains(declaration.type)) {
    ResolveType(context, *declaration.type);
    // Until now, messages were measured without those that come after them.
    if (context.announced_tuples.empty()) context.type_heights.clear();
    return;
  }
  Symbol& symbol = DeclareTypeName(context, declaration);
  symbol.type =
      declaration.type == nullptr ? ErrorType() : ResolveType(context, *declaration.type, &symbol);
}

}  // namespace szl::check
