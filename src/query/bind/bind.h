// From a query's syntax to its plan.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "formats/schema.h"
#include "intrinsics/call_site.h"
#include "query/plan.h"
#include "syntax/diagnostics.h"
#include "syntax/query_ast.h"

namespace szl::query {

// The most levels of an expression, and the most names in a path such as `a.b.c`.
inline constexpr int kMaxExpressionDepth = 1000;
inline constexpr size_t kMaxPathLength = 100;

// In formats such as JSON any record may add a field, so `*` needs a preliminary run, the survey,
// that outputs only the records' text and collects their field names. See driver/field_survey.h.
enum class FieldSurvey : uint8_t {
  kNever,
  kLater,  // Bind only to find out whether a survey is needed.
  kNow,    // The answer has a column for each of PlanTraits::surveyed_texts.
  kDone,
};

struct BindOptions {
  const Schema* schema = nullptr;  // Of the records.
  LibraryOptions library;
  std::function<Result<Schema>(const std::string& path)> infer_side_file;
  uint64_t now = 0;  // Microseconds since 1970.
  std::string since;
  std::string until;
  bool has_pattern = false;      // The schema is that of --pattern, which each line must match.
  bool may_print_lines = false;  // Unchanged records are wanted as their lines, not as columns.
  bool may_print_json = false;   // The output is JSON, so such records can be printed one per line.
  FieldSurvey survey = FieldSurvey::kNever;
  std::vector<std::vector<SchemaField>> surveyed_fields;  // For kDone: one list per surveyed text.
  // The query goes on from what release 1.1 saved: see query/migration/. There, `/` rounded the
  // quotient of two ints, a division by zero was absent, and `unique` had a larger sketch.
  bool is_migrated = false;
};

// Returns false after an error.
bool BindQuery(const ast::Query& query, const Sources& sources, std::span<const Token> tokens,
               const BindOptions& options, Diagnostics& diagnostics, Plan& plan);

}  // namespace szl::query
