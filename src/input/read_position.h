#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/digest.h"
#include "runtime/context.h"

namespace szl {

// Where a file has a line, such as a second header, that changes how later records are read.
struct DirectivePlace {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t kind = 0;  // A directive overrides the one before it that has the same kind.
};

// What a file, or a member of an archive, held.
struct InputSummary {
  std::string name;
  uint64_t bytes = 0;  // As decoded, less any header.
  uint64_t fingerprint = 0;
  std::optional<uint64_t> digest;  // The checksum of all those bytes.
  std::vector<uint64_t> marks;     // If `digest` is set, the checksums of its prefixes: see Digest.
};

// A place between two records of a file, with all that is needed to read on from there.
struct ReadPosition {
  static constexpr size_t kHeadSize = 1024;
  static constexpr size_t kTailSize = 256;

  // Moves past `text`.
  void Pass(std::string_view text);

  // For a directive that starts `distance` bytes ahead.
  void NoteDirective(uint64_t distance, std::string_view text);

  // A hash of the head, tail and length. It does not depend on compression or on how the bytes were
  // read.
  uint64_t Fingerprint() const;
  InputSummary Summary() const;

  uint64_t offset = 0;  // In the decoded bytes, from the end of any header.
  uint64_t records = 0;
  uint64_t line = 1;
  uint64_t framer_state = 0;
  std::shared_ptr<const InputSource> source;
  std::vector<DirectivePlace> directives;  // Those that are in force, in order.

  std::string head;  // The first bytes that were passed, and the last.
  std::string tail;
  std::optional<Digest> digest;  // Of all the bytes passed. It is updated only if it has been set.
};

}  // namespace szl
