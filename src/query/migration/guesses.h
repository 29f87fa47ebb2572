// What release 1.1 inferred about a query's input from a sample, and saved with its tables. The
// saved keys and states depend on it, so a resumed query must read its input the same way.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/schema.h"
#include "results/lineage.h"

namespace szl::migration {

class Guesses {
 public:
  static Result<Guesses> Of(const QueryRecord& record);

  // The flags that reproduce how the input was read. With --pattern there are none.
  std::vector<std::string> InputFlags() const;

  // Gives each field the type that it had, as if the format declared it.
  void Declare(Schema& schema) const;

 private:
  struct Field {
    std::string path;  // Names joined by dots.
    std::string type;
  };

  std::string format_;  // Empty if the input was empty.
  std::string json_root_;
  bool has_pattern_ = false;
  bool has_header_ = true;
  std::vector<Field> fields_;
};

}  // namespace szl::migration
