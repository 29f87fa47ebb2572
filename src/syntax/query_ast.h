// A query as it is written: stages, which hold the language's expressions.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "syntax/ast.h"

namespace szl::ast {

// In a query, some nodes have further uses:
//   x in y     is a Binary whose operator is the word `in`; `(a, b)` after it is a Composite
//   x ~ y      is a Binary; `x !~ y` and `x not in y` are negations
//   *          is an Identifier, as a column or in `count(*)`
inline constexpr std::string_view kAllColumns = "*";

// `name: value`, or only the value.
struct NamedExpr {
  Name name;
  const Expr* value = nullptr;
};

// `columns by keys where condition`
struct ColumnsStage {
  std::vector<NamedExpr> columns;
  std::vector<NamedExpr> keys;
  const Expr* condition = nullptr;
};
struct WhereStage {
  const Expr* condition;
};
// `each element in array`, or `each key, value in map`
struct EachStage {
  std::vector<Name> names;
  const Expr* collection = nullptr;
};
// `extract pattern in text`, or `extract format in text`
struct ExtractStage {
  const Expr* pattern = nullptr;
  Name format;
  const Expr* text = nullptr;
};
// `join file on key == column`
struct JoinStage {
  const Expr* file = nullptr;
  const Expr* key = nullptr;
  const Expr* column = nullptr;
};
struct SortKey {
  const Expr* value;
  bool is_descending;
};
struct SortStage {
  std::vector<SortKey> keys;
};
// `limit count by keys`
struct LimitStage {
  const Expr* count = nullptr;
  Exprs keys;
};

struct Stage {
  Span span;
  std::variant<ColumnsStage, WhereStage, EachStage, ExtractStage, JoinStage, SortStage, LimitStage>
      node;
};

struct Query {
  std::vector<Stage> stages;  // Empty after an error.
  Program nodes;              // Owns the expressions.
};

}  // namespace szl::ast
