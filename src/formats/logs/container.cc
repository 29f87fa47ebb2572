// The logs of containers. A runtime writes each line of a container's output with its time and its
// stream, and cuts a long one into several, which are joined here into one record.
//
//   cri      2024-03-01T10:00:00.5Z stdout F message           P in place of F if it goes on
//   docker   {"log":"message\n","stream":"stdout","time":"…"}    no \n if it goes on
#include <algorithm>
#include <array>

#include "codec/json/document.h"
#include "formats/format.h"
#include "formats/framing/line_framer.h"
#include "formats/scanning.h"

namespace szl {
namespace {

// One line of the file. One that is not of the format is whole, and has no message.
struct Fragment {
  std::string_view message;  // As it is written.
  bool goes_on = false;
  bool is_stderr = false;
};

Fragment SplitCriLine(std::string_view line) {
  TakeWord(line);
  const std::string_view stream = TakeWord(line);
  const std::string_view tags = TakeWord(line);
  const bool is_tagged =
      (tags.starts_with('P') || tags.starts_with('F')) && (tags.size() == 1 || tags[1] == ':');
  if (!is_tagged || (stream != "stdout" && stream != "stderr")) return {};
  return {line, tags[0] == 'P', stream == "stderr"};
}

Fragment SplitDockerLine(std::string_view line) {
  size_t start = line.find(R"("log":)");
  if (start == std::string_view::npos ||
      (start = line.find('"', start + 6)) == std::string_view::npos)
    return {};
  bool has_escapes = false;
  const size_t end = FindClosingQuote(line, ++start, has_escapes);
  if (end == line.size()) return {};
  const std::string_view message = line.substr(start, end - start);
  const std::string_view before_n = message.substr(0, message.size() - 1);
  const size_t backslashes = before_n.size() - (before_n.find_last_not_of('\\') + 1);
  const auto names_stderr = [](std::string_view text) {
    return text.find(R"("stderr")") != std::string_view::npos;
  };
  return {message, !message.ends_with('n') || backslashes % 2 == 0,
          names_stderr(line.substr(end + 1)) || names_stderr(line.substr(0, start))};
}

// A record is framed as the lines from its first fragment to its last. Lines of the other stream
// may lie between them.
template <Fragment (*kSplit)(std::string_view)>
class FragmentFramer final : public LineFramer {
 public:
  explicit FragmentFramer(LineFilter filter) : filter_(std::move(filter)) {}

  // The record becomes its last line, with the whole message.
  bool Rewrite(std::string_view framed, Buffer<char>& out) const override {
    const size_t last_start = framed.rfind('\n') + 1;
    if (last_start == 0) return false;
    const Fragment last = kSplit(framed.substr(last_start));
    out.Append(std::string_view(&framed[last_start], last.message.data()));
    ForEachLine(framed.substr(0, last_start), Sequel::kUnknown,
                [&](std::string_view line, size_t /*next*/) {
                  if (const Fragment part = kSplit(line); part.is_stderr == last.is_stderr)
                    out.Append(part.message);
                });
    out.Append(framed.substr(last.message.data() - framed.data()));
    return true;
  }

 private:
  Framed FrameLines(std::string_view text, Sequel sequel,
                    Buffer<std::string_view>& records) const override {
    Framed framed;
    size_t settled_records = records.size();  // As many as there were when no record was last open.
    uint64_t lines = 0;
    Framed seen;                           // Only for its count of foreign lines.
    std::array<std::string_view, 2> open;  // Of each stream.
    ForEachLine(text, sequel, [&](std::string_view line, size_t next) {
      ++lines;
      line = WithoutLeadingMark(line);
      if (const Fragment fragment = kSplit(line); fragment.message.data() != nullptr) {
        std::string_view& record = open[fragment.is_stderr ? 1 : 0];
        framed.needs_rewriting |= !record.empty();
        record = {record.empty() ? line.data() : record.data(), line.data() + line.size()};
        if (!fragment.goes_on) records.Push(std::exchange(record, {}));
      } else if (!IsBlankLine(line) && !filter_.Skips(line, seen)) {
        records.Push(line);
      }
      if (!open[0].empty() || !open[1].empty()) return;
      framed.size = next;
      framed.line_ends = lines;
      framed.foreign_lines = seen.foreign_lines;
      settled_records = records.size();
    });
    if (sequel != Sequel::kEndOfFile) {
      records.Resize(settled_records);
      return framed;
    }
    // A container's output need not end with a line end.
    for (const std::string_view record : open) {
      if (!record.empty()) records.Push(record);
    }
    framed.size = text.size();
    framed.foreign_lines = seen.foreign_lines;
    return framed;
  }

  const LineFilter filter_;
};

template <Fragment (*kSplit)(std::string_view)>
Status OpenFragments(OpenFile& file, const FormatOptions& options) {
  file.source.dialect.joins_fragments = true;
  return UseLineFramer(file, options, std::make_unique<FragmentFramer<kSplit>>(file.line_filter));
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
    pieces_[kStream] = TakeWord(rest);
    const Fragment fragment = SplitCriLine(record);
    if (fragment.goes_on && !AcceptFragment(context, "cri")) return false;
    pieces_[kMessage] = fragment.message;
    return pieces_[kMessage].data() != nullptr ||
           Misfit(context, "cri", "stream", record, pieces_[kStream].data());
  }
};

class DockerParser final : public ContainerParser {
 public:
  explicit DockerParser(const ParserOptions& /*options*/) {}

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    if (!document_.Parse(record, context.cause)) return false;
    DropTexts();
    pieces_.assign(pieces_.size(), {});
    if (document_.KindOf(JsonDocument::kRoot) == JsonKind::kObject) {
      document_.ForEachMember(
          JsonDocument::kRoot, [&](JsonDocument::Token name, JsonDocument::Token value) {
            const std::string_view key = document_.Scalar(name).content();
            if (document_.KindOf(value) == JsonKind::kString &&
                (key == "log" || key == "stream" || key == "time")) {
              pieces_[key == "log"    ? kMessage
                      : key == "time" ? kTime
                                      : kStream] = document_.Scalar(value).Unescaped(NewText());
            }
            return true;
          });
    }
    std::string_view& message = pieces_[kMessage];
    if (message.data() == nullptr)
      return context.Undefined("{text} has no member \"log\", which the format `docker` needs",
                               record);
    if (!message.ends_with('\n') && !AcceptFragment(context, "docker")) return false;
    message = WithoutLineEnd(message);
    return true;
  }

 private:
  JsonDocument document_;
};

bool BeginsCri(std::string_view line) {
  TakeWord(line);
  return line.starts_with("stdout") || line.starts_with("stderr");
}

bool BeginsDocker(std::string_view line) { return line.starts_with(R"({"log":)"); }

// Log shippers keep Docker's members, but add their own or drop the line ends. Theirs is plain
// JSON.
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
  return has_only_dockers && !std::ranges::all_of(lines, &Fragment::goes_on, SplitDockerLine);
}

}  // namespace

extern const Format kCriFormat = {.name = "cri",
                                  .summary = "Kubernetes container logs",
                                  .new_parser = NewParser<CriParser>,
                                  .open = OpenFragments<SplitCriLine>,
                                  .begins = BeginsCri,
                                  .can_start_at_any_line = false};

extern const Format kDockerFormat = {.name = "docker",
                                     .summary = "Docker's json-file logs",
                                     .new_parser = NewParser<DockerParser>,
                                     .open = OpenFragments<SplitDockerLine>,
                                     .recognize = LooksLikeDocker,
                                     .begins = BeginsDocker,
                                     .can_start_at_any_line = false};

}  // namespace szl
