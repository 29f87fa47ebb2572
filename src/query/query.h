// `szl query`: expands a query to an ordinary program.
//
//   text -> syntax/query_ast.h -> bind/ -> plan.h -> writer.h -> the compiler
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "check/front_end.h"
#include "query/bind/bind.h"

namespace szl {

inline constexpr size_t kMaxQuerySize = 100'000;
inline constexpr const char* kQueryName = "<query>";  // What messages call its text.

struct CheckedQuery {
  std::unique_ptr<CheckedProgram>
      program;           // Its compile-time and run-time errors point into the query.
  std::string text;      // Of the program.
  std::string finisher;  // The program without its pass over the records.
  query::PlanTraits traits;
  std::string partition_test;  // See query::WritePartitionTest.
};

CheckedQuery CheckQuery(const std::string& query, const query::BindOptions& bind_options,
                        const FrontEndOptions& options);

}  // namespace szl
