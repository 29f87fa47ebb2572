// Hive, Spark and pyarrow leave a column out of the files, and give its value in a folder's name,
// as in `day=7/part-0.parquet`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/schema.h"
#include "intrinsics/intrinsic.h"

namespace szl {

struct Partition {
  std::string name;
  std::optional<std::string> value;  // Nothing for Hive's null.
};

// From the outermost folder to the innermost.
std::vector<Partition> PartitionsOf(std::string_view path);

// Adds a field for each partition in the paths, unless the records have a field of that name.
void AddPartitionFields(std::span<const std::string> paths, Schema& schema);

// partition(name)
Intrinsic PartitionIntrinsic();

}  // namespace szl
