// What makes a tuple a protocol buffer: tags, defaults and encodings, written or implied.
#include <algorithm>

#include "base/warnings.h"
#include "check/constructs.h"
#include "types/proto_encoding.h"
#include "types/search.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

constexpr int64_t kMaxTag = (1 << 29) - 1;

std::optional<Constant> CheckDefault(CheckContext& context, const ast::TupleField& field,
                                     const Type& type) {
  if (field.default_value == nullptr) return std::nullopt;
  const Span span = field.default_value->span;
  const tree::Expr* value =
      Require(context, CheckExpr(context, *field.default_value), &type, "the default");
  if (IsError(value)) return std::nullopt;
  if (field.tag == nullptr) {
    context.Error(span, "only a field with an `@ tag` can have a default");
  } else if (type.is_optional()) {
    context.Error(span, "an optional field that was not sent is absent, so it has no default");
  } else if (const Constant* constant = ConstantOf(value)) {
    return *constant;
  } else {
    context.diagnostics.Warning(span, warning::kDefaultIsNoConstant());
  }
  return std::nullopt;
}

// 0 if it is wrong.
int32_t CheckTag(CheckContext& context, const ast::TupleField& field) {
  const tree::Expr* tag = Require(context, CheckExpr(context, *field.tag), IntType(), "a tag");
  if (IsError(tag)) return 0;
  const auto number = static_cast<int64_t>(ConstantOf(tag)->bits);
  if (number < 1 || number > kMaxTag) {
    context.Error(tag->span, "a tag must be from 1 to {}", kMaxTag);
  } else if (field.component.name.text.empty()) {
    context.Error(tag->span, "a field with a tag needs a name");
  } else {
    return static_cast<int32_t>(number);
  }
  return 0;
}

// Past any arrays. An array of itself, which has nothing past them, gives an array.
const Type& Innermost(const Type& type) {
  const Type* found = FindPart(type, [](const Type& part) { return part.kind != Kind::kArray; });
  return found != nullptr ? *found : type;
}

bool IsKeyAndValue(const Type& type) {
  return type.kind == Kind::kTuple && !type.is_unfinished && type.fields.size() == 2 &&
         type.fields[0].type->is_basic();
}

// `[encoding] [packed] [implicit] [oneof NAME] [recursive] [map] [json "NAME"...]`
void CheckWords(CheckContext& context, const ast::TupleField& syntax, Field& field) {
  const std::vector<ast::Name>& words = syntax.words;
  const Type& type = field.type->plain();
  ProtoField& proto = field.proto;
  const bool is_array = type.kind == Kind::kArray;
  const Type& element = is_array ? *type.element.type : type;
  for (size_t i = 0; i < words.size(); ++i) {
    const ast::Name& word = words[i];
    bool fits = false;
    if (word.text == "packed") {
      fits = proto.packed = is_array && element.is_scalar();
    } else if (word.text == "implicit") {
      fits = proto.implicit = type.is_basic();
    } else if (word.text == "recursive") {
      fits = proto.recursive = type.kind == Kind::kTuple;
    } else if (word.text == "map") {
      fits = field.json.is_map = is_array && IsKeyAndValue(element);
    } else if (word.text == "json" && !syntax.json_names.empty()) {
      fits = true;
      for (const ast::Expr* name : syntax.json_names) {
        const auto* literal = std::get_if<ast::Literal>(&name->node);
        if (literal != nullptr) field.json.names.push_back(literal->value.text);
      }
    } else if (word.text == "oneof" && i + 1 < words.size()) {
      fits = !is_array;
      proto.oneof = words[++i].text;
    } else if (const auto encoding = FindProtoEncoding(word.text); encoding && i == 0) {
      fits = CanEncode(*encoding, element.kind);
      proto.encoding = word.text;
    } else {
      context.Error(word.span, "`{}` is not a protocol buffer encoding", word.text);
      return;
    }
    if (!fits) context.Error(word.span, "`{}` does not suit type {}", word.text, Spell(type));
  }
}

// Copies a type, with tags on each tuple within it that has none.
class Tagger {
 public:
  explicit Tagger(CheckContext& context) : context_(context) {}

  const Type* Tag(const Type* type) {
    if (!AnyPart(*type, IsPlainTuple)) return type;
    if (const auto found = copies_.find(type); found != copies_.end()) return found->second;
    Type* copy = context_.types().New(type->kind);
    *copy = *type;
    copies_[type] = copy;
    // Only a name can break the cycle when a recursive type is spelled.
    copy->name = !type->name.empty() && ContainsItself(*type) ? "proto " + type->name : "";
    if (type->kind == Kind::kTuple) {
      TagFields(*type, *copy);
    } else {
      copy->element.type = Tag(type->element.type);
    }
    return copy;
  }

 private:
  static bool IsPlainTuple(const Type& type) { return type.kind == Kind::kTuple && !type.is_proto; }

  static bool ContainsItself(const Type& type) {
    return AnyPart(type, [&](const Type& part) {
      return part.element.type == &type || std::ranges::count(part.fields, &type, &Field::type) > 0;
    });
  }

  void TagFields(const Type& plain, Type& copy) {
    copy.is_proto = copy.is_message = copy.has_implied_tags = true;
    context_.members[&copy] = context_.members[&plain];
    int32_t tag = 0;
    for (Field& field : copy.fields) {
      field.type = Tag(field.type);
      field.proto.tag = ++tag;
    }
  }

  CheckContext& context_;
  std::unordered_map<const Type*, const Type*> copies_;
};

}  // namespace

void CheckProtoField(CheckContext& context, const ast::TupleField& syntax, Field& field) {
  field.proto.default_value = CheckDefault(context, syntax, *field.type);
  if (syntax.tag == nullptr) return;
  field.proto.tag = CheckTag(context, syntax);
  const Type& innermost = Innermost(field.type->plain());
  if (innermost.is_basic() || innermost.is_text() || innermost.is_proto) {
    CheckWords(context, syntax, field);
  } else if (!IsError(&innermost)) {
    context.Error(syntax.component.type->span,
                  "a field with a tag must be of a basic type, a proto tuple or an array of them, "
                  "not {}",
                  Spell(*field.type));
  }
}

const Type* ImplyTags(CheckContext& context, const Type* type, Span span) {
  // A map is allowed, for the sake of JSON. Converting such a tuple to or from bytes is refused.
  const Type* obstacle = FindPart(*type, [](const Type& part) {
    return part.kind == Kind::kFunction || (part.is_unfinished && !part.is_proto);
  });
  if (obstacle == nullptr) return Tagger(context).Tag(type);
  context.Error(span, "a proto tuple cannot hold {}", Spell(*obstacle));
  return ErrorType();
}

}  // namespace szl::check
