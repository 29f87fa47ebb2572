#include "patterns/join.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <span>

#include "patterns/shape_index.h"

namespace szl::patterns {
namespace {

// Each word that is seen in a place votes for that place being a value. Joining "Job <*> started"
// to "Job <*> failed" would hide what a reader looks for, so words that say what happened have
// little weight: it takes fifteen of them, five ordinary words, or three after a label.
constexpr int kVotesNeeded = 30;
constexpr int kVoteOfEvent = 2;
constexpr int kVoteOfWord = 6;
constexpr int kVoteAfterLabel = 10;

// Each round finds one more value in a template.
constexpr int kMostRounds = 8;

bool IsParticiple(std::string_view word) {
  return word.size() > 4 && (word.ends_with("ed") || word.ends_with("ing"));
}

// The word before `place`, as `user` is in "user bob", "user=bob" and "user: bob". Short words
// such as "to" and "is" come before anything, and name nothing.
const Token* LabelOf(const Shape& shape, size_t place) {
  if (place > 0 && (shape[place - 1].text == "=" || shape[place - 1].text == ":")) --place;
  if (place == 0) return nullptr;
  const Token& label = shape[place - 1];
  return label.is_word() && label.text.size() > 3 && !IsParticiple(label.text) ? &label : nullptr;
}

// A shape's offer to become a template, by blanking one word or all of its unique words.
struct Offer {
  static constexpr uint32_t kUniqueWords = UINT32_MAX;

  uint64_t template_hash;
  uint32_t shape;
  uint32_t place;
  int votes;
};

class JoinRound {
 public:
  explicit JoinRound(std::vector<Shape>& shapes) : shapes_(shapes) {
    for (const Shape& shape : shapes) {
      for (size_t place = 0; place < shape.size(); ++place) {
        if (shape[place].is_word()) ++uses_[shape[place].hash];
        const Token* label = shape[place].is_value() ? LabelOf(shape, place) : nullptr;
        if (label != nullptr) labels_.insert(label->hash);
      }
    }
  }

  // Returns whether it made a template. A shape is spent on one at most, so they never multiply.
  bool Run() {
    for (uint32_t shape = 0; shape < shapes_.size(); ++shape) MakeOffers(shape);
    std::vector<bool> is_spent(shapes_.size());
    std::vector<Shape> joined;
    for (const std::span<const Offer> group : WinningGroups()) {
      if (std::ranges::all_of(group, [&](const Offer& offer) { return is_spent[offer.shape]; }))
        continue;
      joined.push_back(TemplateOf(group.front()));
      for (const Offer& offer : group) is_spent[offer.shape] = true;
    }
    if (joined.empty()) return false;
    for (size_t shape = 0; shape < shapes_.size(); ++shape) {
      if (!is_spent[shape]) joined.push_back(std::move(shapes_[shape]));
    }
    shapes_ = std::move(joined);
    return true;
  }

 private:
  bool IsUnique(const Token& token) const { return token.is_word() && uses_.at(token.hash) == 1; }

  int VotesOf(const Shape& shape, size_t place) const {
    const std::string_view word = shape[place].text;
    const std::string_view next = place + 1 < shape.size() ? shape[place + 1].text : "";
    const bool is_key =
        next == "=" || next == ":" || (next == "(" && !shape[place + 1].follows_space);
    const bool is_state = std::ranges::none_of(word, absl::ascii_islower);
    const bool opens_sentence = place == 0 && absl::ascii_isupper(word[0]);
    if (is_key || is_state || opens_sentence || IsParticiple(word)) return kVoteOfEvent;
    const Token* label = LabelOf(shape, place);
    return label != nullptr && labels_.contains(label->hash) ? kVoteAfterLabel : kVoteOfWord;
  }

  void MakeOffers(uint32_t index) {
    const Shape& shape = shapes_[index];
    const auto words = std::ranges::count_if(shape, &Token::is_word);
    if (words < 2) return;
    Shape blank = shape;
    for (Token& token : blank) token.Blank();
    const uint64_t hash = HashOf(shape);
    uint64_t without_unique_words = hash;
    int unique_words = 0;
    for (uint32_t place = 0; place < shape.size(); ++place) {
      if (!shape[place].is_word()) continue;
      const uint64_t change = HashAt(blank, place) - HashAt(shape, place);
      offers_.push_back({hash + change, index, place, VotesOf(shape, place)});
      if (!IsUnique(shape[place])) continue;
      without_unique_words += change;
      ++unique_words;
    }
    // Values that change together, such as a name and its owner, never differ in just one place.
    if (unique_words > 1 && 2 * unique_words <= words)
      offers_.push_back({without_unique_words, index, Offer::kUniqueWords, kVoteOfEvent});
  }

  // The offers for each template that has enough votes, the largest group first.
  std::vector<std::span<const Offer>> WinningGroups() {
    std::ranges::sort(offers_, {}, [](const Offer& offer) {
      return std::pair(offer.template_hash, offer.shape);
    });
    std::vector<std::span<const Offer>> groups;
    for (auto first = offers_.begin(), last = first; first != offers_.end(); first = last) {
      int votes = 0;
      for (; last != offers_.end() && last->template_hash == first->template_hash; ++last)
        votes += last->votes;
      if (votes >= kVotesNeeded) groups.emplace_back(first, last);
    }
    std::ranges::sort(groups, std::greater(), [](std::span<const Offer> group) {
      return std::pair(group.size(), group.front().template_hash);
    });
    return groups;
  }

  Shape TemplateOf(const Offer& offer) const {
    Shape shape = shapes_[offer.shape];
    for (size_t place = 0; place < shape.size(); ++place) {
      if (offer.place == Offer::kUniqueWords ? IsUnique(shape[place]) : place == offer.place)
        shape[place].Blank();
    }
    return shape;
  }

  std::vector<Shape>& shapes_;
  absl::flat_hash_map<uint64_t, uint32_t> uses_;  // Of each word.
  absl::flat_hash_set<uint64_t> labels_;          // The words that some value follows.
  std::vector<Offer> offers_;
};

// Drops each shape that fits another. If one user is called "u42", that shows the place of all
// names.
void DropCovered(std::vector<Shape>& shapes) {
  ShapeIndex index;
  for (uint32_t id = 0; id < shapes.size(); ++id) index.Add(shapes[id], id);
  std::vector<Shape> kept;
  for (uint32_t id = 0; id < shapes.size(); ++id) {
    if (!index.Find(shapes[id], id)) kept.push_back(std::move(shapes[id]));
  }
  shapes = std::move(kept);
}

}  // namespace

std::vector<Shape> JoinShapes(std::vector<Shape> shapes) {
  DropCovered(shapes);
  for (int round = 0; round < kMostRounds && JoinRound(shapes).Run(); ++round) DropCovered(shapes);
  return shapes;
}

}  // namespace szl::patterns
