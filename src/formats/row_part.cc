#include "formats/row_part.h"

#include <algorithm>
#include <string>
#include <utility>

#include "codec/csv_quotes.h"

namespace szl {
namespace {

constexpr size_t kRowStartWindow = size_t{1} << 20;

// The start of a row at `cut` or soon after. Both are positions in the stream, which is not past
// `cut`.
Result<uint64_t> RowStartFrom(PeekableStream& stream, uint64_t cut, const RowStartFinder& find) {
  const size_t ahead = cut - stream.position();
  SZL_ASSIGN_OR_RETURN(const std::string_view text, stream.Peek(ahead + kRowStartWindow));
  return cut + find(text.substr(std::min(ahead, text.size()), kRowStartWindow));
}

class RowPartStream final : public Stream {
 public:
  // With no finder, `end` is the start of a row already.
  RowPartStream(std::unique_ptr<PeekableStream> source, uint64_t end, RowStartFinder find)
      : source_(std::move(source)), end_(end), find_(std::move(find)) {}

  Result<size_t> Read(std::span<char> out) override {
    if (source_->position() == end_ && find_) {
      SZL_ASSIGN_OR_RETURN(end_, RowStartFrom(*source_, end_, std::exchange(find_, nullptr)));
    }
    const uint64_t left = end_ - source_->position();
    return left == 0 ? size_t{0} : source_->Read(out.first(std::min<uint64_t>(out.size(), left)));
  }

 private:
  const std::unique_ptr<PeekableStream> source_;
  uint64_t end_;
  RowStartFinder find_;
};

}  // namespace

Status KeepRowsOfPart(OpenFile& file, const FormatOptions& options, RowStartFinder find_row_start) {
  PeekableStream& stream = *file.stream;
  const uint64_t head = options.part_head;
  uint64_t start = stream.position();
  uint64_t end = head + *options.part_length;
  Status cannot_split = Error("the file cannot be split here; give a larger --split_size");
  if (head != 0) {
    if (start > head) return cannot_split;
    SZL_ASSIGN_OR_RETURN(start, RowStartFrom(stream, head, find_row_start));
    if (start > end) {
      SZL_ASSIGN_OR_RETURN(end, RowStartFrom(stream, end, std::exchange(find_row_start, nullptr)));
    }
    const std::string_view passed = stream.peeked().substr(0, start - stream.position());
    file.lines_taken = std::ranges::count(
        passed.substr(std::min<uint64_t>(head - stream.position(), passed.size())), '\n');
    stream.Skip(passed.size());
  }
  if (start > end) return cannot_split;
  file.Decode(
      std::make_unique<RowPartStream>(std::move(file.stream), end, std::move(find_row_start)));
  return {};
}

size_t FindCsvRowStart(std::string_view text, char delimiter) {
  // The second case is the same text after an opening quote.
  std::optional<size_t> size = CsvQuotes(delimiter).FindEnd('"' + std::string(text));
  size_t outside = 0;
  for (size_t inside = size.value_or(1) - 1; size && outside != inside;) {
    size_t& earlier = outside < inside ? outside : inside;
    size = CsvQuotes(delimiter).FindEnd(text.substr(earlier));
    earlier += size.value_or(0);
  }
  return size ? outside : 0;
}

}  // namespace szl
