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

// Adds a field for each partition in the paths. If the records have a field of that name, the
// folder gives its value to those that lack it. For columnar files that is done only for
// `lacking_columns`, the partitions that some file has no column for, since it slows filters.
void AddPartitionFields(std::span<const std::string> paths, Schema& schema,
                        const std::set<std::string>& lacking_columns = {});

// partition(name)
Intrinsic PartitionIntrinsic();

}  // namespace szl
