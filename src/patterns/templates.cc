#include "patterns/templates.h"

#include <algorithm>
#include <deque>
#include <map>

#include "patterns/characters.h"
#include "patterns/join.h"

namespace szl::patterns {
namespace {

// The shapes with the least hashes, as many as fit. Which those are does not depend on their order.
class ShapeSample {
 public:
  explicit ShapeSample(size_t capacity) : capacity_(capacity) {}

  void Add(std::string_view mask, const Shape& shape) {
    const uint64_t hash = HashOf(shape);
    if (least_dropped_ && hash >= *least_dropped_) return;
    const auto [entry, is_new] = entries_.try_emplace(hash);
    if (is_new || mask < entry->second.mask) entry->second.mask = mask;
    if (!is_new) return;
    entry->second.cost = CostOf(shape);
    cost_ += entry->second.cost;
    while (cost_ > capacity_) {
      const auto last = std::prev(entries_.end());
      cost_ -= last->second.cost;
      least_dropped_ = last->first;
      entries_.erase(last);
    }
  }

  bool is_complete() const { return !least_dropped_; }

  // The shapes point into the sample.
  void AppendTo(std::vector<Shape>& shapes) const {
    for (const auto& [hash, entry] : entries_) ReadShape(entry.mask, shapes.emplace_back());
  }

 private:
  struct Entry {
    std::string mask;  // The least with this shape.
    size_t cost = 0;
  };

  // In tokens, with long words counting as several.
  static size_t CostOf(const Shape& shape) {
    constexpr size_t kOverhead = 4;
    size_t cost = kOverhead;
    for (const Token& token : shape) cost += 1 + (token.is_value() ? 0 : token.text.size() / 64);
    return cost;
  }

  const size_t capacity_;
  std::map<uint64_t, Entry> entries_;
  size_t cost_ = 0;
  std::optional<uint64_t> least_dropped_;
};

std::string BlankText(Shape shape) {
  for (Token& token : shape) {
    if (token.is_value()) token.Blank();
  }
  return ShapeText(shape);
}

// A template, with the text of each value for as long as its messages agree on it.
class Draft {
 public:
  explicit Draft(std::string text) : text_(std::move(text)) { ReadShape(text_, shape_); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const Shape& shape() const { return shape_; }

  void See(const Shape& message) {
    const bool is_first = values_.empty();
    values_.resize(shape_.size());
    const bool is_aligned = message.size() == shape_.size();
    for (size_t place = 0; place < shape_.size(); ++place) {
      if (!shape_[place].is_value()) continue;
      const std::string_view value =
          is_aligned && message[place].is_value() ? message[place].text : kWildcard;
      if (is_first || values_[place] != value) values_[place] = is_first ? value : kWildcard;
    }
  }

  // The text must read back as the same shape, or it would not find its own messages.
  std::string Text() const {
    Shape shown = shape_;
    for (size_t place = 0; place < values_.size(); ++place) {
      if (shown[place].is_value()) shown[place].text = values_[place];
    }
    std::string text = ShapeText(shown);
    Shape read_back;
    ReadShape(text, read_back);
    return HashOf(read_back) == HashOf(shape_) ? text : text_;
  }

 private:
  const std::string text_;
  Shape shape_;
  std::vector<std::string> values_;  // By place.
};

ShapeIndex IndexOf(const std::deque<Draft>& drafts) {
  ShapeIndex index;
  for (uint32_t id = 0; id < drafts.size(); ++id) index.Add(drafts[id].shape(), id);
  return index;
}

// Joins the sample and the earlier drafts. With `keeps_all` false, only templates that stand for
// several shapes are kept, so that the next sample has room for the rest.
std::deque<Draft> Redraft(const std::deque<Draft>& earlier, const ShapeSample& sample,
                          bool keeps_all) {
  std::vector<Shape> shapes;
  for (const Draft& draft : earlier) shapes.push_back(draft.shape());
  sample.AppendTo(shapes);
  const std::vector<Shape> joined = JoinShapes(shapes);

  std::vector<size_t> members(joined.size());
  if (!keeps_all) {
    ShapeIndex index;
    for (uint32_t id = 0; id < joined.size(); ++id) index.Add(joined[id], id);
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (const auto id = index.Find(shapes[i])) members[*id] += i < earlier.size() ? 2 : 1;
    }
  }
  std::deque<Draft> drafts;
  for (size_t id = 0; id < joined.size(); ++id) {
    if (keeps_all || members[id] > 1) drafts.emplace_back(BlankText(joined[id]));
  }
  return drafts;
}

}  // namespace

// A log has few kinds of message, so if it has more shapes than a sample holds, then some kinds
// have very many. A sample finds those, and the next is taken from the shapes that are left.
Result<Templates> Templates::Find(const MaskSource& masks, size_t sample_tokens) {
  constexpr int kMostSamples = 4;
  Templates found;
  std::deque<Draft> drafts;
  Shape shape;
  bool is_last = false;
  for (int samples = 1; !is_last; ++samples) {
    ShapeSample sample(sample_tokens);
    SZL_RETURN_IF_ERROR(masks([&](std::string_view mask) {
      ReadShape(mask, shape);
      if (!found.index_.Find(shape)) sample.Add(mask, shape);
    }));
    is_last = sample.is_complete() || samples == kMostSamples;
    drafts = Redraft(drafts, sample, is_last);
    found.index_ = IndexOf(drafts);
  }
  SZL_RETURN_IF_ERROR(masks([&](std::string_view mask) {
    ReadShape(mask, shape);
    if (const auto id = found.index_.Find(shape)) drafts[*id].See(shape);
  }));
  for (const Draft& draft : drafts) found.texts_.push_back(draft.Text());
  return found;
}

std::string_view Templates::Of(std::string_view mask) {
  ReadShape(mask, shape_);
  if (const auto id = index_.Find(shape_)) return texts_[*id];
  return own_text_ = BlankText(shape_);
}

TemplateTest::TemplateTest(std::string text) : text_(std::move(text)) {
  ReadShape(text_, template_);
  index_.Add(template_, 0);
  for (const Token& token : template_) {
    if (!token.is_value() && token.text.size() > longest_word_.size()) longest_word_ = token.text;
  }
}

bool TemplateTest::Fits(std::string_view message) {
  if (message.find(longest_word_) == std::string_view::npos) return false;
  ReadShape(masker_.Mask(message), message_);
  if (!index_.Find(message_)) return false;
  // A value that the template spells out, such as `eth0`, must be the same.
  const bool is_aligned = message_.size() == template_.size();
  for (size_t place = 0; place < template_.size(); ++place) {
    const Token& token = template_[place];
    if (token.is_value() && token.text != kWildcard &&
        !(is_aligned && token.text == message_[place].text)) {
      return false;
    }
  }
  return true;
}

}  // namespace szl::patterns
