// The table kinds that a program may name: those built in, and those registered since.
//
// Compiling checks only that the kind exists, that a parameter and a weight are there exactly if it
// has them, and CheckTableParameter. Whether the kind can take the element, index and weight types
// is settled by SzlTabWriter::CreateSzlTabWriter when a job starts. A job that aggregates nothing
// does not ask, and echoes emits whatever their types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tables/public_names.h"

namespace szl {

std::optional<SzlTabKind> FindTableKind(std::string_view name);

std::vector<std::string_view> TableKindNames();

// A parameter is from 0 to 2^31 - 1. One that is not constant is checked once it is known.
Status CheckTableParameter(int64_t parameter);

}  // namespace szl
