#include "intrinsics/json.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "codec/json/decoder.h"
#include "codec/json/encoder.h"
#include "codec/json/pointer.h"
#include "codec/json/scalar.h"
#include "intrinsics/groups.h"
#include "intrinsics/time.h"
#include "runtime/maps.h"
#include "runtime/strings.h"
#include "types/search.h"
#include "types/spelling.h"

namespace szl {
namespace {

// string(input, "json") reads a JSON string, but string("text", "json") writes one.
bool IsEncoding(const CallSite& site) {
  return site.result->kind == Kind::kString && site.arguments[0].type->kind != Kind::kBytes;
}

std::optional<JsonDialect> DialectOf(const CallSite& site) {
  return FindJsonDialect(site.arguments[1].constant->text);
}

Routine BindJsonDecode(const CallSite& site) {
  auto plans = std::make_shared<JsonPlans>();
  const JsonPlan& plan = plans->Of(*site.result, *DialectOf(site), site.reads_field);
  JsonDecoder decoder(*plans, plan, DefaultZone(site.options));
  return MakeRoutine([plans, decoder](Context& context, const Value* args, Value& result) mutable {
    return decoder.Decode(context, args[0], result);
  });
}

Routine BindJsonEncode(const CallSite& site) {
  return MakeRoutine(
      [type = site.arguments[0].type, dialect = *DialectOf(site), buffer = std::string()](
          Context& context, const Value* args, Value& result) mutable {
        buffer.clear();
        if (!EncodeJson(*type, dialect, context, args[0], buffer)) return false;
        result = CopyString(context.heap, buffer);
        return true;
      });
}

// Finds the value that a call's arguments, a text and an optional path, lead to.
class JsonLookup {
 public:
  explicit JsonLookup(const CallSite& site)
      : has_path_(site.arguments.size() > 1),
        is_constant_(!has_path_ || site.arguments[1].constant) {}

  // kNone, with the cause set, if there is none.
  [[gnu::always_inline]] JsonDocument::Token Find(Context& context, const Value* args) {
    JsonCache& cache = JsonCache::Of(context);
    if (!id_ && !ReadPath(context, PathOf(args))) return JsonDocument::kNone;
    document_ = cache.Parse(context, args[0]);
    if (document_ == nullptr) return JsonDocument::kNone;
    const JsonDocument::Token value = id_ ? cache.Find(*id_) : pointer_->Find(*document_);
    if (value == JsonDocument::kNone) {
      context.Undefined("JSON member {text} is missing", PathOf(args));
      if (is_constant_ && !std::exchange(was_missing_, true))
        context.notices.RaiseMissingField(fmt::format("`{}`", path_));
    } else if (!std::exchange(was_found_, true)) {
      context.notices.DismissMissingField(fmt::format("`{}`", path_));
    }
    return value;
  }

  const JsonDocument& document() const { return *document_; }
  std::string_view PathOf(const Value* args) const { return has_path_ ? args[1].text() : ""; }

 private:
  bool ReadPath(Context& context, std::string_view path) {
    if (!pointer_ || path != path_) {
      path_ = path;
      pointer_ = JsonPointer::Parse(path);
    }
    if (!pointer_) return context.Undefined("{text} is not a JSON path such as \"/a/0\"", path);
    if (is_constant_) id_ = JsonCache::Of(context).AddPath(*pointer_);
    return true;
  }

  bool has_path_;
  bool is_constant_;
  bool was_missing_ = false;
  bool was_found_ = false;
  std::optional<JsonCache::PathId> id_;  // Of a constant path, once it has been used.
  std::string path_;
  std::optional<JsonPointer> pointer_;  // For `path_`.
  const JsonDocument* document_ = nullptr;
};

Routine BindJsonGet(const CallSite& site) {
  return MakeRoutine(
      [lookup = JsonLookup(site)](Context& context, const Value* args, Value& result) mutable {
        const JsonDocument::Token value = lookup.Find(context, args);
        if (value == JsonDocument::kNone) return false;
        if (lookup.document().KindOf(value) == JsonKind::kNull) {
          return context.Undefined("JSON member {text} is null", args[1].text());
        }
        JsonToText(lookup.document(), value, args[0], context.heap, result);
        return true;
      });
}

Value JsonTypeName(JsonKind kind) {
  const std::string_view name = kind == JsonKind::kObject   ? "object"
                                : kind == JsonKind::kArray  ? "array"
                                : kind == JsonKind::kString ? "string"
                                : kind == JsonKind::kBool   ? "boolean"
                                : kind == JsonKind::kNull   ? "null"
                                                            : "number";
  return Value::String(name, name.size());
}

Routine BindJsonType(const CallSite& site) {
  return MakeRoutine(
      [lookup = JsonLookup(site)](Context& context, const Value* args, Value& result) mutable {
        const JsonDocument::Token value = lookup.Find(context, args);
        if (value == JsonDocument::kNone) return false;
        result = JsonTypeName(lookup.document().KindOf(value));
        return true;
      });
}

Routine BindJsonMembers(const CallSite& site) {
  return MakeRoutine(
      [lookup = JsonLookup(site)](Context& context, const Value* args, Value& result) mutable {
        using Token = JsonDocument::Token;
        const Token parent = lookup.Find(context, args);
        if (parent == JsonDocument::kNone) return false;
        const JsonDocument& document = lookup.document();
        Heap& heap = context.heap;
        result = {};
        const auto add = [&](const Value& name, Token value) {
          FindOrAddInMap(heap, result, *BasicType(Kind::kString), name) =
              JsonTypeName(document.KindOf(value));
          heap.Release(name);
          return true;
        };
        if (document.KindOf(parent) == JsonKind::kObject) {
          return document.ForEachMember(parent, [&](Token name, Token value) {
            return add(JsonToAnyText(document, name, args[0], heap), value);
          });
        }
        if (document.KindOf(parent) == JsonKind::kArray) {
          return document.ForEachElement(parent, [&, index = size_t{0}](Token value) mutable {
            return add(CopyString(heap, std::to_string(index++)), value);
          });
        }
        return context.Undefined("the JSON value at {text} is a {note}, which has no members",
                                 lookup.PathOf(args), JsonTypeName(document.KindOf(parent)).text());
      });
}

Status ValidateJsonPath(const CallSite& site) {
  if (site.arguments.size() < 2) return {};
  const std::optional<Constant>& path = site.arguments[1].constant;
  if (!path || JsonPointer::Parse(path->text)) return {};
  return Error(R"(a JSON path has "/" before each name or index, as in "/a/0/b", and "~" only in )"
               R"("~0" and "~1")");
}

}  // namespace

bool IsJsonConversion(const CallSite& site) {
  if (site.arguments.size() < 2) return false;
  const Argument& format = site.arguments[1];
  return format.type->kind == Kind::kString && format.constant && DialectOf(site) &&
         (site.arguments[0].type->is_text() || site.result->kind == Kind::kString);
}

Status CheckJsonConversion(const CallSite& site) {
  const Type& type = IsEncoding(site) ? *site.arguments[0].type : *site.result;
  const Type* misfit = FindPart(type, IsBeyondJson);
  if (misfit == nullptr) return {};
  return Error("{} has no JSON form{}", Spell(*misfit),
               misfit->kind == Kind::kMap ? ", because its keys are not of a basic type" : "");
}

Routine BindJsonConversion(const CallSite& site) {
  return IsEncoding(site) ? BindJsonEncode(site) : BindJsonDecode(site);
}

std::vector<Intrinsic> JsonIntrinsics() {
  return {
      {.name = "jsonget",
       .signatures = "(json: bytes, path: string): string\n"
                     "(json: string, path: string): string",
       .doc = "The member of a JSON text at a path such as \"/a/0/b\": a string without its quotes "
              "and escapes, and anything else as JSON. Undefined if the member is missing or null, "
              "or the text is not JSON.",
       .bind = BindJsonGet,
       .validate = ValidateJsonPath},
      {.name = "jsontype",
       .signatures = "(json: bytes, path?: string): string\n"
                     "(json: string, path?: string): string",
       .doc = "The type of a JSON text, or of its member at the path: \"object\", \"array\", "
              "\"string\", \"number\", \"boolean\" or \"null\". Undefined if it is missing.",
       .bind = BindJsonType,
       .validate = ValidateJsonPath},
      {.name = "jsonmembers",
       .signatures = "(json: bytes, path?: string): map[string] of string\n"
                     "(json: string, path?: string): map[string] of string",
       .doc = "The names of the members of a JSON object, in order, each with its `jsontype`. An "
              "array's members are named by their indices. Undefined for any other value.",
       .bind = BindJsonMembers,
       .validate = ValidateJsonPath},
  };
}

}  // namespace szl
