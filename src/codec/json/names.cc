#include "codec/json/names.h"

#include <absl/container/fixed_array.h>

#include <algorithm>
#include <string>

namespace szl {

void JsonNames::Add(std::string_view name, uint32_t index) {
  serial_ = NewJsonSerial();
  matcher_.Add(name, index);
}

void JsonNames::AddExact(std::string_view name, uint32_t index) {
  serial_ = NewJsonSerial();
  matcher_.AddExact(name, index);
}

void JsonNames::Search(const JsonDocument& document, JsonDocument::Token object,
                       std::span<JsonDocument::Token> found) const {
  using Token = JsonDocument::Token;
  std::ranges::fill(found, JsonDocument::kNone);
  absl::FixedArray<Likeness, 64> best(found.size());  // Set for the indices that have been found.
  std::string buffer;
  document.ForEachMember(object, [&](Token name, Token value) __attribute__((always_inline)) {
    matcher_.ForEachMatch(document.Scalar(name).Unescaped(buffer),
                          [&](uint32_t index, Likeness likeness) {
                            if (found[index] != JsonDocument::kNone && likeness < best[index])
                              return;
                            found[index] = value;
                            best[index] = likeness;
                          });
    return true;
  });
  if (JsonShape* shape = document.shape())
    shape->searches[object].push_back({serial_, {found.begin(), found.end()}});
}

}  // namespace szl
