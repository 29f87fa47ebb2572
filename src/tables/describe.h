// From the compiler's types to the public ones, which are all that tables know.
#pragma once

#include <cstdint>
#include <optional>

#include "tables/public_names.h"
#include "types/type.h"

namespace szl {

Kind CompilerKind(SzlType::Kind kind);

// Fails for a type that contains itself, a function or a table, or that is past the limits.
Result<SzlType> DescribeValue(const Type& type);

// Also checks the parameter, which is ignored if the kind has none. With a format() clause the
// element is a string. The kind's own type rules are left to SzlTabWriter::CreateSzlTabWriter.
Result<SzlTableType> DescribeTable(const Type& table, std::optional<int64_t> parameter);

// The same as a job stores it, with the flags of tables/presence.h.
Result<SzlTableType> DescribeStoredTable(const Type& table, std::optional<int64_t> parameter);

}  // namespace szl
