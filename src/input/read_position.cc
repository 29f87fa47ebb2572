#include "input/read_position.h"

#include <xxhash.h>

#include <algorithm>

namespace szl {

void ReadPosition::Pass(std::string_view text) {
  head += text.substr(0, kHeadSize - head.size());
  tail += text.substr(text.size() - std::min(text.size(), kTailSize));
  tail.erase(0, tail.size() - std::min(tail.size(), kTailSize));
  if (digest) digest->Add(text);
  offset += text.size();
}

// A directive that starts with `#` is known by its first word. Any other is a header.
void ReadPosition::NoteDirective(uint64_t distance, std::string_view text) {
  const size_t word = text.starts_with('#') ? text.find_first_of(" \t,;|") : 0;
  const uint64_t kind = HashOfLine(text.substr(0, word));
  std::erase_if(directives, [&](const DirectivePlace& place) { return place.kind == kind; });
  directives.push_back({offset + distance, text.size(), kind});
}

uint64_t ReadPosition::Fingerprint() const {
  const std::string ends = head + tail + std::to_string(offset);
  return XXH3_64bits(ends.data(), ends.size());
}

InputSummary ReadPosition::Summary() const {
  if (!digest) return {source->name, offset, Fingerprint()};
  return {source->name, offset, Fingerprint(), digest->whole.crc, digest->marks};
}

}  // namespace szl
