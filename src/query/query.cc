#include "query/query.h"

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include "query/habits.h"
#include "query/writer.h"
#include "syntax/lexer.h"
#include "syntax/parse.h"

namespace szl {
namespace {

constexpr const char* kProgramName = "<query's program>";

// Parses and binds a query's text, and holds its diagnostics.
class QueryText {
 public:
  explicit QueryText(const std::string& text) : whole_(result_->sources.Add(kQueryName, text)) {}

  // Each returns false after an error.
  bool Parse() {
    if (whole_.end > kMaxQuerySize) {
      diagnostics_.Error({}, "a query has at most {} bytes; write a program", kMaxQuerySize);
      return false;
    }
    tokens_ = Lex(whole_, result_->sources, diagnostics_);
    if (diagnostics_.error_count() == 0) syntax_ = ParseQuery(tokens_, diagnostics_);
    return diagnostics_.error_count() == 0;
  }
  bool Bind(const query::BindOptions& options, query::Plan& plan) {
    return query::BindQuery(syntax_, result_->sources, tokens_, options, diagnostics_, plan);
  }

  // A failed program with only the first error. If the text is SQL, awk or jq, the error suggests
  // the equivalent query instead.
  std::unique_ptr<CheckedProgram> Failure() && {
    Diagnostic first = diagnostics_.Take().front();
    const std::string meant = query::TranslateHabits(result_->sources.Text(whole_));
    if (!meant.empty() && QueryText(meant).Parse()) {
      diagnostics_.Error(first.span, "a query is not written as in SQL, awk or jq; write: {}",
                         meant);
      first = diagnostics_.Take().front();
    }
    result_->diagnostics = {std::move(first)};
    return std::move(result_);
  }

 private:
  std::unique_ptr<CheckedProgram> result_ = std::make_unique<CheckedProgram>();
  Diagnostics diagnostics_{result_->sources};
  Span whole_;
  std::vector<Token> tokens_;
  ast::Query syntax_;
};

std::string ForShell(const std::string& word) {
  const bool is_plain = word.find_first_of(" \t\n\"'`$\\&|;<>()[]{}*?!#~") == std::string::npos;
  return is_plain ? word : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

// The query, and the command that runs its program to the same effect.
std::string HeadingOf(const std::string& text, const query::BindOptions& options,
                      const query::PlanTraits& traits) {
  std::vector<std::string> words = {"szl", "run", "PROGRAM"};
  std::ranges::transform(options.schema->flags, std::back_inserter(words), ForShell);
  const std::string& zone = options.library.time_zone;
  if (!zone.empty() && zone != "UTC") words.push_back(ForShell("--timezone=" + zone));
  if (traits.prints_lines) words.emplace_back("--output_format=lines");
  return fmt::format("{}\n{} FILE...", text, fmt::join(words, " "));
}

}  // namespace

CheckedQuery CheckQuery(const std::string& query, const query::BindOptions& bind_options,
                        const FrontEndOptions& options) {
  LoadIntrinsics();
  QueryText source(query);
  query::Plan plan;
  if (!source.Parse() || !source.Bind(bind_options, plan)) return {std::move(source).Failure()};

  const query::ProgramText program =
      WriteProgram(plan, HeadingOf(query, bind_options, plan.traits));
  std::string partition_test = WritePartitionTest(plan);
  const SourceFile file = {kProgramName, program.text(),
                           Generator{kQueryName, query, program.origins()}};
  CheckedQuery checked = {CheckProgram({file}, options), program.text(),
                          WriteFinishingProgram(plan).text(), std::move(plan.traits)};
  checked.partition_test = std::move(partition_test);
  // Keep only the first error: one mistake in a query may recur throughout its program. Drop
  // warnings, which would be about generated code.
  checked.program->diagnostics.resize(checked.program->ok ? 0 : 1);
  return checked;
}

}  // namespace szl
