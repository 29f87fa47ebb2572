// The routines through which a program reaches its Host: tables, the record, undefined values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "runtime/emit_buffer.h"

namespace szl::lower {

// What the word beside a variable that can be undefined holds.
enum VariableState : uint64_t { kDefined, kNeverSet, kFailed };

ir::NamedRoutine OpenTable(size_t table, bool has_parameter);  // ([parameter])
// (table, leaves...). The emit may be buffered if the leaves' kinds are given.
ir::NamedRoutine EmitToTable(const std::vector<LeafKind>& kinds);

// `input`, where a row of columns comes without its text.
ir::NamedRoutine InputOfRow();
ir::NamedRoutine InputKey();
ir::NamedRoutine InputFile();

ir::NamedRoutine Stop(const char* message);
ir::NamedRoutine ReportUndefined(ir::Site statement);

// Set the cause; the code around them takes the undefined edge.
ir::NamedRoutine BlameDivision();
ir::NamedRoutine BlameAbsent(std::string_view name);
ir::NamedRoutine BlameIndex();                                             // (index, sequence)
ir::NamedRoutine BlameVariable(std::string_view variable, uint32_t slot);  // (VariableState)

// Keeps the cause for a later BlameVariable.
ir::NamedRoutine SaveCause(std::string_view variable, uint32_t slot);

}  // namespace szl::lower
