// The fields that the columns of Parquet and Arrow files declare.
#pragma once

#include <span>
#include <vector>

#include "arrow/column.h"
#include "formats/schema.h"

namespace szl {

// Adds the columns of one file. One that is there already gets a type that suits both.
void AddColumnFields(const Column& schema, std::vector<SchemaField>& fields);

// Copies the counts and examples that a census of the rows has found.
void CopyExamples(std::span<const SchemaField> counted, std::span<SchemaField> fields);

}  // namespace szl
