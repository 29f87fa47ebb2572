// Finds out from a program's tree what a reader of columns may spare it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "check/tree.h"
#include "formats/columnar/row_plan.h"
#include "lower/facts.h"

namespace szl {

// The tables to which a record may emit. Nothing if what a record does may depend on more than its
// contents and its file, such as on its number or on chance.
std::optional<std::vector<size_t>> TablesOfPureRecords(const tree::Program& program,
                                                       const lower::Facts& facts);

// Null if the static may be undefined.
using StaticValues = std::function<const Value*(const tree::Variable&)>;

// Sets the plan's tuple and condition, if the program converts the row and then does nothing unless
// some of its fields compare with constants in certain ways.
void FindRowCondition(const tree::Program& program, const StaticValues& statics, RowPlan& plan);

}  // namespace szl
