// What a query has guessed of its input. It is saved with the query's tables, since another sample
// might be guessed otherwise, and the tables' types follow from it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "query/sample.h"
#include "results/lineage.h"

namespace szl {

struct SavedGuesses {
  QueryRecord ToRecord(std::string query) const;
  static Result<SavedGuesses> Of(const QueryRecord& record);

  std::string format;  // Empty if there was no text to tell it by.
  std::string json_root;
  std::string pattern;
  std::string log_format;
  bool has_header = true;
  std::vector<SampledField>
      fields;  // Only their names and types, and which are unseen or partitions.
};

}  // namespace szl
