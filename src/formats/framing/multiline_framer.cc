#include "formats/framing/multiline_framer.h"

#include <simdjson.h>

#include <mutex>

#include "formats/framing/line_framer.h"
#include "intrinsics/regex/regex.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// Tells the lines that start a record. For one thread.
class StartTest {
 public:
  explicit StartTest(const std::string& pattern) : regex_(*Regex::Compile(pattern)) {}

  // Only valid UTF-8 may be searched, so the search stops where that does.
  Result<bool> Passes(std::string_view line) {
    line = WithoutLeadingMark(line);
    const bool is_ascii = IsPlainAscii(line);
    if (!is_ascii && !simdjson::validate_utf8(line)) {
      size_t valid = 0;
      while (const size_t length = ValidSequenceLength(line.substr(valid))) valid += length;
      line = line.substr(0, valid);
    }
    if (!regex_->Search(context_, line, is_ascii))
      return Error("--record_start: {}", context_.cause.Message());
    return !regex_->match().empty();
  }

 private:
  Context context_;
  std::unique_ptr<Regex> regex_;
};

class MultilineFramer final : public LineFramer {
 public:
  explicit MultilineFramer(std::string pattern) : pattern_(std::move(pattern)) {}

  // It is never wrong, since a whole line decides by itself.
  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    const std::shared_ptr<StartTest> test = BorrowTest();
    for (std::optional<size_t> start = FirstLineSize(chunk); start;) {
      const std::optional<size_t> size = FirstLineSize(chunk.substr(*start));
      if (!size) break;
      const Result<bool> is_start = test->Passes(WithoutLineEnd(chunk.substr(*start, *size)));
      if (!is_start.ok()) break;
      if (*is_start) return start;
      *start += *size;
    }
    return std::nullopt;
  }

  // Line ends within a record are LF, however the file was saved.
  bool Rewrite(std::string_view framed, Buffer<char>& out) const override {
    if (framed.find("\r\n") == std::string_view::npos) return false;
    for (size_t at = 0; (at = framed.find("\r\n")) != std::string_view::npos;
         framed.remove_prefix(at + 1)) {
      out.Append(framed.substr(0, at));
    }
    out.Append(framed);
    return true;
  }

  std::string_view ExplainLength(std::string_view /*partial*/) const override {
    return "no line in it matches --record_start";
  }

 private:
  Framed FrameLines(std::string_view text, Sequel sequel,
                    Buffer<std::string_view>& records) const override {
    const std::shared_ptr<StartTest> test = BorrowTest();
    Framed framed;
    size_t scanned = 0;
    uint64_t lines = 0;
    const auto end_record = [&] {
      const std::string_view record =
          WithoutLineEnd(text.substr(framed.size, scanned - framed.size));
      if (scanned > framed.size) records.Push(record);
      framed.needs_rewriting |=
          lines > framed.line_ends + 1 && record.find('\r') != std::string_view::npos;
      framed.size = scanned;
      framed.line_ends = lines;
    };
    ForEachLine(text, sequel, [&](std::string_view line, size_t next) {
      if (!framed.error.ok()) return;
      const Result<bool> is_start = test->Passes(line);
      if (!is_start.ok()) {
        framed.error = is_start.status();
        return;
      }
      if (*is_start) end_record();
      scanned = next;
      ++lines;
    });
    if (sequel != Sequel::kUnknown && scanned == text.size()) end_record();
    return framed;
  }

  std::shared_ptr<StartTest> BorrowTest() const {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) idle_.push_back(std::make_unique<StartTest>(pattern_));
    StartTest* const test = idle_.back().release();
    idle_.pop_back();
    return {test, [this](StartTest* returned) {
              const std::lock_guard returning(mutex_);
              idle_.emplace_back(returned);
            }};
  }

  const std::string pattern_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<StartTest>> idle_;
};

// Ends before the first record that starts at `length` or later.
class PartStream final : public Stream {
 public:
  PartStream(std::unique_ptr<PeekableStream> source, const std::string& pattern, uint64_t length)
      : source_(std::move(source)), test_(pattern), end_(length) {}

  Result<size_t> Read(std::span<char> out) override {
    if (source_->position() >= end_) {
      SZL_ASSIGN_OR_RETURN(const std::string_view line, source_->PeekLine(kMaxRecordSize));
      SZL_ASSIGN_OR_RETURN(const bool is_start, test_.Passes(WithoutLineEnd(line)));
      if (line.empty() || is_start) return size_t{0};
      end_ = source_->position() + line.size();
    }
    return source_->Read(out.first(std::min<uint64_t>(out.size(), end_ - source_->position())));
  }

 private:
  const std::unique_ptr<PeekableStream> source_;
  StartTest test_;
  uint64_t end_;
};

}  // namespace

void WarnIfNoLineStarts(OpenFile& file, const std::string& pattern) {
  StartTest test(pattern);
  std::string_view rest = file.stream->peeked();
  int lines = 0;
  for (; const std::optional<size_t> size = FirstLineSize(rest); ++lines) {
    const Result<bool> is_start = test.Passes(WithoutLineEnd(rest.substr(0, *size)));
    if (!is_start.ok() || *is_start) return;
    rest.remove_prefix(*size);
  }
  if (lines < 2) return;
  file.source.warning =
      fmt::format("none of the first lines of {} matches --record_start, so they are one record",
                  file.source.name);
}

Status KeepRecordsOfPart(OpenFile& file, const FormatOptions& options) {
  StartTest test(options.record_start);
  while (options.starts_mid_file) {
    SZL_ASSIGN_OR_RETURN(const std::string_view line, file.stream->PeekLine(kMaxRecordSize));
    SZL_ASSIGN_OR_RETURN(const bool is_start, test.Passes(WithoutLineEnd(line)));
    if (line.empty() || is_start) break;
    file.stream->Skip(line.size());
    ++file.lines_taken;
  }
  file.Decode(std::make_unique<PartStream>(std::move(file.stream), options.record_start,
                                           *options.part_length));
  return {};
}

Result<std::unique_ptr<Framer>> NewMultilineFramer(const std::string& pattern) {
  if (const auto regex = Regex::Compile(pattern); !regex.ok()) {
    return Error("--record_start is not a regular expression: {}", regex.status().message());
  }
  return std::make_unique<MultilineFramer>(pattern);
}

}  // namespace szl
