#pragma once

#include "results/options.h"
#include "results/results.h"
#include "results/rows.h"
#include "sawzall/results.h"

namespace szl {

// Between the public class and the tables that it holds.
struct ResultsAccess {
  static sawzall::Results Wrap(Results contents, ResultOptions options);
  static const Results& Contents(const sawzall::Results& results);
  static Result<Rows> Read(const sawzall::Results& results, std::string_view table,
                           const std::vector<std::string>& sort, std::optional<uint64_t> limit,
                           UnsetFields unset);
};

}  // namespace szl
