#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sawzall/emitter.h"
#include "sawzall/encoding.h"

namespace szl {

// Turns an Emitter's calls into an encoded key, element and weight. It takes calls in any order
// without harm, and leaves it to whoever decodes the parts to notice that they are wrong.
class EmitAssembler {
 public:
  using Group = sawzall::Emitter::Group;

  void Begin(Group group);
  void End(Group group);
  // For one basic value.
  sawzall::SzlEncoder Put();

  std::string key;
  std::string element;
  std::string weight;

 private:
  struct OpenGroup {
    Group group;
    std::vector<std::string> items;  // Encoded. For a map, keys and values in turn.
  };

  std::string& NewItem();

  std::vector<OpenGroup> open_;
  std::string stray_;  // Takes values that are in no group.
};

}  // namespace szl
