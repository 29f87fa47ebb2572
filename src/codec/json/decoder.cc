#include "codec/json/decoder.h"

#include <absl/container/fixed_array.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "codec/decimal.h"
#include "codec/json/pointer.h"
#include "codec/json/scalar.h"
#include "codec/placeholders.h"
#include "codec/time/parse.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "runtime/strings.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

std::string Expected(const JsonPlan& plan) {
  const Type& type = *plan.type;
  if (plan.well_known == WellKnown::kTimestamp) return "an RFC 3339 time with its offset";
  if (plan.well_known == WellKnown::kDuration) return "a duration such as \"1.5s\"";
  switch (type.kind) {
    case Kind::kBool:
      return "true or false";
    case Kind::kInt:
      return type.enum_values.empty() ? "an int" : "a value of its enum";
    case Kind::kUint:
      return "a uint";
    case Kind::kFloat:
      return "a float";
    case Kind::kTime:
      return "a time";
    case Kind::kFingerprint:
      return "a fingerprint";
    case Kind::kNumber:
      return "a number";
    case Kind::kDuration:
      return "a duration such as \"1.5s\"";
    case Kind::kVerbatim:
      return "a value";
    case Kind::kBytes:
      return plan.dialect == JsonDialect::kProtobuf ? "base64" : "a string";
    case Kind::kArray:
      return "an array";
    case Kind::kMap:
      return "an object";
    case Kind::kTuple:
      return plan.is_object ? "an object" : fmt::format("an array of {}", type.fields.size());
    default:
      return "a string";
  }
}

// The entries that stand for a map in a message.
bool IsMapEntry(const JsonPlan& plan) {
  const std::vector<Field>& fields = plan.type->fields;
  return plan.dialect != JsonDialect::kPlain && plan.type->is_proto && fields.size() == 2 &&
         fields[0].name == "key" && fields[0].type->is_basic() && fields[1].name == "value";
}

ValueField ValueFieldFor(JsonKind kind) {
  switch (kind) {
    case JsonKind::kNull:
      return ValueField::kNull;
    case JsonKind::kBool:
      return ValueField::kBool;
    case JsonKind::kString:
      return ValueField::kString;
    case JsonKind::kArray:
      return ValueField::kList;
    case JsonKind::kObject:
      return ValueField::kStruct;
    default:
      return ValueField::kNumber;
  }
}

}  // namespace

// Fills values from a document. A value is whole at every step, so a failed one can be released.
// Each `out` must own nothing.
class JsonDecoder::Builder {
 public:
  using Token = JsonDocument::Token;

  Builder(JsonDecoder& decoder, Context& context, const JsonDocument& document, const Value& text)
      : decoder_(decoder),
        context_(context),
        heap_(context.heap),
        document_(document),
        text_(text),
        was_seen_(decoder.was_seen_.data()),
        has_null_texts_(context.source != nullptr && !context.source->dialect.null_texts.empty()) {}

  // Most of what a log holds is plain ints and strings, which take no call.
  [[gnu::always_inline]] bool Build(const JsonPlan& plan, Kind kind, Token value, Value& out) {
    const JsonKind found = document_.KindOf(value);
    if (kind == Kind::kString && found == JsonKind::kString) {
      JsonToText(document_, value, text_, heap_, out);
      return true;
    }
    if (kind == Kind::kInt && found == JsonKind::kInteger &&
        ReadPlainDecimal(document_.Scalar(value).text, out.word)) {
      return true;
    }
    if (kind == Kind::kVerbatim && found != JsonKind::kNull) {
      JsonToVerbatim(document_, value, text_, heap_, out);
      return true;
    }
    if (kind == Kind::kTuple) return Tuple(plan, value, out);
    if (kind == Kind::kOptional) return Optional(*plan.element, value, out);
    if (kind == Kind::kArray) return Array(plan, value, out);
    return kind == Kind::kMap ? Map(plan, value, out) : Basic(plan, value, out);
  }
  bool Build(const JsonPlan& plan, Token value, Value& out) {
    return Build(plan, plan.type->kind, value, out);
  }

  [[gnu::cold]] void Explain() const {
    Cause& cause = context_.cause;
    const std::string place = path_.empty() ? "JSON value" : "JSON member " + path_;
    if (expected_ == nullptr) return cause.Set("{note} is missing", "", place);

    const JsonNode found = document_.Node(found_);
    const std::string_view text = found.is_string() ? found.content() : found.text;
    const Type& type = *expected_->type;
    if (type.kind == Kind::kTime && found.is_string() && IsTooEarlyTime(text)) {
      return cause.Set("{note} is before 1970, which a time cannot hold: {text}", text, place);
    }
    const std::string note =
        fmt::format("{} should be {}, but is {}", place, Expected(*expected_), Describe(found));
    if (!found.is_string() && !found.is_number()) return cause.Set("{note}", "", note);
    TimeZone zone = TimeZone::Utc();
    const bool has_remedy =
        type.kind == Kind::kString ||
        (type.is_scalar() && JsonToScalar(found, type, JsonDialect::kLenient, zone));
    cause.Set(has_remedy ? "{note} {text}; \"lenientjson\" converts it" : "{note} {text}", text,
              note);
  }

 private:
  bool Basic(const JsonPlan& plan, Token value, Value& out) {
    const Type& type = *plan.type;
    const JsonNode node = document_.Node(value);
    if (type.is_scalar()) {
      const std::optional<uint64_t> word = JsonToScalar(node, type, plan.dialect, decoder_.zone_);
      out = {word.value_or(0)};
      return word || Mismatch(plan, value);
    }
    if (type.kind == Kind::kNumber) {
      const std::optional<Number> number = JsonToNumber(node, plan.dialect);
      out = number.value_or(Number()).value();
      return number || Mismatch(plan, value);
    }
    if (!node.is_string()) {
      if (plan.dialect != JsonDialect::kLenient || node.kind == JsonKind::kNull) {
        return Mismatch(plan, value);
      }
      out = JsonToAnyText(document_, value, text_, heap_);
      if (type.kind == Kind::kBytes) out.extent = out.size();
    } else if (type.kind == Kind::kBytes && plan.dialect == JsonDialect::kProtobuf) {
      std::string buffer;
      std::string bytes;
      if (!DecodeBase64(node.Unescaped(buffer), bytes)) return Mismatch(plan, value);
      out = CopyBytes(heap_, bytes);
    } else {
      out = JsonStringToText(node, type.kind, text_, heap_);
    }
    return true;
  }

  // `plan` is that of the T of `optional T`. A member's shape may vary from record to record, so
  // what is no object has no members, and a lone value is an array of one.
  [[gnu::noinline]] bool Optional(const JsonPlan& plan, Token value, Value& out) {
    const Kind kind = plan.type->kind;
    const JsonKind found = document_.KindOf(value);
    const bool wants_object =
        kind == Kind::kMap || (plan.is_object && plan.well_known == WellKnown::kNone);
    if (IsAbsent(kind, value, /*takes_placeholders=*/true) ||
        (wants_object && found != JsonKind::kObject)) {
      out = Value::Absent();
      return true;
    }
    if (kind != Kind::kArray || found == JsonKind::kArray || IsMapEntry(*plan.element))
      return Build(plan, value, out);
    Value element;
    const bool built = Build(*plan.element, value, element);
    out = NewArray(heap_, *plan.element->type, 1);
    InitElement(out, *plan.element->type, 0, element);
    return built;
  }

  // A name is always a string, so a key that is a number or a bool is quoted.
  bool Key(const Type& type, Token name, Value& out) {
    const JsonNode node = document_.Scalar(name);
    if (type.is_text()) {
      out = JsonStringToText(node, type.kind, text_, heap_);
      return true;
    }
    const JsonNode inner = ReadJsonLiteral(node.content());
    const std::optional<uint64_t> word =
        JsonToScalar(inner.is_string() ? node : inner, type, JsonDialect::kPlain, decoder_.zone_);
    out = {word.value_or(0)};
    if (word) return true;
    key_plan_ = std::make_unique<JsonPlan>(JsonPlan{.type = &type});
    return Mismatch(*key_plan_, name);
  }

  bool Array(const JsonPlan& plan, Token array, Value& out) {
    const JsonPlan& element = *plan.element;
    const JsonKind kind = document_.KindOf(array);
    if (kind == JsonKind::kObject && IsMapEntry(element)) return MapEntries(element, array, out);
    if (kind != JsonKind::kArray) return Mismatch(plan, array);
    out = NewArray(heap_, *element.type, document_.CountElements(array));
    if (!element.type->is_scalar()) std::ranges::fill(out.elements(), Value{});
    size_t index = 0;
    return document_.ForEachElement(array, [&](Token token) {
      Value value;
      const bool built = Build(element, element.type->kind, token, value);
      InitElement(out, *element.type, index++, value);
      return built || Within(std::to_string(index - 1));
    });
  }

  bool Map(const JsonPlan& plan, Token object, Value& out) {
    if (document_.KindOf(object) != JsonKind::kObject) return Mismatch(plan, object);
    const Type& key_type = *plan.type->key.type;
    out = {};
    return document_.ForEachMember(object, [&](Token name, Token token) {
      Value key;
      if (!Key(key_type, name, key)) return WithinMember(name);
      Value& value = FindOrAddInMap(heap_, out, key_type, key);
      heap_.Release(key);
      heap_.Release(std::exchange(value, {}));
      return Build(*plan.element, token, value) || WithinMember(name);
    });
  }

  bool Tuple(const JsonPlan& plan, Token token, Value& out) {
    if (plan.well_known != WellKnown::kNone && !IsObjectOfFields(plan, token)) [[unlikely]] {
      return WellKnownMessage(plan, token, out);
    }
    absl::FixedArray<Token, 32> scratch(plan.paths.size());
    const Token* values = scratch.data();
    if (plan.is_object && document_.KindOf(token) == JsonKind::kObject) {
      values = plan.names.Find(document_, token, {scratch.data(), scratch.size()});
    } else if (!ListElements(plan, token, {scratch.data(), scratch.size()})) {
      return Mismatch(plan, token);
    }
    return plan.type->is_proto ? FillMessage(plan, values, out) : FillTuple(plan, values, out);
  }

  // A tuple of which the outer object has some members under flat names. Those that are also in
  // `token`, its own object, are taken from there.
  [[gnu::noinline]] bool FlatTuple(const JsonPlan& plan, Token token, std::span<const Token> flat,
                                   Value& out) {
    absl::FixedArray<Token, 32> values(flat.begin(), flat.end());
    if (token != JsonDocument::kNone && document_.KindOf(token) == JsonKind::kObject) {
      absl::FixedArray<Token, 32> scratch(flat.size());
      const Token* const nested = plan.names.Find(document_, token, {scratch.data(), flat.size()});
      for (size_t i = 0; i < flat.size(); ++i) {
        if (nested[i] != JsonDocument::kNone) values[i] = nested[i];
      }
    }
    return plan.type->is_proto ? FillMessage(plan, values.data(), out)
                               : FillTuple(plan, values.data(), out);
  }

  [[gnu::always_inline]] bool FillTuple(const JsonPlan& plan, const Token* values, Value& out) {
    const std::span<const JsonPlan::Member> members = plan.fields;
    const Value tuple = NewPresentTuple(heap_, members.size());
    out = tuple;
    for (size_t i = 0; i < members.size(); ++i) {
      Value& field = tuple.fields()[i] = {};
      if (members[i].is_optional ? BuildOptionalField(members[i], values, i, field)
                                 : values[i] != JsonDocument::kNone &&
                                       BuildField(members[i], values[i], field)) [[likely]]
        continue;
      std::fill(&field + 1, tuple.fields() + members.size(), Value{});
      return WithinField(plan, i);
    }
    return true;
  }

  [[gnu::always_inline]] bool FillMessage(const JsonPlan& plan, const Token* values, Value& out) {
    const std::span<const JsonPlan::Member> members = plan.fields;
    const Value message = NewMessage(plan);
    out = message;
    for (size_t i = 0; i < members.size(); ++i) {
      const JsonPlan::Member& member = members[i];
      if (member.is_optional) {
        Value& field = message.fields()[i] = {};
        if (!BuildOptionalField(member, values, i, field)) return WithinField(plan, i);
        if (!field.is_absent()) MarkPresent(plan, message, i);
        continue;
      }
      if (values[i] == JsonDocument::kNone ||
          (member.plan->well_known != WellKnown::kValue &&
           IsAbsent(member.kind, values[i], plan.dialect == JsonDialect::kLenient)))
        continue;
      was_seen_[member.id] = 1;
      if (!BuildField(member, values[i], MarkPresent(plan, message, i)))
        return WithinField(plan, i);
    }
    return true;
  }

  [[gnu::always_inline]] bool BuildField(const JsonPlan::Member& member, Token value, Value& out) {
    return (!member.is_read && IsSureToFit(member, value)) ||
           Build(*member.plan, member.kind, value, out);
  }

  [[gnu::always_inline]] bool BuildOptionalField(const JsonPlan::Member& member,
                                                 const Token* values, size_t field, Value& out) {
    const Token value = values[field];
    const std::span<const Token> flat(values + member.first_flat, member.flat_count);
    const bool has_flat =
        std::ranges::any_of(flat, [](Token token) { return token != JsonDocument::kNone; });
    if (value == JsonDocument::kNone && !has_flat) {
      out = Value::Absent();
      return true;
    }
    was_seen_[member.id] = 1;
    if (has_flat) return FlatTuple(*member.plan, value, flat, out);
    if (member.kind != Kind::kVerbatim || has_null_texts_ ||
        document_.KindOf(value) == JsonKind::kNull)
      return Optional(*member.plan, value, out);
    if (member.is_read) JsonToVerbatim(document_, value, text_, heap_, out);
    return true;
  }

  // For a tuple that is written as an array.
  bool ListElements(const JsonPlan& plan, Token array, std::span<Token> values) const {
    std::ranges::fill(values, JsonDocument::kNone);
    return !plan.is_object && document_.KindOf(array) == JsonKind::kArray &&
           document_.CountElements(array) == plan.fields.size() &&
           document_.ForEachElement(array, [next = values.begin()](Token element) mutable {
             *next++ = element;
             return true;
           });
  }

  // Web servers that write JSON from a template give "" or "-" for a number that they lack.
  [[gnu::always_inline]] bool IsAbsent(Kind kind, Token value, bool takes_placeholders) const {
    const JsonKind found = document_.KindOf(value);
    if (found == JsonKind::kNull) return true;
    if (has_null_texts_ && IsNullText(value)) [[unlikely]]
      return true;
    return takes_placeholders && found == JsonKind::kString &&
           (kind < Kind::kString || kind == Kind::kNumber) &&
           !(kind == Kind::kFloat && document_.Scalar(value).content() == "NaN") &&
           IsPlaceholder(document_.Scalar(value).content());
  }

  [[gnu::noinline]] bool IsNullText(Token value) const {
    const JsonNode node = document_.Node(value);
    std::string buffer;
    return context_.source->dialect.IsNullText(node.is_string() ? node.Unescaped(buffer)
                                                                : node.text);
  }

  // Whether there is no need to try the conversion of a field that is not read.
  [[gnu::always_inline]] bool IsSureToFit(const JsonPlan::Member& field, Token value) const {
    switch (document_.KindOf(value)) {
      case JsonKind::kString:
        return field.kind == Kind::kString;
      case JsonKind::kBool:
        return field.kind == Kind::kBool;
      case JsonKind::kDecimal:
        return field.kind == Kind::kFloat;
      case JsonKind::kInteger:
        return (field.kind == Kind::kInt || field.kind == Kind::kFloat) &&
               document_.Scalar(value).text.size() <= kMaxPlainDigits;
      default:
        return false;
    }
  }

  // The forms of protobuf's JSON mapping.

  Value NewMessage(const JsonPlan& plan) {
    const Value message = NewTuple(heap_, plan.defaults.size());
    std::ranges::copy(plan.defaults, message.fields());
    return message;
  }

  static Value& MarkPresent(const JsonPlan& plan, const Value& message, size_t field) {
    PresenceBit(plan.fields.size(), field).Set(message);
    return message.fields()[field];
  }

  bool MapEntries(const JsonPlan& entry, Token object, Value& out) {
    out = {};
    return document_.ForEachMember(object, [&](Token name, Token value) {
      const Value pair = NewMessage(entry);
      PushValue(heap_, out, pair);
      return (Key(*entry.fields[0].plan->type, name, MarkPresent(entry, pair, 0)) &&
              Build(*entry.fields[1].plan, value, MarkPresent(entry, pair, 1))) ||
             WithinMember(name);
    });
  }

  // Protobuf's mapping never has an object for a Timestamp or Duration, nor an Any without "@type".
  // So such an object holds the message's own fields.
  bool IsObjectOfFields(const JsonPlan& plan, Token token) const {
    if (document_.KindOf(token) != JsonKind::kObject) return false;
    if (plan.well_known != WellKnown::kAny)
      return plan.well_known == WellKnown::kTimestamp || plan.well_known == WellKnown::kDuration;
    return document_.ForEachMember(
        token, [&](Token name, Token) { return document_.Scalar(name).content() != "@type"; });
  }

  [[gnu::noinline]] bool WellKnownMessage(const JsonPlan& plan, Token token, Value& out) {
    out = NewMessage(plan);
    const JsonNode node = document_.Node(token);
    const auto build = [&](size_t field, Token value) {
      return Build(*plan.fields[field].plan, value, MarkPresent(plan, out, field));
    };
    if (plan.well_known == WellKnown::kWrapper) return build(0, token);
    if (plan.well_known == WellKnown::kValue) {
      const auto field = static_cast<size_t>(ValueFieldFor(node.kind));
      MarkPresent(plan, out, field);
      return node.kind == JsonKind::kNull || build(field, token);
    }
    if (plan.well_known == WellKnown::kAny) {
      if (node.kind != JsonKind::kObject) return Mismatch(plan, token);
      return document_.ForEachMember(token, [&](Token name, Token value) {
        if (document_.Scalar(name).content() != "@type") {
          if (plan.fields[1].is_read) {
            throw FatalError{
                "the `value` of a google.protobuf.Any cannot be read from JSON; take its members "
                "with jsonget()"};
          }
          return true;
        }
        heap_.Release(std::exchange(out.fields()[0], {}));
        return build(0, value) || WithinMember(name);
      });
    }
    std::string buffer;
    return (node.is_string() && FromText(plan, node.Unescaped(buffer), out)) ||
           Mismatch(plan, token);
  }

  // A FieldMask, a Timestamp or a Duration.
  bool FromText(const JsonPlan& plan, std::string_view text, const Value& message) {
    if (plan.well_known == WellKnown::kFieldMask) {
      for (const absl::string_view path : absl::StrSplit(SnakeCase(text), ',', absl::SkipEmpty())) {
        const Value bytes = CopyBytes(heap_, {path.data(), path.size()});
        PushValue(heap_, MarkPresent(plan, message, 0), DecodeUtf8(heap_, bytes));
        heap_.Release(bytes);
      }
      return true;
    }
    const std::optional<SecondsAndNanos> value =
        plan.well_known == WellKnown::kTimestamp ? ParseTimestamp(text) : ParseDuration(text);
    if (!value) return false;
    MarkPresent(plan, message, 0) = Value::Int(value->seconds);
    MarkPresent(plan, message, 1) = Value::Int(value->nanos);
    return true;
  }

  // Failures.

  std::string Describe(const JsonNode& found) const {
    if (found.kind == JsonKind::kObject) return "an object";
    if (found.kind == JsonKind::kArray) {
      return fmt::format("an array of {}", document_.CountElements(found_));
    }
    return std::string(found.is_string()   ? "the string"
                       : found.is_number() ? "the number"
                                           : found.text);
  }

  bool Mismatch(const JsonPlan& expected, Token found) {
    expected_ = &expected;
    found_ = found;
    return false;
  }

  // These add a step to the place of the failure, on the way out.
  [[gnu::cold]] bool Within(std::string_view step) {
    path_.insert(0, step).insert(0, 1, '/');
    return false;
  }
  [[gnu::cold]] bool WithinField(const JsonPlan& plan, size_t field) {
    return Within(plan.is_object ? plan.paths[field] : std::to_string(field));
  }
  [[gnu::cold]] bool WithinMember(Token name) {
    constexpr size_t kLongestShown = 60;
    const std::string_view content = document_.Scalar(name).content();
    return Within(content.size() <= kLongestShown && IsPlainAscii(content) ? content : "...");
  }

  JsonDecoder& decoder_;
  Context& context_;
  Heap& heap_;
  const JsonDocument& document_;
  const Value& text_;
  uint8_t* const was_seen_;
  const bool has_null_texts_;

  std::string path_;
  const JsonPlan* expected_ = nullptr;  // Null if the failure is a missing member.
  std::unique_ptr<JsonPlan> key_plan_;  // What `expected_` points to for the key of a map.
  Token found_ = 0;
};

JsonDecoder::JsonDecoder(const JsonPlans& plans, const JsonPlan& plan, const TimeZone& zone)
    : was_seen_(plans.member_count()), plan_(&plan), zone_(zone) {
  ListOptionalMembers(plan, "", 0);
}

// Only the innermost members are listed, since each one's name has those on the way to it.
void JsonDecoder::ListOptionalMembers(const JsonPlan& plan, const std::string& prefix, int depth) {
  constexpr int kDeepest = 16;
  constexpr size_t kMostMembers = 256;
  if (depth == kDeepest) return;
  if (plan.type->is_optional()) return ListOptionalMembers(*plan.element, prefix, depth);
  if (plan.element != nullptr && plan.element->type->is_optional())
    return ListOptionalMembers(*plan.element, prefix, depth + 1);
  for (size_t i = 0; i < plan.fields.size() && unseen_.size() < kMostMembers; ++i) {
    const JsonPlan::Member& member = plan.fields[i];
    if (!member.is_read) continue;
    const size_t listed = unseen_.size();
    const bool is_of_message = plan.dialect == JsonDialect::kProtobuf;
    if (!plan.type->fields[i].proto.recursive)
      ListOptionalMembers(*member.plan, prefix + plan.paths[i] + '.', depth + 1);
    if ((plan.type->is_proto || member.is_optional) && unseen_.size() == listed)
      unseen_.push_back({member.id, prefix + plan.paths[i], is_of_message});
  }
}

// Protobuf omits a member that has its default value, so those of a message are suspect only while
// none has been seen.
void JsonDecoder::NoteMembers(Context& context) {
  const bool is_first = !std::exchange(has_decoded_, true);
  const auto was_seen = [&](const OptionalMember& member) { return was_seen_[member.id] != 0; };
  const bool has_any = std::ranges::any_of(unseen_, was_seen);
  if (!has_any && !is_first) return;
  std::erase_if(unseen_, [&](const OptionalMember& member) {
    const bool is_cleared = was_seen(member) || (has_any && member.is_of_message);
    if (is_cleared) context.notices.DismissMissingField(fmt::format("`{}`", member.name));
    if (!is_cleared && is_first)
      context.notices.RaiseMissingField(fmt::format("`{}`", member.name));
    return is_cleared;
  });
}

bool JsonDecoder::Decode(Context& context, const Value& text, Value& result) {
  if (plan_->type->is_optional() && plan_->element->is_object && !BeginsJsonObject(text.text())) {
    result = Value::Absent();
    return true;
  }
  const JsonDocument* const document = JsonCache::Of(context).Parse(context, text);
  if (document == nullptr) return false;
  Builder builder(*this, context, *document, text);
  result = {};
  if (builder.Build(*plan_, JsonDocument::kRoot, result)) {
    if (!unseen_.empty()) NoteMembers(context);
    return true;
  }
  context.heap.Release(std::exchange(result, {}));
  builder.Explain();
  return false;
}

}  // namespace szl
