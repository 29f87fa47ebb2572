// The tables that end one pass and start the next.
#pragma once

#include <string>
#include <string_view>

#include "query/bind/context.h"

namespace szl::query {

// Adds an empty table, with a unique name derived from `name`.
Barrier& NewBarrier(Context& context, std::string_view name, bool is_grouped);

// Each adds a column with a unique name derived from `name`, and returns the term by which the next
// pass reads it. AddColumn reuses an identical column.
const Term* AddIndex(Context& context, Barrier& barrier, std::string_view name, const Term* value);
Term* AddColumn(Context& context, Barrier& barrier, TableColumn column, const Type* result);

// Passes a value through the table to the next pass. A field is stored only as the types that later
// stages read it as.
Operand Carry(Context& context, Barrier& barrier, const Operand& value, std::string_view name);

// The map's keys in their original order. Storing a map in a table sorts its entries, so the order
// is carried in a separate column.
const Term* KeysInOrder(Context& context, const OpenField& map);

// Ends the current pass with an emit to the table, and starts a pass over it.
void Cross(Context& context, Barrier& barrier);

// The name of the column that the term reads. Null if it is anything else.
const std::string* ColumnOf(const Barrier& barrier, const Term& term);

}  // namespace szl::query
