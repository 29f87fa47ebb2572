// Binding gives each name of a query its meaning and each expression its type, and makes the plan.
// This is the state that the files of this folder share.
#pragma once

#include <fmt/format.h>

#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "query/bind/bind.h"
#include "query/bind/operand.h"
#include "query/bind/scope.h"
#include "query/plan.h"
#include "syntax/diagnostics.h"

namespace szl::query {

// Thrown after the first error is reported, since later errors would be unreliable.
struct BindFailure {};

// A table that ends a pass, as the next pass sees it.
struct Barrier {
  Table* table = nullptr;
  Type* row_type = nullptr;
  const Term* row = nullptr;
  // The term that reads each column, by emitted expression.
  std::map<std::string, Term*> by_content;
  std::map<std::string, std::string> names;  // Each column's name, by the text that reads it.
  bool has_other_readers = false;
};

// A use of a field that the sample lacks.
struct Mention {
  UnseenField field;
  bool is_tested = false;      // Some use is within def() or orelse().
  bool is_impossible = false;  // No record can have it.
};

struct Grouping;

struct Context {
  template <class... Args>
  [[noreturn]] void Fail(Span span, fmt::format_string<const Args&...> pattern,
                         const Args&... args) const {
    diagnostics.Error(span, pattern, args...);
    throw BindFailure();
  }

  std::string_view TextOf(Span span) const { return sources.Text(span); }
  std::span<const Token> TokensOf(Span span) const;

  const BindOptions& options;
  const Sources& sources;
  std::span<const Token> tokens;
  Diagnostics& diagnostics;
  Plan& plan;
  TermPool& terms = plan.terms;

  const Scope* scope = nullptr;       // What names stand for.
  Pass pass;                          // The one being built.
  Barrier* source = nullptr;          // The table that it walks. Null for the records.
  Grouping* grouping = nullptr;       // Set where an aggregate may stand.
  const Term* subscripted = nullptr;  // What `$` is the length of.
  bool is_within_test = false;        // Of def() or orelse().
  bool is_within_aggregate = false;
  bool wants_field = false;  // Within `field["..."]`, a name is never a built-in one.
  int depth = 0;

  const Term* now = nullptr;
  std::map<std::string, const Term*> statics;  // By the text of their values.
  std::map<std::string, Mention> mentions;     // By path.
  // The built-in names in use, such as `line`, that a field of a later record could shadow.
  std::map<std::string, Span> unhidden_names;
  std::set<const Schema*> late_schemas;  // Of the text that is extracted in `finally`.
  std::vector<std::pair<const Loop*, Operand>> loop_elements;  // Of the loops over fields.

  std::deque<Schema> schemas;
  std::deque<SchemaField> roots;
  std::deque<Layout> layouts;
  std::deque<OpenField> fields;
  std::deque<Scope> scopes;
  std::deque<Barrier> barriers;
};

// Gives a variable another value until the end of the block.
template <class T>
class [[nodiscard]] Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), former_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  ~Override() { variable_ = former_; }

 private:
  T& variable_;
  T former_;
};

// Marks a new term as computing this part of the query.
inline Term* At(Span span, Term* term, std::string remedy = "") {
  term->origin = span;
  term->remedy = std::move(remedy);
  return term;
}

}  // namespace szl::query
