// Turns the expressions of a query into Sawzall's. Each field becomes a variable, which is
// undefined if the record lacks it. So an absent value spreads through an expression as any
// undefined one does.
#pragma once

#include <deque>
#include <set>
#include <string>

#include "query/program_text.h"
#include "query/sample.h"
#include "query/syntax.h"

namespace szl::query {

struct FieldUse {
  SampledField field;  // Its type is what the program is to declare.
  std::string variable;
  Span place;

  // If every use is `float(x)`, say, that is its type. So a query can overrule the sample.
  std::set<std::string> conversions;
  bool has_plain_use = false;

  // Uses that would mean one thing for text, and another for what the text stands for.
  bool is_ranked = false;  // By an aggregate.
  bool is_compared = false;
  bool is_added_or_indexed = false;
};

class Expressions {
 public:
  Expressions(const InputSample& sample, Diagnostics& diagnostics)
      : sample_(sample), diagnostics_(diagnostics) {}

  ProgramText Value(Tokens tokens);

  // For an expression that has been through Value, and has turned out to be undefined: statements
  // that fail if that may be because some text did not convert, and not because it was absent.
  ProgramText CheckConversions(Tokens tokens);

  // Declares a field that the query does not name.
  void Require(const SampledField& field, Span place) {
    Use(field.name, place).field.type = "string";
  }

  // As Value, but as in SQL `a || b` is true if either is, even if the other is absent.
  ProgramText ThreeValued(Tokens tokens);

  // Never undefined. As in SQL, a comparison with an absent value is neither true nor false.
  ProgramText IsTrue(Tokens tokens) { return Condition(tokens, true); }

  // A name like `preferred` that the program does not have yet, and that hides no predeclared one.
  std::string ClaimName(std::string preferred);

  std::deque<FieldUse>& fields() { return fields_; }

  // Those that are not partitions.
  std::vector<SampledField> RecordFields() const;

  // Whether `line` stands alone for the whole record, where it could be meant as a member.
  bool has_doubtful_line() const { return has_doubtful_line_; }

 private:
  ProgramText Repeat(Tokens tokens);
  void CheckHasNoQuotedField(Tokens tokens);
  ProgramText Condition(Tokens tokens, bool wanted);
  size_t TakeField(Tokens tokens, size_t at, ProgramText& text);
  bool IsField(Tokens tokens, size_t at) const;
  FieldUse& Use(const std::string& name, Span place);

  const InputSample& sample_;
  Diagnostics& diagnostics_;
  std::deque<FieldUse> fields_;
  bool has_doubtful_line_ = false;
  std::set<std::string> names_ = {"record", "Record", "line", "count_record", "in_folder"};
};

// Whether a word is one such as `HOUR` or `and`.
bool IsConstantOrConnective(std::string_view word);

// The token as it was written, unless that was in SQL's way.
ProgramText Verbatim(const Token& token, bool is_first);

}  // namespace szl::query
