#include "input/read_position.h"

#include <xxhash.h>

#include <algorithm>

namespace szl {

uint64_t HashOfSample(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void ReadPosition::Pass(std::string_view text) {
  head += text.substr(0, kHeadSize - head.size());
  while (true) {
    const uint64_t last = samples.empty() ? kHeadSize : samples.back().end;
    const uint64_t end = std::max(last + last / 16, offset + 1);
    if (end > offset + text.size()) break;
    const uint64_t size = std::min(kSampleSize, end - offset);
    samples.push_back({end, size, HashOfSample(text.substr(end - offset - size, size))});
  }
  tail += text.substr(text.size() - std::min(text.size(), 4 * kSampleSize));
  tail.erase(0, tail.size() - std::min(tail.size(), 4 * kSampleSize));
  offset += text.size();
}

std::vector<ReadPosition::Sample> ReadPosition::AllSamples() const {
  std::vector<Sample> all = samples;
  std::erase_if(all, [&](const Sample& sample) { return sample.end > offset - tail.size(); });
  all.push_back({offset, tail.size(), HashOfSample(tail)});
  return all;
}

uint64_t ReadPosition::Fingerprint() const {
  return HashOfSample(head + tail + std::to_string(offset));
}

}  // namespace szl
