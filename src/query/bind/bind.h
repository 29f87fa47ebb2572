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

struct BindOptions {
  const Schema* schema = nullptr;  // Of the records.
  LibraryOptions library;
  std::function<Result<Schema>(const std::string& path)> infer_side_file;
  uint64_t now = 0;  // A time.
  std::string since;
  std::string until;
  bool has_pattern = false;      // The schema is that of --pattern, which each line must match.
  bool may_print_lines = false;  // Unchanged records are wanted as their lines, not as columns.
  bool may_print_json = false;   // They are wanted as JSON, which may be printed as lines too.
  bool forces_lines = false;     // The records are wanted as their lines, even after a `*`.
  // If set, these are the fields that `*` lists, in place of the schema's.
  const std::vector<SchemaField>* listed_fields = nullptr;
  // The query goes on from what release 1.1 saved: see query/migration/. There, `/` rounded the
  // quotient of two ints, a division by zero was absent, and `unique` had a larger sketch.
  bool is_migrated = false;
};

// Returns false after an error.
bool BindQuery(const ast::Query& query, const Sources& sources, std::span<const Token> tokens,
               const BindOptions& options, Diagnostics& diagnostics, Plan& plan);

}  // namespace szl::query
