// The records of a log differ in their values, but have few shapes. A shape is the text that is
// left when the scalar values are cut out:
//
//   text    {"id":7,"tags":["a",null]}
//   shape   {"id":  ,"tags":[  ,  ]}
//
// Shapes that have been parsed are kept in a trie. A text that follows a path of the trie, with a
// valid scalar in each gap, is valid too, and has the same brackets and names at the same tokens.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "codec/json/document.h"

namespace szl {

// Never the same twice, so that it can key a cache.
uint64_t NewJsonSerial();

// What holds for all texts of one shape.
struct JsonShape {
  // What a JsonNames found in an object.
  struct Search {
    uint64_t names_serial;
    std::vector<JsonDocument::Token> values;
  };

  uint64_t serial = 0;
  std::vector<JsonDocument::Token> partners;
  std::vector<std::vector<Search>> searches;  // By the object's token.
};

// Each thread needs its own.
class JsonShapes {
 public:
  // As JsonDocument::Parse, for padded text. The document is valid until the next call.
  bool Parse(std::string_view text, JsonDocument& document, Cause& cause,
             simd::Level level = simd::kLevel);

 private:
  enum class After : uint8_t { kScalar, kMoreText, kEnd };

  // A stretch of a shape's text, and the tokens that start in it or, for a scalar, right after it.
  struct Step {
    static constexpr size_t kMaxSize = 32;
    static constexpr size_t kMaxTokens = 8;

    std::array<char, kMaxSize> text = {};
    std::array<uint32_t, kMaxTokens> offsets = {};
    std::array<char, kMaxTokens> kinds = {};
    uint32_t text_bits = 0;  // One for each byte of the text.
    uint8_t size = 0;
    uint8_t tokens = 0;
    After after = After::kMoreText;

    Step* next = nullptr;
    Step* alternative = nullptr;  // To be tried if this does not match.
    JsonShape* shape = nullptr;   // At the end.
  };

  template <class Chunk>
  static bool MarkBytes(JsonDocument& document);
  bool Match(JsonDocument& document) const;
  void Learn(const JsonDocument& document);
  Step* Extend(Step** link, const Step& step);
  void Review();

  Step* root_ = nullptr;
  std::deque<Step> steps_;
  std::deque<JsonShape> shapes_;
  size_t memory_ = 0;

  // Where shapes do not repeat, looking for them is paused.
  uint32_t texts_ = 0;
  uint32_t misses_ = 0;
  uint32_t pause_ = 0;
};

}  // namespace szl
