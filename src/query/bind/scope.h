// The columns of the rows that a stage gives.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/bind/operand.h"

namespace szl::query {

struct Barrier;
struct Context;

struct NamedOperand {
  std::string name;
  Operand value;
  bool is_key = false;
  std::string written;  // Its expression in the query, by which a later stage may also name it.
};

// A name is looked up in `columns`, `record`, `implicit` and `outer`, in that order.
struct Scope {
  std::vector<NamedOperand> columns;
  const OpenField* record = nullptr;  // Its members are columns, except for `hidden`.
  const Term* text = nullptr;         // What that record is converted from.
  std::string hidden;
  std::vector<NamedOperand> implicit;  // Such as `line`. They are no part of `*`.
  const Scope* outer = nullptr;
  size_t leading_columns = 0;  // In `*`, this many of `columns` precede those of `outer`.

  // If set, `outer` belongs to the previous pass, and its columns come through this table.
  Barrier* carrier = nullptr;
  bool is_unchanged = false;  // Its rows are still the records.
};

// The implicit column that is the whole record, even if a field is called `line`.
inline constexpr std::string_view kWholeLine = "<line>";

// Starts the names of the columns that hold the texts for a FieldSurvey.
inline constexpr std::string_view kSurveyedText = "<text>";

// Whether some row is known to have a column of this name.
bool IsKnown(const Scope& scope, std::string_view name);

// Like IsKnown, but true only if the answer does not depend on the sample.
bool IsSureToHave(const Scope& scope, std::string_view name);

// Whether the rows have all the fields of the records, and no others.
bool AreWholeRecords(const Scope& scope);

// Nothing if no row can have it.
std::optional<Operand> FindColumn(Context& context, const Scope& scope, std::string_view name,
                                  Span span = {});

// The column that the query computes by this text, such as `sum(size)`.
bool HasWritten(const Scope& scope, std::string_view written);
std::optional<Operand> FindWritten(Context& context, const Scope& scope, std::string_view written);

// What `*` stands for.
std::vector<NamedOperand> AllColumns(Context& context, const Scope& scope);

// Advice for an unknown name: the nearest match, or a list of the available names.
std::string AdviseOnName(const Scope& scope, std::string_view name);

// The scope of the first stage.
const Scope& ScopeOfRecords(Context& context);

}  // namespace szl::query
