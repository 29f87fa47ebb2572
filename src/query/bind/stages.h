// The stages of a query. Each takes the rows of `context.scope`, and leaves its own there. Each
// file named here binds one sort of them.
#pragma once

#include "query/bind/context.h"
#include "syntax/query_ast.h"

namespace szl::query {

// columns.cc

void BindStage(Context& context, const ast::ColumnsStage& stage, Span span);

// ranking.cc

void BindStage(Context& context, const ast::SortStage& stage, Span span);
void BindStage(Context& context, const ast::LimitStage& stage, Span span);

// widening.cc: the stages that add fields to a row.

void BindStage(Context& context, const ast::EachStage& stage, Span span);
void BindStage(Context& context, const ast::ExtractStage& stage, Span span);
void BindStage(Context& context, const ast::JoinStage& stage, Span span);

// filters.cc

void BindStage(Context& context, const ast::WhereStage& stage, Span span);
// --since and --until.
void BindPeriod(Context& context, Span span);

// answer.cc

// Ends the plan with the table that holds the rows of the last stage.
void BindAnswer(Context& context);

}  // namespace szl::query
