// Records of several lines: one that starts the record, and all that follow until the next.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "formats/format.h"
#include "formats/framing/framer.h"
#include "intrinsics/regex/regex.h"

namespace szl {

// Classifies each line as starting a record, continuing one, or neither. One thread uses it at a
// time.
class RecordStarts {
 public:
  enum class Role : uint8_t {
    kStarts,
    kContinues,  // If no record is open, it is foreign.
    kForeign,    // It ends the open record, and is no part of any.
    kDropped,    // The same, but the format expects it, so it is not counted.
  };

  virtual ~RecordStarts() = default;

  // Says that the lines that follow lie in `text`, which is padded. Empty text resets it.
  virtual void Expect(std::string_view /*text*/) {}

  // Whether the line starts a record, whatever precedes it.
  virtual Result<bool> Starts(std::string_view line) = 0;

  // For a line that starts no record. `first` is the first line of the open record, or null.
  virtual Role RoleOfOther(std::string_view /*line*/, std::string_view /*first*/) {
    return Role::kContinues;
  }
};

using NewRecordStarts = std::function<std::unique_ptr<RecordStarts>()>;

// For a format's own rule of what starts a record, which --record_start overrides.
Status OpenMultilineLog(OpenFile& file, const FormatOptions& options, NewRecordStarts new_starts);

// A line starts a record if it matches the pattern. Lines before the first match are a record too.
// Fails if the pattern is not valid. Framing a whole file fails if it has several lines, none of
// which match.
Result<std::unique_ptr<Framer>> NewMultilineFramer(const std::string& pattern,
                                                   bool is_whole_file = true);

// Whether `pattern`, which must be valid, matches some part of a line that may not be UTF-8.
class LineMatcher {
 public:
  explicit LineMatcher(std::string_view pattern);

  // As RecordStarts::Expect. Checking the encoding of all the text at once saves checking each
  // line.
  void Expect(std::string_view text);

  // Fails if the search reaches a limit.
  Result<bool> Matches(std::string_view line);

 private:
  Context context_;
  std::unique_ptr<Regex> regex_;
};

inline bool IsMatch(const Result<bool>& matches) { return matches.ok() && *matches; }

// For a part of a file that was cut at line ends. Drops the lines that finish the last record of
// the part before, and reads on past the part's length to finish its own.
Status KeepRecordsOfPart(OpenFile& file, const FormatOptions& options);

}  // namespace szl
