#include "formats/piece_reader.h"

#include <simdjson.h>

#include <algorithm>

#include "codec/csv_cells.h"
#include "codec/placeholders.h"
#include "formats/scalars.h"
#include "intrinsics/time.h"
#include "runtime/number.h"
#include "runtime/strings.h"

namespace szl {
namespace {

using PieceOutcome = PieceReader::Outcome;

// Replacing bad bytes, as string() does, would make different names in a Latin-1 file equal.
PieceOutcome MakeText(Context& context, std::string_view text, Kind kind, bool is_read,
                      Value& value) {
  if (kind == Kind::kString && DecodeInBlock(context.block, Value::Bytes(text), value))
    return PieceOutcome::kPresent;
  if (kind == Kind::kString && !IsPlainAscii(text) && !simdjson::validate_utf8(text))
    return PieceOutcome::kInvalid;
  if (!is_read) return PieceOutcome::kPresent;
  const Value bytes =
      context.block.Holds(text.data()) ? Value::Bytes(text) : CopyBytes(context.heap, text);
  value = kind == Kind::kString ? DecodeUtf8(context.heap, bytes) : bytes;
  if (kind == Kind::kString) context.heap.Release(bytes);
  return PieceOutcome::kPresent;
}

bool HasStringField(const Type& tuple) {
  return std::ranges::any_of(
      tuple.fields, [](const Field& field) { return field.type->plain().kind == Kind::kString; });
}

}  // namespace

ParserOptions ParserOptionsOf(const CallSite& site, const Type* wanted) {
  return {.tuple = wanted,
          .log_format = site.options.log_format,
          .pattern = site.arguments.size() > 2
                         ? site.arguments[2].constant.value_or(Constant()).text
                         : ""};
}

const char* ComplaintAbout(Kind kind, std::string_view text) {
  if (kind == Kind::kTime && IsTooEarlyTime(text)) {
    return "{text} in {note} is before 1970, which a time cannot hold; read it as a string";
  }
  if (kind == Kind::kTime) {
    return "{text} in {note} is not a time such as 2024-03-31 14:05; for other forms, declare a "
           "string and use parsetime()";
  }
  if (kind == Kind::kString)
    return "{text} in {note} is not UTF-8; does the file need --encoding=windows-1252?";
  if (kind == Kind::kBool) return "{text} in {note} is neither true nor false";
  if (kind == Kind::kDuration) return "{text} in {note} is not a duration such as 1.5s";
  if (kind == Kind::kNumber) kind = Kind::kFloat;
  if (text.find(',') != std::string_view::npos) {
    return kind == Kind::kFloat ? "{text} in {note} is not a number: write it with a decimal point "
                                  "and no separator of thousands, or declare a string"
                                : "{text} in {note} is not a whole number: write it with no "
                                  "separator of thousands, or declare a string";
  }
  return kind == Kind::kFloat ? "{text} in {note} is not a number"
                              : "{text} in {note} is not a whole number that its type can hold";
}

PieceReader::PieceReader(const Format& format, const CallSite& site, const Type* wanted)
    : format_(&format),
      options_(ParserOptionsOf(site, wanted)),
      provenance_(site.arguments[0].provenance),
      makes_strings_(wanted == nullptr || HasStringField(*wanted)),
      zone_(DefaultZone(site.options)),
      parser_(*format.new_parser(options_)) {}

PieceReader::PieceReader(const PieceReader& other)
    : format_(other.format_),
      options_(other.options_),
      provenance_(other.provenance_),
      makes_strings_(other.makes_strings_),
      zone_(other.zone_),
      parser_(*format_->new_parser(options_)) {}

PieceOutcome PieceReader::ReadSlowly(Context& context, size_t piece, Kind kind, bool is_read,
                                     Value& value) {
  const std::string_view text = parser_->pieces()[piece];
  if (kind != Kind::kTime || text.empty()) return ReadText(context, text, kind, is_read, value);
  if (const std::optional<uint64_t> time = parser_->ReadTime(context, piece, zone_)) {
    value.word = *time;
    return Outcome::kPresent;
  }
  const bool may_be_other = TrimCsvSpace(text).size() != text.size() || IsPlaceholder(text);
  return may_be_other ? ReadText(context, text, kind, is_read, value) : Outcome::kInvalid;
}

PieceOutcome PieceReader::ReadText(Context& context, std::string_view text, Kind kind, bool is_read,
                                   Value& value) {
  if (text.data() == nullptr) return Outcome::kAbsent;
  if (BasicType(kind)->is_text()) return MakeText(context, text, kind, is_read, value);
  text = TrimCsvSpace(text);
  if (text.empty()) return Outcome::kAbsent;
  if (kind == Kind::kNumber) {
    if (const std::optional<Number> number = ParseNumber(text)) {
      value = number->value();
      return Outcome::kPresent;
    }
  } else if (const std::optional<uint64_t> word = ParseScalar(kind, text, zone_)) {
    value.word = *word;
    return Outcome::kPresent;
  }
  return IsPlaceholder(text) ? Outcome::kAbsent : Outcome::kInvalid;
}

}  // namespace szl
