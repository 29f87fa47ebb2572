// Plain lines, and what the logs with a record on each line share.
#include "formats/format.h"
#include "formats/framing/line_framer.h"
#include "formats/framing/multiline_framer.h"

namespace szl {
namespace {

Status OpenLines(OpenFile& file, const FormatOptions& options) {
  if (!options.record_start.empty()) return OpenLogLines(file, options);
  constexpr size_t kLongestHeaderNoticed = 4096;
  const std::string_view head = file.stream->peeked().substr(0, kLongestHeaderNoticed);
  if (!options.starts_mid_file)
    file.source.dialect.first_line =
        WithoutLineEnd(head.substr(0, FirstLineSize(head).value_or(0)));
  if (options.comment.empty()) return UseLineFramer(file, options, std::make_unique<LineFramer>());
  return UseLineFramer(
      file, options,
      std::make_unique<FilteringLineFramer>(file.line_filter, /*keeps_blank_lines=*/true));
}

}  // namespace

Status BeginText(OpenFile& file, const Format& format, const FormatOptions& options) {
  file.source.dialect.null_texts = options.null_texts;
  file.line_filter = {options.comment, options.skips_foreign_lines ? format.begins : nullptr};
  // If logrotate's copytruncate empties a log whose writer does not append, the writer goes on at
  // its old offset, after a hole. Only plain lines that were asked for by name keep such bytes.
  while (&format != &kLinesFormat || options.is_inferred) {
    SZL_ASSIGN_OR_RETURN(const std::string_view head, file.stream->Peek(1));
    if (!head.starts_with('\0')) break;
    file.stream->Skip(std::min(head.find_first_not_of('\0'), head.size()));
  }
  return {};
}

Status UseLineFramer(OpenFile& file, const FormatOptions& options, std::unique_ptr<Framer> framer) {
  file.framer = std::move(framer);
  file.framer_state = options.starts_mid_file ? 0 : LineFramer::kInFirstLine;
  return {};
}

Status OpenLogLines(OpenFile& file, const FormatOptions& options) {
  if (options.record_start.empty())
    return UseLineFramer(file, options, std::make_unique<FilteringLineFramer>(file.line_filter));
  SZL_ASSIGN_OR_RETURN(std::unique_ptr<Framer> framer,
                       NewMultilineFramer(options.record_start, !options.part_length));
  if (options.part_length) SZL_RETURN_IF_ERROR(KeepRecordsOfPart(file, options));
  return UseLineFramer(file, options, std::move(framer));
}

const Format kLinesFormat = {.name = "lines", .summary = "Each line, as it is", .open = OpenLines};

}  // namespace szl
