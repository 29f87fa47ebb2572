#include "patterns/shape_index.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace szl::patterns {

ShapeIndex::Node ShapeIndex::Extend(Node node, uint64_t hash) {
  return edges_.try_emplace({node, hash}, static_cast<Node>(edges_.size() + 1)).first->second;
}

void ShapeIndex::Add(const Shape& shape, uint32_t id) {
  Node whole = 0;
  for (const Token& token : shape) whole = Extend(whole, token.hash);
  ends_[whole].push_back(id);

  // "user bob 10.0.0.1" has a word and a value, but in "user bob42 10.0.0.1" they are one run.
  Node run_together = 0;
  for (size_t place = 0; place < shape.size(); ++place) {
    while (const size_t next = AdjoiningValue(shape, place)) place = next;
    run_together = Extend(run_together, shape[place].hash);
  }
  if (run_together != whole) ends_[run_together].push_back(id);
}

std::optional<uint32_t> ShapeIndex::Find(const Shape& message,
                                         std::optional<uint32_t> except) const {
  // Templates that overlap in very many ways would make a search as long as the index.
  constexpr size_t kMostSteps = 1 << 14;
  struct Path {
    Node node;
    uint32_t place;
    uint32_t words_taken;
  };
  const size_t most_words_taken = std::ranges::count_if(message, &Token::is_word) / 2;
  std::optional<std::pair<uint32_t, uint32_t>> best;  // Words taken, and the template.
  absl::InlinedVector<Path, 16> paths = {{0, 0, 0}};
  const auto follow = [&](const Path& path, uint64_t hash, uint32_t words_taken) {
    if (const auto edge = edges_.find({path.node, hash}); edge != edges_.end())
      paths.push_back({edge->second, path.place + 1, words_taken});
  };
  for (size_t steps = 0; !paths.empty() && steps < kMostSteps; ++steps) {
    const Path path = paths.back();
    paths.pop_back();
    if (path.place < message.size()) {
      const Token& token = message[path.place];
      if (token.is_word() && path.words_taken < most_words_taken)
        follow(path, 0, path.words_taken + 1);
      follow(path, token.hash, path.words_taken);
    } else if (const auto end = ends_.find(path.node); end != ends_.end()) {
      for (const uint32_t id : end->second) {
        const std::pair found(path.words_taken, id);
        if (id != except && (!best || found < *best)) best = found;
      }
    }
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace szl::patterns
