// Plain lines, and what the logs with a record on each line share.
#include "formats/format.h"
#include "formats/framing/indented_framer.h"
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

// Excel still offers to save a table with the line ends of old Macs.
class CarriageReturnDecoder final : public Stream {
 public:
  explicit CarriageReturnDecoder(std::unique_ptr<Stream> source) : source_(std::move(source)) {}

  Result<size_t> Read(std::span<char> out) override {
    SZL_ASSIGN_OR_RETURN(const size_t size, source_->Read(out));
    std::ranges::replace(out.first(size), '\r', '\n');
    return size;
  }

 private:
  const std::unique_ptr<Stream> source_;
};

// The last byte that has been read may be the first half of CR LF.
bool EndsLinesWithCarriageReturns(std::string_view head) {
  return head.find('\n') == std::string_view::npos &&
         head.find('\r') < head.find_last_not_of('\r') && !IsBlankLine(head);
}

}  // namespace

Status BeginText(OpenFile& file, const Format& format, const FormatOptions& options) {
  file.source.dialect.null_texts = options.null_texts;
  file.line_filter = {options.comment, options.skips_foreign_lines ? format.begins : nullptr};
  // Plain lines that were asked for by name keep all their bytes.
  if (&format == &kLinesFormat && !options.is_inferred) return {};
  // If logrotate's copytruncate empties a log whose writer does not append, the writer goes on at
  // its old offset, after a hole.
  while (true) {
    SZL_ASSIGN_OR_RETURN(const std::string_view head, file.stream->Peek(1));
    if (!head.starts_with('\0')) break;
    file.stream->Skip(std::min(head.find_first_not_of('\0'), head.size()));
  }
  if (options.starts_mid_file || options.part_length ||
      !EndsLinesWithCarriageReturns(file.stream->peeked()))
    return {};
  file.Decode(std::make_unique<CarriageReturnDecoder>(std::move(file.stream)));
  return file.stream->Peek(1).status();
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

Status OpenIndentedLog(OpenFile& file, const FormatOptions& options) {
  if (!options.record_start.empty()) return OpenLogLines(file, options);
  return UseLineFramer(file, options, NewIndentedFramer(file.line_filter));
}

const Format kLinesFormat = {.name = "lines", .summary = "Each line, as it is", .open = OpenLines};

}  // namespace szl
