// What release 1.1 guessed of a query's input from a sample, and saved with its tables. The keys
// and states in those tables follow from it, so a query that goes on from them must read alike.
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

  // Those that say how the input was read. With --pattern there are none.
  std::vector<std::string> InputFlags() const;

  // Gives each field the type that it had, as if the format declared it.
  void Declare(Schema& schema) const;

 private:
  struct Field {
    std::string path;  // Names joined by dots.
    std::string type;
  };

  std::string format_;  // Empty if there was no text to tell it by.
  std::string json_root_;
  bool has_pattern_ = false;
  bool has_header_ = true;
  std::vector<Field> fields_;
};

}  // namespace szl::migration
