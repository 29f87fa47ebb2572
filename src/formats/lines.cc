// Plain lines, and what the logs with a record on each line share.
#include "formats/format.h"
#include "formats/framing/line_framer.h"
#include "formats/framing/multiline_framer.h"

namespace szl {
namespace {

Status OpenLines(OpenFile& file, const FormatOptions& options) {
  if (!options.record_start.empty()) return OpenLogLines(file, options);
  return UseLineFramer(file, options, std::make_unique<LineFramer>());
}

}  // namespace

Status UseLineFramer(OpenFile& file, const FormatOptions& options, std::unique_ptr<Framer> framer) {
  file.framer = std::move(framer);
  file.framer_state = options.starts_mid_file ? 0 : LineFramer::kInFirstLine;
  return {};
}

Status OpenLogLines(OpenFile& file, const FormatOptions& options) {
  if (options.record_start.empty())
    return UseLineFramer(file, options, std::make_unique<FilteringLineFramer>());
  SZL_ASSIGN_OR_RETURN(std::unique_ptr<Framer> framer, NewMultilineFramer(options.record_start));
  if (!options.starts_mid_file) WarnIfNoLineStarts(file, options.record_start);
  if (options.part_length) SZL_RETURN_IF_ERROR(KeepRecordsOfPart(file, options));
  return UseLineFramer(file, options, std::move(framer));
}

const Format kLinesFormat = {.name = "lines", .summary = "Each line, as it is", .open = OpenLines};

}  // namespace szl
