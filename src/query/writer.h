// Writes a plan as an ordinary program.
#pragma once

#include <string_view>

#include "query/plan.h"
#include "query/program_text.h"

namespace szl::query {

// `heading` is put first, as comments.
ProgramText WriteProgram(const Plan& plan, std::string_view heading);

// The tables and the passes over them, without the pass over the records. It is all that a saved
// result needs to become the answer.
ProgramText WriteFinishingProgram(const Plan& plan);

// A program that tests a file's partition folders. It reaches its final `assert(false)` only if
// some record of the file may qualify. Empty if the query has no condition on partitions.
std::string WritePartitionTest(const Plan& plan);

}  // namespace szl::query
