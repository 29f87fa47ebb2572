#include "formats/framing/multiline_framer.h"

#include <simdjson.h>

#include <mutex>

#include "formats/framing/line_framer.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

class PatternStarts final : public RecordStarts {
 public:
  explicit PatternStarts(std::string_view pattern) : matcher_(pattern) {}

  void Expect(std::string_view text) override { matcher_.Expect(text); }

  Result<bool> Starts(std::string_view line) override {
    const Result<bool> matches = matcher_.Matches(line);
    if (matches.ok()) return *matches;
    return Error("--record_start: {}", matches.status().message());
  }

 private:
  LineMatcher matcher_;
};

// Gathers the lines of one text into records.
class RecordGatherer {
 public:
  explicit RecordGatherer(Buffer<std::string_view>& records) : records_(records) {}

  const Framed& framed() const { return framed_; }
  std::string_view first_line() const { return first_; }
  size_t scanned() const { return scanned_; }

  // Each takes the next line. `next` is the offset of the one after it.
  void Add(std::string_view line, size_t next) {
    if (first_.data() == nullptr) first_ = line;
    end_ = line.data() + line.size();
    scanned_ = next;
    ++lines_;
  }
  void Skip(std::string_view line, size_t next, bool is_foreign) {
    scanned_ = next;
    ++lines_;
    EndRecord();
    framed_.foreign_lines.all += is_foreign ? 1 : 0;
    framed_.foreign_lines.unindented += is_foreign && !IsIndented(line) ? 1 : 0;
  }

  void EndRecord() {
    if (first_.data() != nullptr) {
      const std::string_view record(first_.data(), end_);
      records_.Push(record);
      framed_.needs_rewriting |=
          record.size() > first_.size() && record.find('\r') != std::string_view::npos;
      first_ = {};
    }
    framed_.size = scanned_;
    framed_.line_ends = lines_;
  }

 private:
  Buffer<std::string_view>& records_;
  Framed framed_;
  std::string_view first_;  // Of the open record. Null if there is none.
  const char* end_ = nullptr;
  size_t scanned_ = 0;
  uint64_t lines_ = 0;
};

class MultilineFramer final : public LineFramer {
 public:
  // What to do with the lines that are no part of any record.
  struct Strays {
    LineFilter filter;
    bool skips_foreign = false;  // If not, they make records of their own.
    bool skips_blank = false;
    bool needs_a_start = false;  // A file in which no line starts a record is an error.
  };

  MultilineFramer(NewRecordStarts new_starts, Strays strays, std::string_view why_long)
      : new_starts_(std::move(new_starts)), strays_(std::move(strays)), why_long_(why_long) {}

  // This guess is never wrong, since Starts() needs no context.
  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    const std::shared_ptr<RecordStarts> starts = BorrowStarts();
    for (std::optional<size_t> start = FirstLineSize(chunk); start;) {
      const std::optional<size_t> size = FirstLineSize(chunk.substr(*start));
      if (!size) break;
      const Result<bool> is_start =
          starts->Starts(WithoutLeadingMark(WithoutLineEnd(chunk.substr(*start, *size))));
      if (!is_start.ok()) break;
      if (*is_start) return start;
      *start += *size;
    }
    return std::nullopt;
  }

  bool Rewrite(std::string_view framed, Buffer<char>& out) const override {
    return AppendWithPlainLineEnds(framed, out);
  }

  std::string_view ExplainLength(std::string_view /*partial*/) const override { return why_long_; }

 private:
  using Role = RecordStarts::Role;

  Framed FrameLines(std::string_view text, FollowedBy followed_by,
                    Buffer<std::string_view>& records) const override {
    const std::shared_ptr<RecordStarts> starts = BorrowStarts();
    starts->Expect(text);
    RecordGatherer gatherer(records);
    Status error;
    ForEachLine(text, followed_by, [&](std::string_view line, size_t next) {
      if (!error.ok()) return;
      line = WithoutLeadingMark(line);
      const Result<bool> is_start = starts->Starts(line);
      if (!is_start.ok()) return void(error = is_start.status());
      const Role role =
          *is_start ? Role::kStarts : RoleOfOther(*starts, line, gatherer.first_line());
      if (role == Role::kForeign || role == Role::kDropped)
        return gatherer.Skip(line, next, role == Role::kForeign);
      if (role == Role::kStarts) gatherer.EndRecord();
      gatherer.Add(line, next);
    });
    if (followed_by != FollowedBy::kUnknown && gatherer.scanned() == text.size())
      gatherer.EndRecord();
    Framed framed = gatherer.framed();
    framed.error = std::move(error);
    return framed;
  }

  Status CheckWholeFile(std::string_view text) const override {
    if (!strays_.needs_a_start) return {};
    const std::shared_ptr<RecordStarts> starts = BorrowStarts();
    size_t lines = 0;
    bool has_start = false;
    ForEachLine(text, FollowedBy::kEndOfFile, [&](std::string_view line, size_t /*next*/) {
      ++lines;
      has_start = has_start || IsMatch(starts->Starts(line));
    });
    return has_start || lines < 2 ? Status() : Error("no line matches --record_start");
  }

  Role RoleOfOther(RecordStarts& starts, std::string_view line, std::string_view first) const {
    if (strays_.filter.IsComment(line)) return Role::kDropped;
    const Role role = starts.RoleOfOther(line, first);
    const bool is_stray =
        role == Role::kForeign || (role == Role::kContinues && first.data() == nullptr);
    if (!is_stray) return role;
    if (strays_.skips_blank && IsBlankLine(line)) return Role::kDropped;
    return strays_.skips_foreign ? Role::kForeign : Role::kStarts;
  }

  std::shared_ptr<RecordStarts> BorrowStarts() const {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) idle_.push_back(new_starts_());
    RecordStarts* const starts = idle_.back().release();
    idle_.pop_back();
    return {starts, [this](RecordStarts* returned) {
              returned->Expect({});
              const std::lock_guard returning(mutex_);
              idle_.emplace_back(returned);
            }};
  }

  const NewRecordStarts new_starts_;
  const Strays strays_;
  const std::string_view why_long_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<RecordStarts>> idle_;
};

// Ends before the first record that starts at `length` or later.
class PartStream final : public Stream {
 public:
  PartStream(std::unique_ptr<PeekableStream> source, const std::string& pattern, uint64_t length)
      : source_(std::move(source)), test_(pattern), end_(length) {}

  Result<size_t> Read(std::span<char> out) override {
    if (source_->position() >= end_) {
      SZL_ASSIGN_OR_RETURN(const std::string_view line, source_->PeekLine(kMaxRecordSize));
      SZL_ASSIGN_OR_RETURN(const bool is_start, test_.Starts(WithoutLineEnd(line)));
      if (line.empty() || is_start) return size_t{0};
      end_ = source_->position() + line.size();
    }
    return source_->Read(out.first(std::min<uint64_t>(out.size(), end_ - source_->position())));
  }

 private:
  const std::unique_ptr<PeekableStream> source_;
  PatternStarts test_;
  uint64_t end_;
};

}  // namespace

LineMatcher::LineMatcher(std::string_view pattern) : regex_(*Regex::Compile(pattern)) {}

void LineMatcher::Expect(std::string_view text) {
  context_.block.Reset(text);
  context_.block.Classify();
}

// Only valid UTF-8 may be searched, so the line is cut at its first invalid byte.
Result<bool> LineMatcher::Matches(std::string_view line) {
  line = WithoutLeadingMark(line);
  const bool is_ascii = context_.block.IsAscii(line.data()) || IsPlainAscii(line);
  if (!is_ascii && !simdjson::validate_utf8(line)) {
    size_t valid = 0;
    while (const size_t length = ValidSequenceLength(line.substr(valid))) valid += length;
    line = line.substr(0, valid);
  }
  if (!regex_->Search(context_, line, is_ascii)) return Error("{}", context_.cause.Message());
  return !regex_->match().empty();
}

Status OpenMultilineLog(OpenFile& file, const FormatOptions& options, NewRecordStarts new_starts) {
  if (!options.record_start.empty()) return OpenLogLines(file, options);
  MultilineFramer::Strays strays = {file.line_filter, options.skips_foreign_lines, true};
  return UseLineFramer(file, options,
                       std::make_unique<MultilineFramer>(std::move(new_starts), std::move(strays),
                                                         "no later line in it starts an entry"));
}

Status KeepRecordsOfPart(OpenFile& file, const FormatOptions& options) {
  PatternStarts test(options.record_start);
  while (options.starts_mid_file) {
    SZL_ASSIGN_OR_RETURN(const std::string_view line, file.stream->PeekLine(kMaxRecordSize));
    SZL_ASSIGN_OR_RETURN(const bool is_start, test.Starts(WithoutLineEnd(line)));
    if (line.empty() || is_start) break;
    file.stream->Skip(line.size());
    ++file.lines_taken;
  }
  file.Decode(std::make_unique<PartStream>(std::move(file.stream), options.record_start,
                                           *options.part_length));
  return {};
}

Result<std::unique_ptr<Framer>> NewMultilineFramer(const std::string& pattern, bool is_whole_file) {
  if (const auto regex = Regex::Compile(pattern); !regex.ok()) {
    return Error("--record_start is not a regular expression: {}", regex.status().message());
  }
  return std::make_unique<MultilineFramer>(
      [pattern] { return std::make_unique<PatternStarts>(pattern); },
      MultilineFramer::Strays{.needs_a_start = is_whole_file},
      "no line in it matches --record_start");
}

}  // namespace szl
