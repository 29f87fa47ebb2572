// AWS's VPC flow logs: cells between spaces. A file in S3 starts with a header. Records from
// anywhere else have none, and are taken to be of the default format.
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "codec/time/unix_time.h"
#include "formats/columns.h"
#include "formats/framing/line_framer.h"
#include "formats/scanning.h"

namespace szl {
namespace {

constexpr auto kDefaultFlowFields = std::to_array<std::string_view>(
    {"version", "account-id", "interface-id", "srcaddr", "dstaddr", "srcport", "dstport",
     "protocol", "packets", "bytes", "start", "end", "action", "log-status"});

constexpr auto kIntFlowFields = std::to_array<std::string_view>(
    {"version", "srcport", "dstport", "protocol", "packets", "bytes", "tcp-flags", "traffic-path"});

// Names that plain words are not taken for.
constexpr auto kTellingFlowFields = std::to_array<std::string_view>(
    {"srcaddr", "dstaddr", "srcport", "dstport", "interface-id", "vpc-id", "log-status"});

// Every record has a digit or a capital, and a header has neither.
bool IsFlowHeader(std::string_view line) {
  return line.find_first_not_of("abcdefghijklmnopqrstuvwxyz- ") == std::string_view::npos &&
         std::ranges::any_of(kTellingFlowFields,
                             [&](std::string_view name) { return line.find(name) != line.npos; });
}

std::string_view WithoutEndSpaces(std::string_view line) {
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

bool IsDefaultFlowRecord(std::string_view line) {
  line = WithoutEndSpaces(line);
  return line.starts_with("2 ") && line.find(" eni-") != std::string_view::npos &&
         std::ranges::count(line, ' ') + 1 == kDefaultFlowFields.size();
}

// Each of the files that were joined into one brings its header.
class FlowFramer final : public LineFramer {
 public:
  explicit FlowFramer(LineFilter filter) : filter_(std::move(filter)) {}

  Status Apply(std::string_view header, InputSource& source) const override {
    source.columns = absl::StrSplit(std::string(header), ' ', absl::SkipEmpty());
    return {};
  }

 private:
  Framed FrameLines(std::string_view text, FollowedBy followed_by,
                    Buffer<std::string_view>& records) const override {
    Framed framed;
    ForEachLine(text, followed_by, [&](std::string_view line, size_t next) {
      framed.size = next;
      ++framed.line_ends;
      line = WithoutLeadingMark(line);
      if (IsFlowHeader(line)) {
        framed.directives.push_back({records.size(), line});
      } else if (!IsBlankLine(line) && !filter_.Skips(line, framed)) {
        records.Push(line);
      }
    });
    return framed;
  }

  const LineFilter filter_;
};

class FlowParser final : public RecordParser {
 public:
  explicit FlowParser(const ParserOptions& /*options*/) { TakeNames(nullptr); }

  bool Parse(Context& context, std::string_view record, const InputSource* source) override {
    if (const uint64_t id = source == nullptr ? 0 : source->id; std::exchange(source_id_, id) != id)
      TakeNames(source);
    record = WithoutEndSpaces(record);
    const size_t cells = ForEachCell(record, ' ', [&](size_t column, std::string_view cell) {
      if (column < columns_) pieces_[column] = UnlessDash(cell);
    });
    if (start_ < columns_) pieces_.back() = pieces_[start_];
    return cells == columns_ ||
           context.Undefined("the line has {0} cells, but this flow log has {1} fields",
                             static_cast<int64_t>(cells), static_cast<int64_t>(columns_));
  }

  std::optional<uint64_t> ReadTime(const Context& /*context*/, size_t piece,
                                   TimeZone& /*zone*/) override {
    return ParseUnixTime(pieces_[piece], UnixUnit::kSecond);
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    const std::string& name = names()[piece];
    if (name == "start" || name == "end" || name == "time") return Kind::kTime;
    return std::ranges::count(kIntFlowFields, name) != 0 ? Kind::kInt : Kind::kString;
  }

  bool WasForeign() const override { return false; }

 private:
  // `time` is another name for `start`.
  void TakeNames(const InputSource* source) {
    std::vector<std::string> names(kDefaultFlowFields.begin(), kDefaultFlowFields.end());
    if (source != nullptr && !source->columns.empty()) names = source->columns;
    columns_ = names.size();
    start_ = std::ranges::find(names, "start") - names.begin();
    if (start_ < columns_) names.emplace_back("time");
    SetNames(Fields::kFromDirective, std::move(names));
  }

  uint64_t source_id_ = 0;
  size_t columns_ = 0;
  size_t start_ = 0;
};

}  // namespace

extern const Format kVpcFlowFormat = {
    .name = "vpc_flow",
    .summary = "AWS's VPC flow logs",
    .new_parser = NewParser<FlowParser>,
    .open =
        [](OpenFile& file, const FormatOptions& options) {
          return UseLineFramer(file, options, std::make_unique<FlowFramer>(file.line_filter));
        },
    .recognize =
        [](std::span<const std::string_view> lines) {
          return IsFlowHeader(lines[0]) || IsDefaultFlowRecord(lines[0]);
        },
    .can_start_at_any_line = false};

}  // namespace szl
