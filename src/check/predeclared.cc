#include "check/predeclared.h"

#include <array>
#include <bit>
#include <limits>
#include <numbers>

#include "check/constructs.h"
#include "syntax/lexer.h"
#include "syntax/parse.h"
#include "types/spelling.h"

namespace szl {
namespace {

using Form = Predeclared::Form;
using tree::RecordPart;

constexpr Predeclared Basic(std::string_view name, Kind kind, std::string_view doc) {
  return {Form::kBasicType, name, doc, kind};
}
constexpr Predeclared Float(std::string_view name, double value, std::string_view doc) {
  return {Form::kConstant, name, doc, Kind::kFloat, std::bit_cast<uint64_t>(value)};
}
constexpr Predeclared Seconds(std::string_view name, uint64_t seconds, std::string_view doc) {
  return {Form::kConstant, name, doc, Kind::kTime, seconds * 1'000'000};
}
constexpr Predeclared Source(std::string_view name, std::string_view source, std::string_view doc) {
  return {.form = Form::kSource, .name = name, .doc = doc, .source = source};
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

constexpr auto kPredeclared = std::to_array<Predeclared>({
    Basic("bool", Kind::kBool, "Either true or false."),
    Basic("int", Kind::kInt, "A signed integer of 64 bits."),
    Basic("uint", Kind::kUint, "An unsigned integer of 64 bits."),
    Basic("float", Kind::kFloat, "An IEEE floating-point number of 64 bits."),
    Basic("time", Kind::kTime, "Microseconds: a duration, or an instant counted from 1970 UTC."),
    Basic("fingerprint", Kind::kFingerprint, "A hash of 64 bits, as made by fingerprintof()."),
    Basic("string", Kind::kString, "Unicode text, indexed by character."),
    Basic("bytes", Kind::kBytes, "A sequence of bytes."),
    Basic("number", Kind::kNumber, "A number that is exact while it is whole, or else a float."),
    Basic("verbatim", Kind::kVerbatim, "A field's text as it was written, of no type yet."),
    Basic("duration", Kind::kDuration, "A signed length of time, in nanoseconds, such as 250ms."),

    {Form::kConstant, "true", "The bool that holds.", Kind::kBool, 1},
    {Form::kConstant, "false", "The bool that does not hold.", Kind::kBool, 0},
    {Form::kAbsent, "absent", "What a value of any optional type is when there is none."},
    Float("PI", std::numbers::pi, "A circle's circumference over its diameter."),
    Float("inf", kInfinity, "Positive infinity."),
    Float("Inf", kInfinity, "The same as inf."),
    Float("nan", kNotANumber, "Not a number. It equals nothing, so test for it with isnan()."),
    Float("NaN", kNotANumber, "The same as nan."),
    Seconds("SECOND", 1, "A duration of one second."),
    Seconds("SEC", 1, "The same as SECOND."),
    Seconds("MINUTE", 60, "A duration of one minute."),
    Seconds("MIN", 60, "The same as MINUTE."),
    Seconds("HOUR", 3600, "A duration of one hour."),
    Seconds("HR", 3600, "The same as HOUR."),

    {Form::kRecordPart, "input", "The current record.", Kind::kBytes, RecordPart::kInput},
    {Form::kRecordPart, "input_key", "The current record's key.", Kind::kBytes,
     RecordPart::kInputKey},
    {Form::kRecordPart, "input_file", "The name of the file that the current record is from.",
     Kind::kString, RecordPart::kInputFile},

    Source("output", R"(output: table collection of bytes file("/dev/stdout"))",
           "Writes bytes to standard output, as they are."),
    Source("stdout",
           R"(stdout: table collection of s: string file("/dev/stdout") format("%s\n", s))",
           "Writes each string as a line of standard output."),
    Source("stderr",
           R"(stderr: table collection of s: string file("/dev/stderr") format("%s\n", s))",
           "Writes each string as a line of standard error."),
    Source("_undef_cnt", "_undef_cnt: table sum of int",
           "Counts the records in which a statement met an undefined value."),
    Source("_undef_details", "_undef_details: table sum[msg: string] of int",
           "Counts the statements that met an undefined value, by place and cause."),

    Source("SQL_DB", "type SQL_DB = int", "A connection made by dbconnect()."),
    Source("resourcestats",
           "type resourcestats = {initializedavailablemem: int, initializedallocatedmem: int, "
           "initializedusertime: time, initializedsystemtime: time, availablemem: int, "
           "allocatedmem: int, usertime: time, systemtime: time}",
           "The result of getresourcestats()."),
});

}  // namespace

std::span<const Predeclared> AllPredeclared() { return kPredeclared; }

std::string DeclarationOf(const Predeclared& entry) {
  const std::string_view type = BasicTypeName(entry.kind);
  switch (entry.form) {
    case Form::kBasicType:
      return fmt::format("type {0} = {0}", type);
    case Form::kConstant:
      return fmt::format("static {}: {} = {}", entry.name, type,
                         SpellConstant(entry.kind, {entry.bits}));
    case Form::kAbsent:
      return fmt::format("static {}: optional T", entry.name);
    case Form::kRecordPart:
      return fmt::format("{}: {}", entry.name, type);
    default:
      return std::string(entry.source);
  }
}

namespace check {
namespace {

// One that the program assigns to is a variable.
void DeclareRecordPart(CheckContext& context, const Predeclared& entry) {
  const Span span = context.output.sources.Add(std::string(kPredeclaredFile), DeclarationOf(entry));
  const Type* type = BasicType(entry.kind);
  const tree::Expr* part =
      context.build.Expr(span, type, RecordPart{static_cast<RecordPart::Which>(entry.bits)});
  Symbol& symbol = DeclareVariable(context, {entry.name, span}, type);
  if (context.syntax->assigned_names.contains(entry.name)) {
    context.Append(span, tree::Declare{symbol.variable, part});
  } else {
    symbol.value = part;
  }
}

void CompileDeclarations(CheckContext& context, std::string text) {
  Sources& sources = context.output.sources;
  const Span file = sources.Add(std::string(kPredeclaredFile), std::move(text));
  const std::vector<Token> tokens = Lex(file, sources, context.diagnostics);
  const ast::Program program = Parse(tokens, context.diagnostics);
  CheckStatements(context, program.body);
}

}  // namespace

void Predeclare(CheckContext& context, Scope& program_scope) {
  std::string source;
  for (const Predeclared& entry : kPredeclared) {
    const Type* type = BasicType(entry.kind);
    Symbol symbol = {.role = Symbol::Role::kType, .name = std::string(entry.name), .type = type};
    if (entry.form == Form::kConstant) {
      symbol.role = Symbol::Role::kConstant;
      symbol.value = context.build.Literal({}, type, {entry.bits});
    } else if (entry.form == Form::kAbsent) {
      symbol.role = Symbol::Role::kConstant;
      symbol.type = UntypedAbsent();
      symbol.value = context.build.Expr({}, symbol.type, tree::Absent{});
    }
    if (entry.form == Form::kSource) {
      (source += entry.source) += ";\n";
    } else if (entry.form != Form::kRecordPart) {
      Declare(context, std::move(symbol));
    }
  }
  CompileDeclarations(context, std::move(source));
  context.output.named_tuples.clear();

  // A program cannot declare its own `input` or `input_key` at the top, but has always been free
  // to declare `input_file`.
  for (const Predeclared& entry : kPredeclared) {
    if (entry.form != Form::kRecordPart) continue;
    const Detour detour(context);
    if (entry.bits != RecordPart::kInputFile) context.scopes.push_back(&program_scope);
    DeclareRecordPart(context, entry);
  }
}

}  // namespace check
}  // namespace szl
