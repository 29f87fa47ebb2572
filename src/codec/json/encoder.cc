#include "codec/json/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "codec/duration.h"
#include "codec/json/document.h"
#include "codec/json/plan.h"
#include "codec/json/text.h"
#include "codec/time/print.h"
#include "codec/value_text.h"
#include "runtime/arrays.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

class JsonEncoder {
 public:
  JsonEncoder(JsonDialect dialect, Context& context, std::string& out)
      : is_protobuf_(dialect == JsonDialect::kProtobuf), context_(context), out_(out) {}

  bool Any(const Type& type, const Value& value, int depth) {
    // Values share their parts, so a small one may stand for an enormous text.
    if (out_.size() > kMaxValueSize) ThrowTooLarge(out_.size());
    if (type.is_optional()) {
      if (!value.is_absent()) return Any(type.plain(), value, depth);
      out_ += "null";
      return true;
    }
    if (type.is_simple()) return Simple(type.kind, value);
    if (depth >= kMaxJsonDepth) {
      return context_.Undefined("JSON cannot be nested more than {0} deep", kMaxJsonDepth);
    }
    if (type.kind == Kind::kArray) return Array(*type.element.type, value, depth + 1);
    if (type.kind == Kind::kMap) return Map(type, value, depth + 1);
    if (is_protobuf_ && type.is_proto && IsJsonObject(type)) return Message(type, value, depth + 1);
    return Tuple(type, value, depth + 1);
  }

 private:
  bool Simple(Kind kind, const Value& value) {
    switch (kind) {
      case Kind::kBool:
        out_ += value.as_bool() ? "true" : "false";
        return true;
      case Kind::kInt:
        out_ += std::to_string(value.as_int());
        return true;
      case Kind::kUint:
        out_ += std::to_string(value.as_uint());
        return true;
      case Kind::kFloat:
        AppendJsonFloat(value.as_float(), out_);
        return true;
      case Kind::kNumber:
        if (!Number(value).is_whole())
          return Simple(Kind::kFloat, Value::Float(Number(value).ToFloat()));
        AppendNumber(Number(value), out_);
        return true;
      case Kind::kTime:
        return Time(value.as_uint());
      case Kind::kDuration:
        AppendSeconds(value.as_int(), out_);
        return true;
      case Kind::kFingerprint:
        out_ += '"';
        AppendFingerprintLiteral(value.as_uint(), out_);
        out_ += '"';
        return true;
      default:
        if (is_protobuf_ && kind == Kind::kBytes) return Quoted(EncodeBase64(value.text()));
        AppendJsonString(value.text(), out_);
        return true;
    }
  }

  bool Time(uint64_t time) {
    TimeZone utc = TimeZone::Utc();
    out_ += '"';
    if (!AppendRfc3339(time, utc, out_)) {
      return context_.Undefined("a time after the year 9999 cannot be written in JSON");
    }
    out_ += '"';
    return true;
  }

  bool Array(const Type& element, const Value& array, int depth) {
    out_ += '[';
    for (size_t i = 0; i < array.size(); ++i) {
      Separate();
      if (!Any(element, ElementAt(array, element, i), depth)) return false;
    }
    out_ += ']';
    return true;
  }

  bool Map(const Type& type, const Value& map, int depth) {
    out_ += '{';
    for (const MapEntry& entry : MapEntries(map)) {
      Separate();
      if (!Key(type.key.type->kind, entry.key) || !Any(*type.element.type, entry.value, depth))
        return false;
    }
    out_ += '}';
    return true;
  }

  bool Key(Kind kind, const Value& key) {
    const size_t start = out_.size();
    if (!Simple(kind, key)) return false;
    if (out_[start] != '"') out_.insert(start, 1, '"') += '"';
    out_ += ':';
    return true;
  }

  bool Tuple(const Type& type, const Value& tuple, int depth) {
    const bool is_object = IsJsonObject(type);
    out_ += is_object ? '{' : '[';
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const bool is_absent = type.is_proto && !PresenceBit(type.fields.size(), i).IsSet(tuple);
      if (is_absent && is_object) continue;
      Separate();
      if (is_object) {
        AppendJsonString(type.fields[i].name, out_);
        out_ += ':';
      }
      if (is_absent) {
        out_ += "null";
      } else if (!Any(*type.fields[i].type, tuple.fields()[i], depth)) {
        return false;
      }
    }
    out_ += is_object ? '}' : ']';
    return true;
  }

  // The rest follows protobuf's JSON mapping.

  bool Message(const Type& type, const Value& message, int depth) {
    const Value* const fields = message.fields();
    switch (WellKnownOf(type)) {
      case WellKnown::kNone:
        break;
      case WellKnown::kTimestamp:
        return InRange(FormatTimestamp({fields[0].as_int(), fields[1].as_int()}), type);
      case WellKnown::kDuration:
        return InRange(FormatDuration({fields[0].as_int(), fields[1].as_int()}), type);
      case WellKnown::kFieldMask:
        return FieldMask(fields[0]);
      case WellKnown::kWrapper:
        return MessageField(type.fields[0], fields[0], depth - 1);
      case WellKnown::kValue:
        for (size_t i = 1; i < type.fields.size(); ++i) {
          if (!PresenceBit(type.fields.size(), i).IsSet(message)) continue;
          return MessageField(type.fields[i], fields[i], depth - 1);
        }
        out_ += "null";
        return true;
      case WellKnown::kAny:
        return context_.Undefined(
            "a google.protobuf.Any has no JSON form without the type of the message in it");
    }
    out_ += '{';
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const Field& field = type.fields[i];
      const bool omits_zero = field.proto.implicit || field.type->kind == Kind::kArray;
      const bool is_zero = field.type->is_scalar() ? fields[i].word == 0 : fields[i].size() == 0;
      if (!PresenceBit(type.fields.size(), i).IsSet(message) || (omits_zero && is_zero)) continue;
      Separate();
      Quoted(field.json.names.empty() ? LowerCamelCase(field.name) : field.json.names.front());
      out_ += ':';
      if (!MessageField(field, fields[i], depth)) return false;
    }
    out_ += '}';
    return true;
  }

  bool MessageField(const Field& field, const Value& value, int depth) {
    if (field.type->kind != Kind::kArray) return Element(field, *field.type, value, depth);
    const Type& element = *field.type->element.type;
    out_ += field.json.is_map ? '{' : '[';
    for (size_t i = 0; i < value.size(); ++i) {
      Separate();
      const Value item = ElementAt(value, element, i);
      const bool is_written = field.json.is_map
                                  ? Key(element.fields[0].type->kind, item.fields()[0]) &&
                                        MessageField(element.fields[1], item.fields()[1], depth + 1)
                                  : Element(field, element, item, depth + 1);
      if (!is_written) return false;
    }
    out_ += field.json.is_map ? '}' : ']';
    return true;
  }

  bool Element(const Field& field, const Type& type, const Value& value, int depth) {
    if (type.is_optional()) {
      return value.is_absent() ? Any(type, value, depth)
                               : Element(field, type.plain(), value, depth);
    }
    const auto named = std::ranges::find(type.enum_values, value.as_int(), &EnumValue::number);
    if (named != type.enum_values.end()) {
      if (named->name != "NULL_VALUE" || type.enum_values.size() != 1) return Quoted(named->name);
      out_ += "null";
      return true;
    }
    // JavaScript would round a 64-bit number.
    if (!field.proto.encoding.ends_with("32")) {
      if (type.kind == Kind::kInt) return Quoted(std::to_string(value.as_int()));
      if (type.kind == Kind::kUint) return Quoted(std::to_string(value.as_uint()));
    }
    const auto narrow = static_cast<float>(value.as_float());
    if (field.proto.encoding != "float" || !std::isfinite(narrow)) return Any(type, value, depth);
    out_ += fmt::format("{}", narrow);
    return true;
  }

  bool FieldMask(const Value& paths) {
    std::string joined;
    for (const Value& path : paths.elements()) {
      joined += (joined.empty() ? "" : ",") + LowerCamelCase(path.text());
    }
    return Quoted(joined);
  }

  bool InRange(const std::optional<std::string>& text, const Type& type) {
    return text ? Quoted(*text) : context_.Undefined("a {note} is out of range", "", type.name);
  }

  bool Quoted(std::string_view text) {
    AppendJsonString(text, out_);
    return true;
  }

  void Separate() {
    if (out_.back() != '[' && out_.back() != '{') out_ += ',';
  }

  const bool is_protobuf_;
  Context& context_;
  std::string& out_;
};

}  // namespace

bool EncodeJson(const Type& type, JsonDialect dialect, Context& context, const Value& value,
                std::string& out) {
  return JsonEncoder(dialect, context, out).Any(type, value, 0);
}

}  // namespace szl
