#include "formats/conversion.h"

#include <absl/strings/ascii.h>
#include <simdjson.h>

#include <algorithm>
#include <ranges>

#include "codec/csv_cells.h"
#include "codec/decimal.h"
#include "formats/columnar/row_conversion.h"
#include "formats/field_names.h"
#include "formats/row_fast_path.h"
#include "formats/scalars.h"
#include "intrinsics/conversion.h"
#include "intrinsics/text/csv.h"
#include "intrinsics/time.h"
#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/strings.h"
#include "runtime/tuples.h"
#include "simd/short_numbers.h"
#include "types/spelling.h"

namespace szl {
namespace {

const char* Complaint(Kind kind, std::string_view text) {
  if (kind == Kind::kTime && IsTooEarlyTime(text)) {
    return "{text} in {note} is before 1970, which a time cannot hold; declare a string";
  }
  if (kind == Kind::kTime) {
    return "{text} in {note} is not a time such as 2024-03-31 14:05; for other forms, declare a "
           "string and use parsetime()";
  }
  if (kind == Kind::kString)
    return "{text} in {note} is not UTF-8; does the file need --encoding=windows-1252?";
  if (kind == Kind::kBool) return "{text} in {note} is neither true nor false";
  if (text.find(',') != std::string_view::npos) {
    return kind == Kind::kFloat ? "{text} in {note} is not a number: write it with a decimal point "
                                  "and no separator of thousands, or declare a string"
                                : "{text} in {note} is not a whole number: write it with no "
                                  "separator of thousands, or declare a string";
  }
  return kind == Kind::kFloat ? "{text} in {note} is not a number"
                              : "{text} in {note} is not a whole number that its type can hold";
}

// Goes by letters and digits alone. It is cheap, since dirty data may be rejected all the time.
bool ResemblesFieldName(std::string_view text, const Type& tuple) {
  const auto letters = [](std::string_view name) {
    const auto counts = [](char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); };
    return name | std::views::filter(counts) | std::views::transform(absl::ascii_tolower);
  };
  return std::ranges::any_of(tuple.fields, [&](const Field& field) {
    return !field.name.empty() && std::ranges::equal(letters(field.name), letters(text));
  });
}

ParserOptions OptionsOf(const CallSite& site) {
  return {.tuple = site.result->kind == Kind::kTuple ? site.result : nullptr,
          .log_format = site.options.log_format,
          .pattern = site.arguments.size() > 2
                         ? site.arguments[2].constant.value_or(Constant()).text
                         : ""};
}

// Parses a call's text, and makes values of its pieces. A copy gets a parser of its own.
class PieceReader {
 public:
  enum class Outcome : uint8_t { kPresent, kAbsent, kInvalid };

  PieceReader(const Format& format, const CallSite& site)
      : format_(&format),
        options_(OptionsOf(site)),
        provenance_(site.arguments[0].provenance),
        zone_(DefaultZone(site.options)),
        parser_(*format.new_parser(options_)) {}

  PieceReader(const PieceReader& other)
      : format_(other.format_),
        options_(other.options_),
        provenance_(other.provenance_),
        zone_(other.zone_),
        parser_(*format_->new_parser(options_)) {}
  PieceReader& operator=(const PieceReader&) = delete;

  const RecordParser& parser() const { return *parser_; }

  [[gnu::always_inline]] bool Parse(Context& context, const Value& text) {
    const InputSource* const source = SourceOfText(context, text.text(), provenance_);
    std::string_view record = text.text();
    if (context.block.Holds(record.data())) [[likely]] {
      context.block.Classify();
    } else {
      padded_.assign(record).append(kTextPadding, '\0');
      record = {padded_.data(), record.size()};
    }
    return parser_->Parse(context, record, source);
  }

  // `value` is owned. Text that `is_read` by no one is checked, but need not be built.
  [[gnu::always_inline]] Outcome Read(Context& context, size_t piece, Kind kind, bool is_read,
                                      Value& value) {
    const std::string_view text = parser_->pieces()[piece];
    if (kind == Kind::kString && context.block.IsAscii(text.data())) {
      value = Value::String(text, text.size());
      return Outcome::kPresent;
    }
    const bool is_padded = context.block.Holds(text.data());
    if (kind == Kind::kInt && ((is_padded && simd::ReadShortDigits(text, value.word)) ||
                               ReadPlainDecimal(text, value.word)))
      return Outcome::kPresent;
    if (kind == Kind::kFloat && is_padded && simd::ReadShortDecimal(text, value.word))
      return Outcome::kPresent;
    return ReadSlowly(context, piece, kind, is_read, value);
  }

 private:
  Outcome ReadSlowly(Context& context, size_t piece, Kind kind, bool is_read, Value& value) {
    const std::string_view text = parser_->pieces()[piece];
    if (text.data() == nullptr) return Outcome::kAbsent;
    if (kind == Kind::kString || kind == Kind::kBytes)
      return ReadText(context, text, kind, is_read, value);
    const std::string_view trimmed = TrimCsvSpace(text);
    if (trimmed.empty()) return Outcome::kAbsent;
    std::optional<uint64_t> word;
    if (kind == Kind::kTime) word = ReadTime(context, piece);
    if (!word && (kind != Kind::kTime || trimmed.size() != text.size()))
      word = ParseScalar(kind, trimmed, zone_);
    if (!word) return parser_->IsPlaceholder(trimmed) ? Outcome::kAbsent : Outcome::kInvalid;
    value.word = *word;
    return Outcome::kPresent;
  }

  std::optional<uint64_t> ReadTime(Context& context, size_t piece) {
    return parser_->ReadTime(context, piece, zone_);
  }

  // Replacing bad bytes, as string() does, would make different names in a Latin-1 file equal.
  static Outcome ReadText(Context& context, std::string_view text, Kind kind, bool is_read,
                          Value& value) {
    const bool is_in_block = context.block.Holds(text.data());
    if (kind == Kind::kString && DecodeInBlock(context.block, Value::Bytes(text), value))
      return Outcome::kPresent;
    if (kind == Kind::kString && !IsPlainAscii(text) && !simdjson::validate_utf8(text))
      return Outcome::kInvalid;
    if (!is_read) return Outcome::kPresent;
    const Value bytes = is_in_block ? Value::Bytes(text) : CopyBytes(context.heap, text);
    value = kind == Kind::kBytes ? bytes : DecodeUtf8(context.heap, bytes);
    if (kind == Kind::kString) context.heap.Release(bytes);
    return Outcome::kPresent;
  }

  const Format* format_;
  ParserOptions options_;
  Provenance provenance_;
  TimeZone zone_;
  std::unique_ptr<RecordParser> parser_;
  std::string padded_;
};

class TupleConversion {
 public:
  TupleConversion(const Format& format, const CallSite& site)
      : reader_(format, site), format_name_(format.name), type_(site.result) {
    for (size_t i = 0; i < type_->fields.size(); ++i) {
      steps_.push_back({.kind = type_->fields[i].type->kind,
                        .is_read = site.reads_field(*type_, i),
                        .name = NameOfField(*type_, i)});
    }
    if (format.cells && site.arguments[0].provenance == Provenance::kRecord)
      fast_path_.emplace(*format.cells, *type_, DefaultZone(site.options));
  }

  FastPath fast_path() const { return fast_path_ ? fast_path_->Path(this) : FastPath(); }

  bool operator()(Context& context, const Value* args, Value& result) {
    if (!reader_.Parse(context, args[0])) return false;
    if (names_version_ != reader_.parser().names_version()) [[unlikely]] {
      FindPieces();
    }
    if (fast_path_ && context.source != nullptr && !fast_path_->HasTried(*context.source))
        [[unlikely]] {
      std::vector<size_t> pieces(steps_.size());
      std::ranges::transform(steps_, pieces.begin(), &Step::piece);
      fast_path_->TryToEnable(*context.source, reader_.parser(), pieces);
    }
    const size_t count = steps_.size();
    const Value tuple = NewPresentTuple(context.heap, count);
    std::uninitialized_fill_n(tuple.fields(), count, Value{});
    for (size_t i = 0; i < count; ++i) {
      Step& step = steps_[i];
      const auto outcome =
          step.piece == ColumnMatch::kNone
              ? Outcome::kAbsent
              : reader_.Read(context, step.piece, step.kind, step.is_read, tuple.fields()[i]);
      if (outcome == Outcome::kPresent && step.was_present) [[likely]] {
        continue;
      }
      if (!HandleOutcome(context, i, outcome, tuple)) {
        context.heap.Release(tuple);
        return false;
      }
    }
    result = tuple;
    return true;
  }

 private:
  using Outcome = PieceReader::Outcome;

  struct Step {
    size_t piece = 0;
    Kind kind;
    bool is_read;
    bool was_present = false;
    bool was_absent = false;
    std::string name;
  };

  void FindPieces() {
    const RecordParser& parser = reader_.parser();
    const bool is_named = parser.fields() != RecordParser::Fields::kUnnamed;
    const ColumnMatch match = is_named ? MatchColumns(*type_, parser.names()) : ColumnMatch();
    if (match.is_ambiguous ||
        (!match.status.ok() && parser.fields() == RecordParser::Fields::kFromHeader)) {
      throw FatalError{match.status.message()};
    }
    for (size_t i = 0; i < steps_.size(); ++i) steps_[i].piece = is_named ? match.columns[i] : i;
    names_version_ = parser.names_version();
  }

  // Deals with a field that is not valid, or absent, or present for the first time.
  bool HandleOutcome(Context& context, size_t field, Outcome outcome, const Value& tuple) {
    Step& step = steps_[field];
    if (outcome == Outcome::kInvalid) return Reject(context, step);
    if (outcome == Outcome::kPresent) {
      step.was_present = true;
      context.notices.DismissMissingField(step.name);
      return true;
    }
    // A header shows that its columns exist. Any other field may be misspelt, or not in this log.
    if (!std::exchange(step.was_absent, true) && step.is_read &&
        (reader_.parser().fields() == RecordParser::Fields::kVarying ||
         reader_.parser().fields() == RecordParser::Fields::kFixed)) {
      context.notices.RaiseMissingField(step.name);
    }
    if (!type_->is_proto) return RejectAbsent(context, step);
    PresenceBit(steps_.size(), field).Clear(tuple);
    if (const std::optional<Constant>& preset = type_->fields[field].proto.default_value) {
      tuple.fields()[field] = step.kind == Kind::kString
                                  ? Value::String(preset->text, CountCharacters(preset->text))
                              : step.kind == Kind::kBytes ? Value::Bytes(preset->text)
                                                          : Value::Uint(preset->bits);
    }
    return true;
  }

  bool RejectAbsent(Context& context, const Step& step) const {
    return context.Undefined(
        "the row has nothing for {note}; if it may be absent, declare the tuple as `proto {...}`",
        "", step.name);
  }

  bool Reject(Context& context, const Step& step) const {
    const std::string_view text = TrimCsvSpace(reader_.parser().pieces()[step.piece]);
    const RecordParser::Fields fields = reader_.parser().fields();
    const bool has_header = fields == RecordParser::Fields::kFromHeader;
    if (context.source == nullptr || (!has_header && fields != RecordParser::Fields::kUnnamed) ||
        !ResemblesFieldName(text, *type_)) {
      return context.Undefined(Complaint(step.kind, text), text, step.name);
    }
    const std::string advice =
        has_header ? "if files with different headers were joined, give them separately"
        : format_name_ == "csv"
            ? "if the file has a header, give --csv"
            : fmt::format("if the file has a header, give --format={}", format_name_);
    return context.Undefined(
        "{text} in {note}", text,
        fmt::format("{} looks like the name of a column; {}", step.name, advice));
  }

  PieceReader reader_;
  std::string_view format_name_;
  const Type* type_;
  std::vector<Step> steps_;  // For each field.
  std::optional<uint64_t> names_version_;
  std::optional<RowFastPath> fast_path_;
};

// Gives each field that is present, under its own name.
class MapConversion {
 public:
  MapConversion(const Format& format, const CallSite& site)
      : reader_(format, site), kind_(site.result->element.type->kind) {}

  bool operator()(Context& context, const Value* args, Value& result) {
    if (!reader_.Parse(context, args[0])) return false;
    const RecordParser& parser = reader_.parser();
    if (parser.fields() == RecordParser::Fields::kUnnamed)
      return context.Undefined("the row has no header to name its cells");
    Heap& heap = context.heap;
    Value map;
    for (size_t i = 0; i < parser.names().size(); ++i) {
      Value value;
      const auto outcome = reader_.Read(context, i, kind_, true, value);
      if (outcome == PieceReader::Outcome::kAbsent) continue;
      if (outcome == PieceReader::Outcome::kInvalid) {
        heap.Release(map);
        return context.Undefined(Complaint(kind_, parser.pieces()[i]), parser.pieces()[i],
                                 ListColumns({&parser.names()[i], 1}));
      }
      const Value name_bytes = CopyBytes(heap, parser.names()[i]);
      const Value name = DecodeUtf8(heap, name_bytes);
      heap.Release(
          std::exchange(FindOrAddInMap(heap, map, *BasicType(Kind::kString), name), value));
      heap.Release(name);
      heap.Release(name_bytes);
    }
    result = map;
    return true;
  }

 private:
  PieceReader reader_;
  Kind kind_;
};

Status CheckTarget(const Type& type, const Format& format) {
  if (type.kind == Kind::kMap && type.key.type->kind == Kind::kString &&
      type.element.type->is_basic())
    return {};
  if (type.kind != Kind::kTuple) {
    return Error("text in the format `{}` converts to a tuple or a map from strings, not to {}",
                 format.name, Spell(type));
  }
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (const Type& field = *type.fields[i].type; !field.is_basic()) {
      return Error("the format `{}` cannot fill {}, whose type is {}", format.name,
                   NameOfField(type, i), Spell(field));
    }
  }
  return {};
}

}  // namespace

const Format* FormatOfConversion(const CallSite& site) {
  const Kind from = site.arguments[0].type->kind;
  if ((from != Kind::kBytes && from != Kind::kString) || site.arguments.size() < 2) return nullptr;
  const Argument& name = site.arguments[1];
  const Format* format =
      name.type->kind == Kind::kString && name.constant ? FindFormat(name.constant->text) : nullptr;
  const bool converts = format != nullptr && (format->new_parser != nullptr || format->columnar);
  return converts && !site.result->is_basic() ? format : nullptr;
}

Status CheckAnyConversion(const CallSite& site) {
  const Format* const format = FormatOfConversion(site);
  if (format == nullptr) return CheckConversion(site);
  if (format->columnar) return CheckRowConversion(site);
  SZL_RETURN_IF_ERROR(CheckTarget(*site.result, *format));
  if (!format->takes_pattern && site.arguments.size() > 2)
    return Error("the format `{}` takes no parameter", format->name);
  if (format->takes_pattern &&
      (site.arguments.size() != 3 || site.arguments[2].type->kind != Kind::kString ||
       !site.arguments[2].constant)) {
    return Error("the format `{}` needs a constant pattern after its name", format->name);
  }
  SZL_ASSIGN_OR_RETURN(const std::unique_ptr<RecordParser> parser,
                       format->new_parser(OptionsOf(site)));
  if (site.result->kind != Kind::kTuple || parser->fields() != RecordParser::Fields::kFixed)
    return {};
  const ColumnMatch match = MatchColumns(*site.result, parser->names());
  const auto missing = std::ranges::find(match.columns, ColumnMatch::kNone);
  if (missing == match.columns.end()) return match.status;
  return Error("the format `{}` has no field {} here; it has {}", format->name,
               NameOfField(*site.result, missing - match.columns.begin()),
               ListColumns(parser->names()));
}

Routine BindAnyConversion(const CallSite& site) {
  const Format* const format = FormatOfConversion(site);
  if (format == nullptr) return BindConversion(site);
  if (format->columnar) return BindRowConversion(site);
  if (site.result->kind == Kind::kMap) return MakeRoutine(MapConversion(*format, site));
  const TupleConversion conversion(*format, site);
  Routine routine = MakeRoutine(conversion);
  routine.fast_path = conversion.fast_path();
  return routine;
}

}  // namespace szl
