#pragma once

#include <functional>
#include <string>

#include "check/front_end.h"
#include "input/options.h"

namespace szl {

// Makes InputOptions::is_ruled_out of a query's `partition_test`. Null if that is empty.
std::function<bool(const std::string&)> CompilePartitionTest(const std::string& text,
                                                             const FrontEndOptions& options,
                                                             const InputOptions& input);

}  // namespace szl
