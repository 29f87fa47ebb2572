// Most fields are simple, and are each made of one piece of text. A nested one is filled in one of
// three ways: an array from a piece that its format calls a list; anything from a piece that holds
// JSON; and an optional tuple `a` from pieces with flat names such as "a.b".
#include "formats/tuple_conversion.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <ranges>

#include "codec/csv_cells.h"
#include "codec/json/decoder.h"
#include "codec/json/text.h"
#include "formats/field_names.h"
#include "formats/piece_reader.h"
#include "formats/row_batch.h"
#include "intrinsics/time.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"
#include "runtime/strings.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

// Compares only letters and digits, ignoring case. It must be cheap, since dirty data may fail on
// every record.
bool ResemblesFieldName(std::string_view text, const Type& tuple) {
  const auto letters = [](std::string_view name) {
    const auto counts = [](char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); };
    return name | std::views::filter(counts) | std::views::transform(absl::ascii_tolower);
  };
  return std::ranges::any_of(tuple.fields, [&](const Field& field) {
    return !field.name.empty() && std::ranges::equal(letters(field.name), letters(text));
  });
}

// How one field is filled.
struct FieldStep {
  size_t piece = 0;
  Kind kind;  // Of the T, if the type is `optional T`.
  bool is_read;
  bool is_simple = true;  // Whether its piece is one value.
  bool was_present = false;
  bool was_absent = false;

  const Type* type;
  size_t wanted;                    // Its place among TuplePlan::wanted.
  std::string name;                 // For messages.
  std::optional<JsonDecoder> json;  // For a nested type.
  std::vector<FieldStep> members;   // For an optional tuple.
};

// What the threads' copies of a conversion share.
struct TuplePlan {
  // Lists the fields of `tuple` in `wanted`, and then the members of those that are tuples.
  std::vector<FieldStep> AddSteps(const CallSite& site, const Type& tuple,
                                  const std::string& prefix) {
    // Types may contain themselves, or share their parts.
    constexpr size_t kMostFlatNames = 4096;
    constexpr size_t kLongestPrefix = 256;
    std::vector<FieldStep> steps;
    for (size_t i = 0; i < tuple.fields.size(); ++i) {
      const Field& field = tuple.fields[i];
      wanted.fields.push_back(
          {.name = field.name, .type = field.type, .source = prefix + SourceName(field)});
      steps.push_back({.kind = field.type->plain().kind,
                       .is_read = site.reads_field(tuple, i),
                       .type = field.type,
                       .wanted = wanted.fields.size() - 1,
                       .name = NameOfField(wanted, wanted.fields.size() - 1)});
      if (field.type->plain().is_simple()) continue;
      const JsonPlan& plan = json.Of(*field.type, JsonDialect::kPlain, site.reads_field);
      steps.back().json.emplace(json, plan, DefaultZone(site.options));
    }
    for (FieldStep& step : steps) {
      const std::string path = wanted.fields[step.wanted].source + '.';
      if (HasFlatMembers(*step.type) && wanted.fields.size() < kMostFlatNames &&
          path.size() < kLongestPrefix)
        step.members = AddSteps(site, step.type->plain(), path);
    }
    return steps;
  }

  static bool HasFlatMembers(const Type& type) {
    const auto may_be_missing = [](const Field& field) {
      return !field.name.empty() && field.type->is_optional();
    };
    return type.is_optional() && type.plain().kind == Kind::kTuple &&
           std::ranges::all_of(type.plain().fields, may_be_missing);
  }

  Type wanted = {.kind = Kind::kTuple};
  JsonPlans json;
  ProtoDefaults defaults;
};

class TupleConversion {
 public:
  TupleConversion(const Format& format, const CallSite& site)
      : type_(&site.result->plain()),
        is_optional_(site.result->is_optional()),
        steps_(plan_->AddSteps(site, *type_, "")),
        reader_(format, site, &plan_->wanted),
        format_name_(format.name) {
    if (type_->is_proto) defaults_ = plan_->defaults.Of(*type_);
    if (RowBatch::Suits(reader_.parser()) && site.arguments[0].provenance != Provenance::kOther)
      batch_.emplace();
  }

  FastPath fast_path() const { return batch_ ? batch_->Path(this) : FastPath(); }

  bool operator()(Context& context, const Value* args, Value& result) {
    if (batch_ && batch_->Convert(context, reader_, args[0], result)) return true;
    if (!reader_.Parse(context, args[0])) {
      result = Value::Absent();
      return is_optional_ && reader_.WasForeign();
    }
    if (names_version_ != reader_.parser().names_version()) [[unlikely]] {
      FindPieces(context);
    }
    if (!Fill(context, steps_, result)) return false;
    if (batch_ && context.source != nullptr && args[0].word == context.input.word &&
        args[0].size() == context.input.size() && !batch_->IsPreparedFor(*context.source))
      batch_->Prepare(context, reader_, SimpleFields());
    return true;
  }

 private:
  using Outcome = PieceReader::Outcome;
  using Fields = RecordParser::Fields;
  static constexpr size_t kNoPiece = ColumnMatch::kNone;

  [[gnu::always_inline]] bool Fill(Context& context, std::span<FieldStep> steps, Value& result) {
    const Value tuple = NewPresentTuple(context.heap, steps.size());
    std::uninitialized_fill_n(tuple.fields(), steps.size(), Value{});
    for (size_t i = 0; i < steps.size(); ++i) {
      FieldStep& step = steps[i];
      Value& value = tuple.fields()[i];
      const Outcome outcome =
          step.is_simple ? reader_.Read(context, step.piece, step.kind, step.is_read, value)
                         : ReadOther(context, step, value);
      if (outcome == Outcome::kPresent && step.was_present) [[likely]] {
        continue;
      }
      if (!HandleOutcome(context, steps, i, outcome, tuple)) {
        context.heap.Release(tuple);
        return false;
      }
    }
    result = tuple;
    return true;
  }

  // Empty unless each field is made of one piece, or is always absent.
  std::vector<RowBatch::Field> SimpleFields() const {
    std::vector<RowBatch::Field> fields;
    for (const FieldStep& step : steps_) {
      const bool has_piece = step.piece != kNoPiece;
      if (has_piece ? !step.is_simple || reader_.parser().IsList(step.piece)
                    : !step.members.empty())
        return {};
      fields.push_back({.column = has_piece ? std::optional(step.piece) : std::nullopt,
                        .kind = step.kind,
                        .is_read = step.is_read,
                        .if_absent = IfAbsent(step, fields.size())});
    }
    return fields;
  }

  // Nothing if the field must be present.
  std::optional<Value> IfAbsent(const FieldStep& step, size_t field) const {
    if (step.type->is_optional()) return Value::Absent();
    return type_->is_proto ? std::optional(defaults_[field]) : std::nullopt;
  }

  void FindPieces(Context& context) {
    const RecordParser& parser = reader_.parser();
    ColumnMatch match;
    if (parser.fields() == Fields::kUnnamed) {
      match.columns = PlacesOfFields(plan_->wanted, parser.names());
    } else {
      match = MatchColumns(plan_->wanted, parser.names());
    }
    if (match.is_ambiguous || (!match.status.ok() && parser.fields() == Fields::kFromHeader))
      throw FatalError{match.status.message()};
    AssignPieces(context, steps_, match.columns);
    names_version_ = parser.names_version();
  }

  void AssignPieces(Context& context, std::span<FieldStep> steps, std::span<const size_t> pieces) {
    const RecordParser& parser = reader_.parser();
    for (FieldStep& step : steps) {
      step.piece = pieces[step.wanted];
      const bool has_piece = step.piece != kNoPiece;
      step.is_simple =
          has_piece && !step.json && !(step.kind == Kind::kVerbatim && parser.IsList(step.piece));
      // A header shows that its columns exist, even if they are empty.
      if (has_piece &&
          (parser.fields() == Fields::kFromHeader || parser.fields() == Fields::kFromDirective))
        NotePresent(context, step);
      AssignPieces(context, step.members, pieces);
    }
  }

  // For a field that has no piece, or is nested. If it is not valid, the cause has been set.
  [[gnu::noinline]] Outcome ReadOther(Context& context, FieldStep& step, Value& value) {
    const std::string_view text =
        step.piece == kNoPiece ? std::string_view() : reader_.parser().pieces()[step.piece];
    if (text.data() == nullptr) return ReadMembers(context, step, value);
    if (reader_.parser().IsList(step.piece)) {
      items_.clear();
      reader_.parser().SplitList(step.piece, items_);
      if (step.kind == Kind::kArray && step.type->plain().element.type->plain().is_simple())
        return ReadItems(context, step, value);
      return ReadJson(context, step, ItemsAsJson(), value);
    }
    if (BeginsJsonObject(text)) DismissMembers(context, step);
    return ReadJson(context, step, text, value);
  }

  Outcome ReadMembers(Context& context, FieldStep& step, Value& value) {
    if (step.members.empty()) return Outcome::kAbsent;
    if (!Fill(context, step.members, value)) return Outcome::kInvalid;
    if (!std::all_of(value.fields(), value.fields() + step.members.size(),
                     std::mem_fn(&Value::is_absent)))
      return Outcome::kPresent;
    context.heap.Release(std::exchange(value, {}));
    return Outcome::kAbsent;
  }

  Outcome ReadItems(Context& context, const FieldStep& step, Value& array) {
    const Type& element = *step.type->plain().element.type;
    for (const std::string_view text : items_) {
      Value item;
      const Outcome outcome = reader_.ReadText(context, text, element.plain().kind, true, item);
      if (outcome == Outcome::kInvalid) {
        context.Undefined(ComplaintAbout(element.plain().kind, text), text, step.name);
        return outcome;
      }
      if (outcome == Outcome::kAbsent && !element.is_optional()) {
        context.Undefined("{note} lacks an element; declare its elements optional", "", step.name);
        return Outcome::kInvalid;
      }
      if (outcome == Outcome::kAbsent) item = Value::Absent();
      element.is_scalar() ? PushScalar(context.heap, array, item.word)
                          : PushValue(context.heap, array, item);
    }
    return Outcome::kPresent;
  }

  std::string ItemsAsJson() const {
    std::string json = "[";
    for (const std::string_view item : items_) {
      if (json.size() > 1) json += ',';
      item.data() == nullptr ? void(json += "null") : AppendJsonString(item, json);
    }
    return json + ']';
  }

  static Outcome ReadJson(Context& context, FieldStep& step, std::string_view json, Value& value) {
    const Value text = CopyBytes(context.heap, json);
    if (!step.json) {
      value = Value::Verbatim(text.text(), text.owner);
      return Outcome::kPresent;
    }
    const bool is_decoded = step.json->Decode(context, text, value);
    context.heap.Release(text);
    return !is_decoded         ? Outcome::kInvalid
           : value.is_absent() ? Outcome::kAbsent
                               : Outcome::kPresent;
  }

  static void NotePresent(Context& context, FieldStep& step) {
    if (!std::exchange(step.was_present, true)) context.notices.DismissMissingField(step.name);
  }

  // The JSON decoder reports missing members itself, so suppress the warnings for their flat names,
  // such as "a.b".
  static void DismissMembers(Context& context, FieldStep& step) {
    for (FieldStep& member : step.members) {
      NotePresent(context, member);
      DismissMembers(context, member);
    }
  }

  // Deals with a field that is not valid, or absent, or present for the first time.
  bool HandleOutcome(Context& context, std::span<FieldStep> steps, size_t field, Outcome outcome,
                     const Value& tuple) {
    FieldStep& step = steps[field];
    if (outcome == Outcome::kInvalid) return step.is_simple && Reject(context, step);
    if (outcome == Outcome::kPresent) {
      NotePresent(context, step);
      return true;
    }
    if (!std::exchange(step.was_absent, true) && MayBeMisspelt(step))
      context.notices.RaiseMissingField(step.name);
    const std::optional<Value> absent = IfAbsent(step, field);
    if (!absent) {
      return context.Undefined(
          "the row has nothing for {note}; if it may be absent, declare it `optional`", "",
          step.name);
    }
    PresenceBit(steps.size(), field).Clear(tuple);
    tuple.fields()[field] = *absent;
    return true;
  }

  // Whether to warn that the field was never present. A field that the format defines cannot be
  // misspelt, but still gets the warning if it is not optional, since its default could be mistaken
  // for data.
  bool MayBeMisspelt(const FieldStep& step) const {
    const Fields fields = reader_.parser().fields();
    if (!step.is_read || !step.members.empty() || fields == Fields::kUnnamed) return false;
    return fields != Fields::kFixed || !step.type->is_optional() || step.piece == kNoPiece ||
           reader_.parser().MayBeLacking(step.piece);
  }

  bool Reject(Context& context, const FieldStep& step) const {
    const std::string_view text = TrimCsvSpace(reader_.parser().pieces()[step.piece]);
    const char* complaint =
        step.kind == Kind::kTime ? reader_.parser().ComplaintAboutTime(step.piece) : nullptr;
    if (complaint != nullptr) return context.Undefined(complaint, text, step.name);
    const Fields fields = reader_.parser().fields();
    const bool has_header = fields == Fields::kFromHeader;
    if (context.source == nullptr || (!has_header && fields != Fields::kUnnamed) ||
        !ResemblesFieldName(text, *type_)) {
      return context.Undefined(ComplaintAbout(step.kind, text), text, step.name);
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

  std::shared_ptr<TuplePlan> plan_ = std::make_shared<TuplePlan>();
  const Type* type_;
  bool is_optional_;
  std::vector<FieldStep> steps_;  // For each field.
  PieceReader reader_;
  std::string_view format_name_;
  std::span<const Value> defaults_;  // Of a proto tuple.
  std::vector<std::string_view> items_;
  std::optional<uint64_t> names_version_;
  std::optional<RowBatch> batch_;
};

}  // namespace

Routine BindTupleConversion(const Format& format, const CallSite& site) {
  const TupleConversion conversion(format, site);
  Routine routine = MakeRoutine(conversion);
  routine.fast_path = conversion.fast_path();
  return routine;
}

}  // namespace szl
