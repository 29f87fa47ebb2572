// The tables that end one pass and start the next.
#pragma once

#include <string>
#include <string_view>

#include "query/bind/context.h"

namespace szl::query {

// A table with a name like this one, and no columns yet.
Barrier& NewBarrier(Context& context, std::string_view name, bool is_grouped);

// Each adds a column with a name like `name`, and returns how the next pass reads it. A column that
// is there already is not added again.
const Term* AddIndex(Context& context, Barrier& barrier, std::string_view name, const Term* value);
Term* AddColumn(Context& context, Barrier& barrier, TableColumn column, const Type* result);

// Brings a value of the pass before over to the next. A field is stored only in the forms in which
// it is then read.
Operand Carry(Context& context, Barrier& barrier, const Operand& value, std::string_view name);

// A table sorts a map's entries, so their order as it was written is carried beside it.
const Term* KeysInOrder(Context& context, const OpenField& map);

// Ends the current pass with an emit to the table, and starts a pass over it.
void Cross(Context& context, Barrier& barrier);

// The name of the column that the term reads. Null if it is anything else.
const std::string* ColumnOf(const Barrier& barrier, const Term& term);

}  // namespace szl::query
