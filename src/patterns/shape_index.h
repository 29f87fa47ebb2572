// Finds the template that a message fits. This is the one definition of fitting: it decides which
// group a message is counted in, and which messages a template finds.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "patterns/shape.h"

namespace szl::patterns {

// A message fits a template that has the same tokens, except that a value of the template may
// stand for one word. At most half of a message's words may be taken for values, or else
// `<*> to <*>` would claim "Failed to connect".
//
// The templates are paths in a trie, which a search follows by both word and value.
class ShapeIndex {
 public:
  void Add(const Shape& shape, uint32_t id);

  // Of the templates that `message` fits, other than `except`, the one that shares the most words
  // with it, and then the least.
  std::optional<uint32_t> Find(const Shape& message, std::optional<uint32_t> except = {}) const;

 private:
  using Node = uint32_t;

  Node Extend(Node node, uint64_t hash);

  absl::flat_hash_map<std::pair<Node, uint64_t>, Node> edges_;  // The root is 0.
  absl::flat_hash_map<Node, std::vector<uint32_t>> ends_;
};

}  // namespace szl::patterns
