// The logs of containers. A runtime writes each line of a container's output with its time and its
// stream, and cuts a long one into several, which are joined here into one record.
//
//   cri      2024-03-01T10:00:00.5Z stdout F message           P in place of F if it goes on
//   docker   {"log":"message\n","stream":"stdout","time":"…"}    no \n if it goes on
#include <algorithm>
#include <array>

#include "codec/json/shapes.h"
#include "formats/format.h"
#include "formats/framing/line_framer.h"
#include "formats/framing/multiline_framer.h"
#include "formats/scanning.h"
#include "intrinsics/text/find_text.h"

namespace szl {
namespace {

constexpr size_t kCriStreamSize = std::string_view("stdout").size();

// One line of the file. One that is not of the format has no message.
struct Fragment {
  bool is_whole() const { return message.data() != nullptr && !goes_on; }

  std::string_view message;  // As it is written.
  bool goes_on = false;
  bool is_stderr = false;
  bool is_escaped = false;  // The message is JSON's text, which has its own line end.
};

// Finding Docker's stream takes a search, so it is done only where lines must be joined.
enum class Wanted : uint8_t { kMessage, kAll };
using Splitter = Fragment (*)(std::string_view line, Wanted wanted);

[[gnu::always_inline]] inline Fragment SplitCriLine(std::string_view line, Wanted /*wanted*/) {
  TakeWord(line);
  const bool is_stderr = line.starts_with("stderr ");
  if (!is_stderr && !line.starts_with("stdout ")) return {};
  line.remove_prefix(kCriStreamSize + 1);
  if (line.starts_with("F ")) [[likely]]
    return {line.substr(2), /*goes_on=*/false, is_stderr};
  const std::string_view tags = TakeWord(line);
  const bool is_tagged =
      (tags.starts_with('P') || tags.starts_with('F')) && (tags.size() == 1 || tags[1] == ':');
  return is_tagged ? Fragment{line, tags[0] == 'P', is_stderr} : Fragment();
}

[[gnu::always_inline]] inline Fragment SplitDockerLine(std::string_view line, Wanted wanted) {
  constexpr std::string_view kUsualStart = R"({"log":")";
  size_t start = kUsualStart.size() - 1;
  if (!line.starts_with(kUsualStart) &&
      ((start = line.find(R"("log":)")) == std::string_view::npos ||
       (start = line.find('"', start + 6)) == std::string_view::npos))
    return {};
  const size_t end = simd::Dispatch([line, from = ++start]<class Chunk>() SZL_SIMD_KERNEL {
    bool has_escapes = false;
    return FindClosingQuote<Chunk>(line, from, has_escapes);
  });
  if (end == line.size()) return {};
  const std::string_view message = line.substr(start, end - start);
  const std::string_view before_n = message.substr(0, message.size() - 1);
  const size_t backslashes = before_n.size() - (before_n.find_last_not_of('\\') + 1);
  const auto names_stderr = [](std::string_view text) {
    constexpr std::string_view kName = R"("stderr")";
    return text.size() >= kName.size() && FindShort(text, kName) != kNotFound;
  };
  return {message, !message.ends_with('n') || backslashes % 2 == 0,
          wanted == Wanted::kAll &&
              (names_stderr(line.substr(end + 1)) || names_stderr(line.substr(0, start))),
          /*is_escaped=*/true};
}

// --record_start is matched against the container's own output, not the runtime's wrapper.
Result<bool> StartsEvent(LineMatcher& matcher, const Fragment& fragment) {
  std::string text;
  return matcher.Matches(fragment.is_escaped
                             ? WithoutLineEnd(UndoBackslashes(fragment.message, text))
                             : fragment.message);
}

// The record that each stream is in the middle of, as the lines from its first to its latest.
class OpenStreams {
 public:
  bool empty() const { return streams_[0].lines.empty() && streams_[1].lines.empty(); }
  bool IsInMessage(const Fragment& next) const { return streams_[next.is_stderr ? 1 : 0].goes_on; }

  // Returns whether the record has earlier lines.
  bool Add(std::string_view line, const Fragment& fragment) {
    Open& open = streams_[fragment.is_stderr ? 1 : 0];
    const bool has_earlier = !open.lines.empty();
    open = {{has_earlier ? open.lines.data() : line.data(), line.data() + line.size()},
            fragment.goes_on};
    return has_earlier;
  }

  // In the order of their first lines. Unless `is_at_end`, one that is inside a message stays open.
  void Close(Buffer<std::string_view>& records, bool is_at_end = false) {
    const size_t first = std::less()(streams_[1].lines.data(), streams_[0].lines.data()) ? 1 : 0;
    for (Open* open : {&streams_[first], &streams_[1 - first]}) {
      if (!open->lines.empty() && (is_at_end || !open->goes_on))
        records.Push(std::exchange(*open, {}).lines);
    }
  }

 private:
  struct Open {
    std::string_view lines;
    bool goes_on = false;
  };
  std::array<Open, 2> streams_;
};

// A record is framed as the lines from its first fragment to its last. Lines of the other stream
// may lie between them. It is one message, or with --record_start all those of its stream until the
// next that matches.
template <Splitter kSplit>
class FragmentFramer final : public LineFramer {
 public:
  FragmentFramer(LineFilter filter, std::string record_start)
      : filter_(std::move(filter)), record_start_(std::move(record_start)) {}

  // Joins the fragments: keeps one line's wrapper, and replaces its message with the whole text.
  bool Rewrite(std::string_view framed, Buffer<char>& out) const override {
    const size_t last_start = framed.rfind('\n') + 1;
    if (last_start == 0) return false;
    // A message has the time of its last part, and an event that of its first message.
    const std::string_view kept = record_start_.empty()
                                      ? framed.substr(last_start)
                                      : WithoutLineEnd(framed.substr(0, framed.find('\n') + 1));
    const Fragment own = kSplit(kept, Wanted::kAll);
    out.Append(std::string_view(kept.data(), own.message.data()));
    bool needs_line_end = false;
    ForEachLine(framed, FollowedBy::kEndOfFile, [&](std::string_view line, size_t /*next*/) {
      const Fragment part = kSplit(line, Wanted::kAll);
      if (part.message.data() == nullptr || part.is_stderr != own.is_stderr) return;
      if (std::exchange(needs_line_end, !part.goes_on && !part.is_escaped)) out.Push('\n');
      out.Append(part.message);
    });
    out.Append(std::string_view(own.message.end(), kept.end()));
    return true;
  }

 private:
  Framed FrameLines(std::string_view text, FollowedBy followed_by,
                    Buffer<std::string_view>& records) const override {
    std::optional<LineMatcher> matcher;
    if (!record_start_.empty()) matcher.emplace(record_start_);
    OpenStreams open;
    Framed scanned;
    struct {  // As things were when no record was last open.
      size_t size = 0;
      uint64_t line_ends = 0;
      ForeignLines foreign_lines;
      size_t records;
    } settled = {.records = records.size()};
    const auto settle = [&] {
      if (open.empty())
        settled = {scanned.size, scanned.line_ends, scanned.foreign_lines, records.size()};
    };
    ForEachLine(text, followed_by, [&](std::string_view line, size_t next) {
      if (matcher && !scanned.error.ok()) return;
      line = WithoutLeadingMark(line);
      if (!matcher && open.empty() && kSplit(line, Wanted::kMessage).is_whole()) [[likely]] {
        records.Push(line);
      } else if (const Fragment fragment = kSplit(line, Wanted::kAll);
                 fragment.message.data() != nullptr) {
        if (matcher && !open.IsInMessage(fragment)) {
          const Result<bool> starts = StartsEvent(*matcher, fragment);
          scanned.error = starts.status();
          if (IsMatch(starts)) open.Close(records);
          settle();
        }
        scanned.needs_rewriting |= open.Add(line, fragment);
        if (!matcher) open.Close(records);
      } else if (!IsBlankLine(line) && !filter_.Skips(line, scanned)) {
        records.Push(line);
      }
      scanned.size = next;
      ++scanned.line_ends;
      settle();
    });
    // A container's output need not end with a line end.
    if (followed_by != FollowedBy::kUnknown && scanned.size == text.size() && scanned.error.ok())
      open.Close(records, followed_by == FollowedBy::kEndOfFile);
    settle();
    records.Resize(settled.records);
    scanned.size = settled.size;
    scanned.line_ends = settled.line_ends;
    scanned.foreign_lines = settled.foreign_lines;
    return scanned;
  }

  // With a pattern, a guess is the next line that starts an event.
  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    std::optional<size_t> start = FirstLineSize(chunk);
    if (record_start_.empty()) return start;
    LineMatcher matcher(record_start_);
    while (const std::optional<size_t> size = start ? FirstLineSize(chunk.substr(*start)) : start) {
      const Fragment fragment =
          kSplit(WithoutLineEnd(chunk.substr(*start, *size)), Wanted::kMessage);
      if (fragment.message.data() != nullptr && IsMatch(StartsEvent(matcher, fragment)))
        return start;
      *start += *size;
    }
    return std::nullopt;
  }

  Status CheckWholeFile(std::string_view text) const override {
    if (record_start_.empty() || std::ranges::count(text, '\n') < 2) return {};
    // The guess passes over the first line, so it is shown an empty one first.
    std::string lines = '\n' + std::string(text) + '\n';
    const size_t size = lines.size();
    lines.append(kTextPadding, '\0');
    return GuessBoundary({lines.data(), size}) ? Status()
                                               : Error("no message matches --record_start");
  }

  const LineFilter filter_;
  const std::string record_start_;
};

template <Splitter kSplit>
Status OpenFragments(OpenFile& file, const FormatOptions& options) {
  file.source.dialect.joins_fragments = true;
  return UseLineFramer(
      file, options,
      std::make_unique<FragmentFramer<kSplit>>(file.line_filter, options.record_start));
}

class ContainerParser : public RecordParser {
 public:
  std::optional<Kind> KindOf(size_t piece) const final {
    return piece == kTime ? Kind::kTime : Kind::kString;
  }

 protected:
  enum Piece : uint8_t { kTime, kStream, kMessage };
  ContainerParser() { SetNames(Fields::kFixed, {"time", "stream", "message"}); }

  // For a line whose message goes on in a later one, unless the file has ended.
  static bool AcceptFragment(Context& context, std::string_view format) {
    return context.source == nullptr || context.source->dialect.joins_fragments ||
           context.Undefined(
               "the message goes on in a later line; give --format={note} to join them", "",
               format);
  }
};

class CriParser final : public ContainerParser {
 public:
  explicit CriParser(const ParserOptions& /*options*/) {}

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    std::string_view rest = record;
    pieces_[kTime] = TakeWord(rest);
    const Fragment fragment = SplitCriLine(record, Wanted::kAll);
    if (fragment.message.data() == nullptr)
      return Misfit(context, "cri", "stream", record, rest.data());
    pieces_[kStream] = rest.substr(0, kCriStreamSize);
    pieces_[kMessage] = fragment.message;
    return !fragment.goes_on || AcceptFragment(context, "cri");
  }
};

class DockerParser final : public ContainerParser {
 public:
  explicit DockerParser(const ParserOptions& /*options*/) {}

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    if (!shapes_.Parse(record, document_, context.cause)) return false;
    std::array<JsonNode, 3> nodes;
    if (document_.KindOf(JsonDocument::kRoot) == JsonKind::kObject) {
      document_.ForEachMember(JsonDocument::kRoot,
                              [&](JsonDocument::Token name, JsonDocument::Token value) {
                                const std::string_view key = document_.Scalar(name).content();
                                if (document_.KindOf(value) != JsonKind::kString) return true;
                                if (key == "log") nodes[kMessage] = document_.Scalar(value);
                                if (key == "stream") nodes[kStream] = document_.Scalar(value);
                                if (key == "time") nodes[kTime] = document_.Scalar(value);
                                return true;
                              });
    }
    if (!nodes[kMessage].is_string())
      return context.Undefined("{text} has no member \"log\", which the format `docker` needs",
                               record);
    for (const Piece piece : {kTime, kStream})
      pieces_[piece] =
          nodes[piece].is_string() ? nodes[piece].Unescaped(unescaped_[piece]) : std::string_view();
    // A message whose only escape is its line end needs no copy.
    std::string_view& message = pieces_[kMessage] = nodes[kMessage].content();
    if (message.ends_with("\\n") && message.find('\\') == message.size() - 2) {
      message.remove_suffix(2);
      return true;
    }
    message = UnescapeJson(message, unescaped_[kMessage]);
    if (!message.ends_with('\n') && !AcceptFragment(context, "docker")) return false;
    message = WithoutLineEnd(message);
    return true;
  }

 private:
  JsonShapes shapes_;
  JsonDocument document_;
  std::array<std::string, 3> unescaped_;
};

bool BeginsCri(std::string_view line) {
  TakeWord(line);
  return line.starts_with("stdout") || line.starts_with("stderr");
}

bool BeginsDocker(std::string_view line) { return line.starts_with(R"({"log":)"); }

// Log shippers keep Docker's members, but add their own or drop the line ends. Their output is read
// as plain JSON.
bool LooksLikeDocker(std::span<const std::string_view> lines) {
  JsonDocument document;
  Cause cause;
  if (!BeginsDocker(lines[0]) || !document.Parse(lines[0], cause) ||
      lines[0].find(R"("stream":)") == std::string_view::npos)
    return false;
  bool has_only_dockers = true;
  document.ForEachMember(JsonDocument::kRoot, [&](JsonDocument::Token name, JsonDocument::Token) {
    const std::string_view key = document.Scalar(name).content();
    return has_only_dockers = key == "log" || key == "stream" || key == "time" || key == "attrs";
  });
  return has_only_dockers && std::ranges::any_of(lines, [](std::string_view line) {
           return !SplitDockerLine(line, Wanted::kMessage).goes_on;
         });
}

}  // namespace

extern const Format kCriFormat = {.name = "cri",
                                  .summary = "Kubernetes container logs",
                                  .new_parser = NewParser<CriParser>,
                                  .open = OpenFragments<SplitCriLine>,
                                  .begins = BeginsCri,
                                  .can_start_at_any_line = false,
                                  .finds_own_starts = true};

extern const Format kDockerFormat = {.name = "docker",
                                     .summary = "Docker's json-file logs",
                                     .new_parser = NewParser<DockerParser>,
                                     .open = OpenFragments<SplitDockerLine>,
                                     .recognize = LooksLikeDocker,
                                     .begins = BeginsDocker,
                                     .can_start_at_any_line = false,
                                     .finds_own_starts = true};

}  // namespace szl
