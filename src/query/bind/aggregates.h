// The aggregates of a grouping, each of which becomes a column of its `group` table.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "query/bind/context.h"
#include "syntax/query_ast.h"

namespace szl::query {

// A stage with aggregates, while its columns are bound.
struct Grouping {
  Barrier& barrier;
  const Scope& rows;  // What names stand for within an aggregate's brackets.
  // The percentiles that are asked of each value, so that they can share one state.
  std::map<std::string, std::set<double>> percentiles;
  const ast::NamedExpr* column = nullptr;  // The one being bound.
};

// Whether this is a call such as `sum(x)`, and not a function of one row such as `max(a, b)`.
bool IsAggregateCall(const ast::Expr& expr);
bool IsBareCount(const ast::Expr& expr);

// Call it for each column before any is bound.
void FindPercentiles(const Context& context, const ast::Expr& column, Grouping& grouping);

// `expr` is an aggregate's call, or a bare `count`.
Operand BindAggregate(Context& context, const ast::Expr& expr);

// `total(x)`
Operand BindTotal(Context& context, const ast::Call& call, Span span);

}  // namespace szl::query
