// Logs that a regular expression describes. To add one, add its entry to named_logs.cc, and its
// format to registry.cc.
#pragma once

#include <span>
#include <string_view>

#include "formats/format.h"

namespace szl {

struct NamedLog {
  std::string_view name;
  std::string_view summary;

  // Text that the first line of every entry contains. Recognition tries it first, to avoid running
  // the patterns on other files.
  std::string_view clue;

  // Patterns for the first line of an entry, and for lines that the program writes between entries.
  std::string_view start;
  std::string_view noise;

  // Whether other lines continue the entry before them. If not, they are foreign.
  bool joins_lines = true;

  // A file is of this format if its entries have fewer than this many unindented lines on average.
  int usual_lines = 2;

  // For a whole entry. Each named group is a field, and of those with one name, the first that is
  // not empty.
  std::string_view pattern;

  // The fields of each type, between spaces. `time` is a time, and the rest are text.
  std::string_view ints;
  std::string_view floats;

  std::string_view sample;  // An entry that has every field.
};

std::span<const NamedLog* const> AllNamedLogs();

Result<std::unique_ptr<RecordParser>> NewNamedLogParser(const NamedLog& log);
Status OpenNamedLog(const NamedLog& log, OpenFile& file, const FormatOptions& options);
bool LooksLikeNamedLog(const NamedLog& log, std::span<const std::string_view> lines);

template <const NamedLog& kLog>
constexpr Format NamedLogFormat() {
  return {
      .name = kLog.name,
      .summary = kLog.summary,
      .new_parser = [](const ParserOptions& /*options*/) { return NewNamedLogParser(kLog); },
      .open = [](OpenFile& file,
                 const FormatOptions& options) { return OpenNamedLog(kLog, file, options); },
      .recognize =
          [](std::span<const std::string_view> lines) { return LooksLikeNamedLog(kLog, lines); },
      .can_start_at_any_line = !kLog.joins_lines,
      .finds_own_starts = true};
}

}  // namespace szl
