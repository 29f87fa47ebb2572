// Hive, Spark and pyarrow leave a column out of the files, and give its value in a folder's name,
// as in `day=7/part-0.parquet`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "query/sample.h"

namespace szl {

std::vector<SampledField> OldPartitionsOf(std::span<const std::string> paths);

// A statement that assigns the field's value to `variable`, unless it is absent.
std::string ReadPartition(const SampledField& field, const std::string& variable);

}  // namespace szl
