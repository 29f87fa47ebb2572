// What a query computes, as passes over rows. The first pass reads the records. A stage that needs
// all its rows before it can give one, such as a grouping or a sort, ends a pass by emitting to a
// table, and the next pass walks that table in a `finally` block.
//
//   n: count by path where status == 404 | where n > 9 | sort -n
//
//   pass 1   records -> filter status == 404 -> groups[path] {n: count}
//   pass 2   groups  -> filter n > 9         -> answer[path] {n}, sorted by -n
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/time_range.h"
#include "query/term.h"

namespace szl {
struct Format;
}  // namespace szl

namespace szl::query {

// The name of the table that holds a query's rows.
inline constexpr std::string_view kAnswerTable = "answer";

struct TableColumn {
  std::string name;
  const Term* value = nullptr;  // What is emitted to it.
  std::string aggregate;        // In a `group` table, such as "sum" or "percentile(99)".
  std::string heading;          // What outputs call it, if that cannot be a name.
};

struct SortColumn {
  std::string name;
  bool is_descending = false;
};

struct Table {
  bool is_grouped = false;  // It is a `group` table. Any other keeps its `rows`.
  std::string name;
  std::vector<TableColumn> indices;
  std::vector<TableColumn> columns;

  std::vector<SortColumn> order;
  std::optional<int64_t> limit;
  std::vector<std::string> limit_groups;  // If there are any, the limit is for each such group.

  // The variables of a `for` over the table: one for each index, and then one for the row.
  std::vector<const Variable*> loop_variables;
};

// The rest of a pass runs only if the condition is true.
struct Filter {
  const Term* condition;
};

// The rest of a pass runs for each element of an array or map. A field whose elements are read in
// several ways is decoded once for each way, and those collections are walked side by side.
struct Loop {
  struct Reading {
    const Variable* element;
    const Term* collection;
  };

  const Variable* key = nullptr;  // Or, for an array, the position.
  bool is_over_map = false;
  const Term* keys = nullptr;  // If set, this array gives the order of the map.
  std::vector<Reading> readings;
};

// The variable is computed here, even if no later step uses it.
struct Evaluation {
  const Variable* variable;
};

// A call of assert().
struct Assertion {
  const Term* call;
};

using Step = std::variant<Filter, const Loop*, Evaluation, Assertion>;

struct Pass {
  const Table* source = nullptr;  // Null for the records.
  std::vector<Step> steps;
  const Table* sink = nullptr;
  const Variable* result = nullptr;  // If set, the pass serves only to compute this total.
};

// Calls `visit` for each term that a pass computes.
void ForEachTerm(const Pass& pass, const std::function<void(const Term&)>& visit);

// A field that the sample lacks, and that the query does not allow to be missing.
struct UnseenField {
  std::string path;  // The names that lead to it, joined by dots.
  Span span;
  std::string advice;
  bool is_extracted = false;  // It is looked for in the text of an `extract`.
  bool is_late = false;       // The `extract` follows a grouping or sort, so runs in `finally`.
};

// Text that names its own fields, all of which are columns of the answer.
struct SurveyedText {
  const Format* format;
  bool is_record;  // If not, an `extract` reads it.
};

// What the job around a query must know of it.
struct PlanTraits {
  bool prints_lines = false;       // The answer is the records' own lines.
  bool catches_failures = false;   // The query uses def() or orelse().
  bool reads_fields = false;       // It reads fields, not just the raw line.
  bool lists_open_fields = false;  // It asks for all fields, and the sample may lack some.
  bool names_known_field = false;  // It names a field of the schema.
  bool needs_all_fields = false;   // A field that a closed schema lacks would change the answer.
  bool has_limit = false;
  std::optional<uint64_t> first_rows;  // The job can stop after this many rows.
  std::vector<UnseenField> unseen_fields;
  TimeRange period;  // Of the records that --since and --until keep.
  std::vector<SurveyedText> surveyed_texts;
  std::set<std::string> partitions;  // The fields that it takes from the names of folders alone.
  std::set<std::string> files;       // The side files that the query names.
};

struct Plan {
  // Reserves a name for a variable, type or table: `wanted`, with a suffix if that is reserved or
  // taken.
  std::string ClaimName(std::string_view wanted);

  // Removes the passes of `total()` calls whose results go unused. Their tables would have no
  // reader, and so would be printed.
  void DropUnusedTotals();

  TermPool terms;
  std::vector<std::pair<std::string, const Type*>> named_types;
  std::deque<Table> tables;
  std::deque<Loop> loops;
  std::vector<Pass> passes;

  PlanTraits traits;

 private:
  std::set<std::string, std::less<>> names_ = {std::string(kAnswerTable)};
};

// `wanted` if `is_taken` is false of it, or else the first of `wanted_2`, `wanted_3`... that is
// free.
template <class IsTaken>
std::string FreeName(const std::string& wanted, IsTaken is_taken) {
  std::string name = wanted;
  for (int number = 2; is_taken(name); ++number) name = wanted + '_' + std::to_string(number);
  return name;
}

}  // namespace szl::query
