// Tuple types. Each is also a scope, which holds its fields, statics and nested types.
#include <unordered_set>

#include "check/constructs.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

const ast::TupleType* TupleOf(const ast::TypeDecl* declaration) {
  if (declaration == nullptr || declaration->type == nullptr) return nullptr;
  return std::get_if<ast::TupleType>(&declaration->type->node);
}

// A tuple's own members may ask whether it is a proto tuple, so that is settled first.
Type* NewTuple(CheckContext& context, const ast::TupleType& syntax, Symbol* declared,
               bool implies_tags) {
  bool has_fields = false;
  bool has_tags = false;
  for (const auto& member : syntax.members) {
    if (const auto* field = std::get_if<ast::TupleField>(&member)) {
      has_fields = true;
      has_tags |= field->tag != nullptr;
    }
  }
  Type* tuple = NewType(context, Kind::kTuple, declared);
  tuple->is_unfinished = true;
  tuple->has_implied_tags = implies_tags && has_fields && !has_tags && !syntax.is_message;
  tuple->is_message = syntax.is_message || tuple->has_implied_tags;
  tuple->is_proto = tuple->is_message || has_tags || !has_fields;
  context.members[tuple].tuple = tuple;
  return tuple;
}

void Announce(CheckContext& context, const ast::TypeDecl& declaration) {
  const ast::TupleType& syntax = *TupleOf(&declaration);
  Type* tuple = NewTuple(context, syntax, &DeclareTypeName(context, declaration), false);
  context.announced_tuples[declaration.type] = tuple;

  const Detour detour(context);
  context.scopes.push_back(&context.members[tuple]);
  for (const auto& member : syntax.members) {
    const auto* nested = std::get_if<ast::TypeDecl>(&member);
    if (TupleOf(nested) != nullptr) Announce(context, *nested);
  }
}

// Whether each value of `field` holds a `tuple`, with no array or map between that could be empty.
bool Embeds(const Field& field, const Type* tuple, std::unordered_set<const Type*>& met) {
  if (field.proto.recursive || field.type->kind != Kind::kTuple) return false;
  if (field.type == tuple) return true;
  if (!met.insert(field.type).second) return false;
  for (const Field& inner : field.type->fields) {
    if (Embeds(inner, tuple, met)) return true;
  }
  return false;
}

class TupleChecker {
 public:
  TupleChecker(CheckContext& context, Type& tuple) : context_(context), tuple_(tuple) {}

  void operator()(const ast::TypeDecl& declaration) {
    RequireName(declaration.name.front().span, "a type");
    CheckTypeDecl(context_, declaration);
    const std::string_view name = declaration.name.front().text;
    const Type* type = TypeOfMember(name);
    const bool is_alias = std::holds_alternative<ast::NamedType>(declaration.type->node);
    Record(fmt::format("type {} = {}", name, is_alias ? Spell(*type) : SpellExpanded(*type)));
  }

  void operator()(const ast::VariableDecl& declaration) {
    RequireName(declaration.name.span, "a static");
    CheckVariableDecl(context_, declaration, declaration.name.span);
    if (declaration.initializer == nullptr) return;
    const std::string_view name = declaration.name.text;
    Record(fmt::format("static {}: {} = {}", name, Spell(*TypeOfMember(name)),
                       context_.Text(declaration.initializer->span)));
  }

  void operator()(const ast::TupleField& syntax) {
    const ast::Component& component = syntax.component;
    const Span span = component.name.text.empty() ? component.type->span : component.name.span;
    Field field = ResolveComponent(context_, component);
    if (syntax.source != nullptr) field.source = SourceName(*syntax.source);
    CheckProtoField(context_, syntax, field);
    if (tuple_.has_implied_tags) {
      field.type = ImplyTags(context_, field.type, span);
      field.proto.tag = static_cast<int32_t>(tuple_.fields.size() + 1);
    } else if (tuple_.is_proto) {
      CheckTag(syntax, field.proto.tag, span);
    }
    if (Embeds(field, &tuple_, met_)) {
      context_.Error(span, "{} would contain itself for ever; put it in an array", Spell(tuple_));
      field.type = ErrorType();
      met_.clear();
    }
    Declare(context_, {.role = Symbol::Role::kField,
                       .name = field.name,
                       .span = span,
                       .type = field.type,
                       .field = tuple_.fields.size()});
    tuple_.fields.push_back(std::move(field));
  }

 private:
  std::string SourceName(const ast::Expr& source) {
    const auto* literal = std::get_if<ast::Literal>(&source.node);
    if (literal != nullptr && literal->kind == Kind::kString && !literal->value.text.empty()) {
      return literal->value.text;
    }
    if (!std::holds_alternative<ast::Bad>(source.node)) {
      context_.Error(source.span, "`from` needs a string that is not empty");
    }
    return "";
  }

  const Type* TypeOfMember(std::string_view name) const {
    const auto& members = context_.members[&tuple_].symbols;
    const auto found = members.find(name);
    return found == members.end() ? ErrorType() : found->second->type;
  }

  void Record(std::string declaration) {
    tuple_.declarations.emplace_back(tuple_.fields.size(), std::move(declaration));
  }

  // Otherwise there would be no way to write the member's full name.
  void RequireName(Span span, std::string_view what) {
    if (tuple_.name.empty() || tuple_.name.starts_with('.')) {
      context_.Error(span, "only a tuple type with a name can declare {}", what);
    }
  }

  void CheckTag(const ast::TupleField& syntax, int32_t tag, Span span) {
    if (syntax.tag == nullptr) {
      if (!std::exchange(lacks_tag_, true)) {
        context_.Error(span, "this field needs an `@ tag`, as all fields of a proto tuple do");
      }
    } else if (const auto [first, is_new] = tags_.emplace(tag, span); !is_new && tag != 0) {
      context_.Error(syntax.tag->span, "tag {} already belongs to {}", tag,
                     context_.Quote(first->second));
    }
  }

  CheckContext& context_;
  Type& tuple_;
  std::unordered_map<int32_t, Span> tags_;
  std::unordered_set<const Type*> met_;
  bool lacks_tag_ = false;
};

}  // namespace

const Type* ResolveTuple(CheckContext& context, const ast::TypeExpr& type, Symbol* declared,
                         bool implies_tags) {
  const auto& syntax = std::get<ast::TupleType>(type.node);
  const auto announced = context.announced_tuples.extract(&type);
  Type* tuple = announced ? announced.mapped() : NewTuple(context, syntax, declared, implies_tags);

  const Detour detour(context);
  context.scopes.push_back(&context.members[tuple]);
  TupleChecker checker(context, *tuple);
  for (const auto& member : syntax.members) std::visit(checker, member);
  tuple->is_unfinished = false;
  if (!tuple->name.empty()) context.output.named_tuples.push_back(tuple);
  return tuple;
}

const Type* MakeTuple(CheckContext& context, std::vector<Field> fields) {
  Type* tuple = context.types().New(Kind::kTuple);
  tuple->fields = std::move(fields);
  const Detour detour(context);
  context.scopes.push_back(&context.members[tuple]);
  context.scopes.back()->tuple = tuple;
  for (size_t i = 0; const Field& field : tuple->fields) {
    Declare(context,
            {.role = Symbol::Role::kField, .name = field.name, .type = field.type, .field = i++});
  }
  return tuple;
}

void AnnounceMessages(CheckContext& context, std::span<const ast::Stmt* const> statements) {
  for (const ast::Stmt* statement : statements) {
    const auto* declaration = std::get_if<ast::TypeDecl>(&statement->node);
    const ast::TupleType* tuple = TupleOf(declaration);
    if (tuple == nullptr || !tuple->is_message) return;
    if (context.announced_tuples.contains(declaration->type)) return;
    Announce(context, *declaration);
  }
}

}  // namespace szl::check
