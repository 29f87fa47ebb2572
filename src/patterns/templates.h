// The second half of pattern(), which runs when all is merged: it gives each mask its template.
//
// The templates depend only on which masks there are: not on their order, nor on how often each
// occurs. So they are the same for any threads, spilling and merging.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "patterns/mask.h"
#include "patterns/shape.h"
#include "patterns/shape_index.h"

namespace szl::patterns {

// Calls its argument with every mask, in any order and any number of times each.
using MaskSource = std::function<Status(const std::function<void(std::string_view)>&)>;

class Templates {
 public:
  // How many tokens are looked at together, which bounds the memory. It is no option, since the
  // templates of a log with more than this depend on it.
  static constexpr size_t kSampleTokens = size_t{1} << 18;

  // Reads the masks from two to five times.
  static Result<Templates> Find(const MaskSource& masks, size_t sample_tokens = kSampleTokens);

  // For one of the masks that were read. Valid until the next call.
  std::string_view Of(std::string_view mask);

 private:
  ShapeIndex index_;
  std::vector<std::string> texts_;
  Shape shape_;
  std::string own_text_;
};

// Tells the messages of one template. One thread may use it at a time.
class TemplateTest {
 public:
  explicit TemplateTest(std::string text);
  TemplateTest(const TemplateTest&) = delete;
  TemplateTest& operator=(const TemplateTest&) = delete;

  const std::string& text() const { return text_; }

  bool Fits(std::string_view message);

 private:
  const std::string text_;
  Shape template_;
  ShapeIndex index_;
  std::string_view longest_word_;  // Most other messages lack it, and need not be read.
  Masker masker_;
  Shape message_;
};

}  // namespace szl::patterns
