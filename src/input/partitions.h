// Hive, Spark and pyarrow leave a column out of the files, and give its value in a folder's name,
// as in `day=7/part-0.parquet`.
#pragma once

#include <optional>
#include <set>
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

bool HasPartition(std::string_view path, std::string_view name);

// Adds a field for each partition in the paths. A field of the records that has its name falls back
// on it; in columnar files, only one of `lacking_columns`, which some file leaves to its folder.
void AddPartitionFields(std::span<const std::string> paths, Schema& schema,
                        const std::set<std::string>& lacking_columns = {});

// partition(name)
Intrinsic PartitionIntrinsic();

}  // namespace szl
