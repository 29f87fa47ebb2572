#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/context.h"

namespace szl {

// A place between two records of a file. It has all that is needed to read on from there, and
// enough of what came before to know the file again by its content.
struct ReadPosition {
  static constexpr size_t kHeadSize = 1024;
  static constexpr size_t kSampleSize = 64;

  // The hash of the `size` bytes before `end`.
  struct Sample {
    uint64_t end = 0;
    uint64_t size = 0;
    uint64_t hash = 0;
  };

  // Moves past `text`.
  void Pass(std::string_view text);

  // In order, and ending with one of the last bytes.
  std::vector<Sample> AllSamples() const;

  // The same for the same bytes, however they were stored and read.
  uint64_t Fingerprint() const;

  uint64_t offset = 0;  // In the decoded bytes, from the end of any header.
  uint64_t records = 0;
  uint64_t line = 1;
  uint64_t framer_state = 0;
  std::shared_ptr<const InputSource> source;

  std::string head;  // The first bytes that were passed, and the last.
  std::string tail;
  std::vector<Sample> samples;  // Each is a sixteenth further on than the one before.
};

uint64_t HashOfSample(std::string_view bytes);

}  // namespace szl
