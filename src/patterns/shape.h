// A mask or a template, cut into words, punctuation and values.
//
// More counts as a value here than a mask hides: `eth0`, `Mon`, `true`, `db.example.com`, the `bob`
// of `user=bob`, the unit of `<*> KB`. These may vary, so they do not tell messages apart. But
// their text is kept, and a template shows it where all of its messages agree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace szl::patterns {

struct Token {
  enum class Kind : uint8_t {
    kWord,   // It may turn out to be a value.
    kFixed,  // Punctuation, or a word of SQL.
    kValue,  // Or a run of them. Its text is empty in `user=` and `()`.
  };

  bool is_word() const { return kind == Kind::kWord; }
  bool is_value() const { return kind == Kind::kValue; }

  // Makes this a value that may be anything.
  void Blank();

  std::string_view text;
  uint64_t hash = 0;  // Of the text, but 0 for every value. It is the same on every machine.
  Kind kind = Kind::kWord;
  bool follows_space = false;
};

// Two texts have the same shape if their tokens have the same hashes.
using Shape = std::vector<Token>;

// The tokens point into `text`.
void ReadShape(std::string_view text, Shape& shape);

std::string ShapeText(const Shape& shape);

// A shape's hash is the sum of these, so one token can be taken out of it by subtraction.
uint64_t HashAt(const Shape& shape, size_t place);
uint64_t HashOf(const Shape& shape);

// The place of the next value if only joiners stand between it and the value at `place`, or else 0.
// That happens only in a template, where a word beside a value has been blanked.
size_t AdjoiningValue(const Shape& shape, size_t place);

}  // namespace szl::patterns
