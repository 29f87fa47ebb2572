#include "query/query.h"

#include <algorithm>

#include "query/doubts.h"
#include "query/saved_guesses.h"
#include "query/writer.h"
#include "syntax/lexer.h"
#include "types/spelling.h"

namespace szl {
namespace {

using query::ProgramText;

constexpr const char* kProgramName = "<query's program>";

class QueryCompiler {
 public:
  QueryCompiler(const InputSample& sample, const FrontEndOptions& options)
      : sample_(sample), options_(options) {}

  CheckedQuery Compile(const std::string& text) {
    LoadIntrinsics();
    const Span whole = failed_->sources.Add("<query>", text);
    std::vector<Token> tokens = Lex(whole, failed_->sources, diagnostics_);
    const query::Query parsed = query::Parse(tokens, diagnostics_);
    if (has_failed()) return Fail();
    query::Plan plan(parsed, sample_, diagnostics_);
    if (has_failed()) return Fail();

    ChooseFieldTypes(plan);
    if (const auto draft = CheckDraft(DraftRecordPart(plan), whole))
      plan.SetRecordTypes(TypesOf(*draft));
    if (has_failed()) return Fail();
    if (const auto draft = CheckDraft(DraftOutputs(plan), whole))
      plan.SetOutputTypes(TypesOf(*draft));
    if (has_failed()) return Fail();
    const ProgramText program = WriteProgram(plan, options_.library.time_zone);
    const std::unique_ptr<CheckedProgram> draft = CheckDraft(program, whole);
    if (has_failed()) return Fail();

    CheckedQuery checked = {.text = WithConversions(program.text(), *draft),
                            .uses_fields = !plan.expressions().fields().empty(),
                            .record = GuessesOf(plan).ToRecord(text)};
    NoteDoubts(plan, checked.notices);
    for (const Span division : draft->int_divisions) {
      if (const std::optional<Span> origin = program.OriginOf(division))
        NoteIntDivision(text, parsed, *origin, checked.notices);
    }
    checked.program = CheckProgram({{kProgramName, checked.text}}, options_);
    // A warning would be about what the user has not written.
    if (checked.program->ok) checked.program->diagnostics.clear();
    return checked;
  }

 private:
  bool has_failed() const { return diagnostics_.error_count() != 0; }

  CheckedQuery Fail() {
    failed_->diagnostics = diagnostics_.Take();
    return {std::move(failed_)};
  }

  SavedGuesses GuessesOf(query::Plan& plan) const {
    SavedGuesses guesses = {std::string(sample_.is_blank ? "" : sample_.format->name),
                            sample_.json_root, sample_.pattern, sample_.log_format,
                            !sample_.is_positional};
    // A cell is found by how many come before it.
    for (size_t i = 0; sample_.is_positional && i < sample_.record_fields().size(); ++i)
      guesses.fields.push_back({sample_.fields[i].name, sample_.fields[i].type});
    for (const query::FieldUse& use : plan.expressions().fields())
      guesses.fields.push_back(use.field);
    return guesses;
  }

  std::unique_ptr<CheckedProgram> Check(const ProgramText& text) const {
    FrontEndOptions options = {.library = options_.library, .is_query = true};
    return CheckProgram({{kProgramName, text.text()}}, options);
  }

  // Null after an error. Only the first is reported, since a part of the query may be in many
  // places.
  std::unique_ptr<CheckedProgram> CheckDraft(const ProgramText& text, Span whole) {
    std::unique_ptr<CheckedProgram> draft = Check(text);
    if (draft->ok) return draft;
    const Diagnostic& first = draft->diagnostics.front();
    diagnostics_.Error(text.OriginOf(first.span).value_or(whole), "{}", first.message);
    return nullptr;
  }

  // A field that the sample has no value of gets the type that best suits the query.
  void ChooseFieldTypes(query::Plan& plan) const {
    std::vector<query::FieldUse*> unknown;
    for (query::FieldUse& use : plan.expressions().fields()) {
      std::string& type = use.field.type;
      if (!use.has_plain_use && use.conversions.size() == 1) {
        const std::string& wanted = *use.conversions.begin();
        if (type.empty() || type == "string" || wanted == "string" ||
            (type == "int" && wanted == "float"))
          type = wanted;
      }
      if (!type.empty()) continue;
      const bool is_number =
          std::ranges::any_of(plan.aggregates(), [&](const query::Aggregate& aggregate) {
            const bool counts = aggregate.function == query::Aggregate::Function::kCountIf ||
                                aggregate.function == query::Aggregate::Function::kUnique;
            return !counts && aggregate.argument != nullptr &&
                   aggregate.argument->name == use.variable;
          });
      type = is_number ? "float" : "string";
      use.field.is_unseen = true;
      unknown.push_back(&use);
    }
    const auto errors = [&] {
      const std::unique_ptr<CheckedProgram> draft = Check(DraftRecordPart(plan));
      return draft->ok ? 0 : draft->diagnostics.size();
    };
    size_t fewest = unknown.empty() ? 0 : errors();
    for (query::FieldUse* use : unknown) {
      for (const char* type : {"float", "int", "bool", "time", "array of string"}) {
        if (fewest == 0) return;
        const std::string former = std::exchange(use->field.type, type);
        const size_t count = errors();
        if (count >= fewest) use->field.type = former;
        fewest = std::min(fewest, count);
      }
    }
  }

  static std::map<std::string, std::string> TypesOf(const CheckedProgram& draft) {
    std::map<std::string, std::string> types;
    for (const tree::Variable& variable : draft.tree.variables)
      types[variable.name] = Spell(*variable.type);
    return types;
  }

  // Writes out the conversions that the drafts were allowed to leave implicit.
  static std::string WithConversions(std::string text, const CheckedProgram& draft) {
    std::multimap<uint32_t, std::string_view, std::greater<>> insertions;
    for (const auto& [span, kind] : draft.widened) {
      const bool is_literal = kind == Kind::kFloat &&
                              text.find_first_not_of("0123456789", span.begin) == span.end &&
                              (text[span.begin] != '0' || span.end == span.begin + 1);
      if (!is_literal) insertions.emplace(span.begin, kind == Kind::kFloat ? "float(" : "uint(");
      insertions.emplace(span.end, is_literal ? ".0" : ")");
    }
    for (const Span call : draft.conversions_without_base) insertions.emplace(call.end - 1, ", 10");
    for (const auto& [place, insertion] : insertions) text.insert(place, insertion);
    return text;
  }

  const InputSample& sample_;
  const FrontEndOptions& options_;
  std::unique_ptr<CheckedProgram> failed_ = std::make_unique<CheckedProgram>();
  Diagnostics diagnostics_{failed_->sources};
};

}  // namespace

CheckedQuery CheckQuery(const std::string& query, const InputSample& sample,
                        const FrontEndOptions& options) {
  return QueryCompiler(sample, options).Compile(query);
}

}  // namespace szl
