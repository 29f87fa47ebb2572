#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "codec/json/document.h"
#include "codec/json/shapes.h"
#include "codec/name_matcher.h"

namespace szl {

// The names of the members that a program wants from an object, each with an index.
class JsonNames {
 public:
  // The name finds members by the rule of NameMatcher, or else only as it is written.
  void Add(std::string_view name, uint32_t index);
  void AddExact(std::string_view name, uint32_t index);

  // Gives, by index, the value of each wanted member of `object`, or kNone. Of members that match
  // equally well, the last counts. The result is in `scratch`, which has a place for each index, or
  // in the document's shape.
  [[gnu::always_inline]] const JsonDocument::Token* Find(
      const JsonDocument& document, JsonDocument::Token object,
      std::span<JsonDocument::Token> scratch) const {
    if (const JsonShape* shape = document.shape()) {
      for (const JsonShape::Search& search : shape->searches[object]) {
        if (search.names_serial == serial_) return search.values.data();
      }
    }
    Search(document, object, scratch);
    return scratch.data();
  }

 private:
  // Leaves a copy of its findings with the document's shape, if it has one.
  void Search(const JsonDocument& document, JsonDocument::Token object,
              std::span<JsonDocument::Token> found) const;

  NameMatcher matcher_;
  uint64_t serial_ = NewJsonSerial();  // Changes with the names.
};

}  // namespace szl
