// What the command prints about a program. Each text is whole lines. The program must be `ok`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/front_end.h"

namespace szl {

// --print_source: one text, with all that was included, which compiles to the same program.
std::string ReportSource(const CheckedProgram& program);

// --print_tables
std::string ReportTables(const CheckedProgram& program);

// --print_input_proto_name
std::string ReportInputProtoName(const CheckedProgram& program);

// --print_referenced_tuple_field_names: `tuple` is a type's name, "<input>" or "<all>".
std::string ReportReferencedFields(const CheckedProgram& program, std::string_view tuple);

// --explain: the predeclared types, constants, variables and tables. Intrinsics are not among them.
std::vector<std::string_view> PredeclaredNames();
std::optional<std::string> ExplainPredeclared(std::string_view name);

}  // namespace szl
