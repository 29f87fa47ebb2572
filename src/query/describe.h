#pragma once

#include <string>
#include <vector>

#include "formats/schema.h"

namespace szl {

struct DescribedField {
  std::string name;  // As a query writes it.
  std::string type;
  double present = 0;  // The share of the sampled records that have a value for it.
  std::string example;
};

// The members of objects are listed one by one.
std::vector<DescribedField> DescribeFields(const Schema& schema);

// What `szl describe` prints. All of it is a program: comments on the format and the fields, and
// then a start to build on.
std::string DescribeSchema(const Schema& schema, std::string_view more_comments);

}  // namespace szl
