// The access logs of Apache and nginx: the common and combined formats, or --log_format.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "codec/time/unix_time.h"
#include "formats/format.h"
#include "formats/logs/log_layout.h"
#include "formats/scanning.h"
#include "simd/dispatch.h"

namespace szl {
namespace {

// The common format ends after the size. Many sites add fields after the agent.
constexpr std::string_view kCombinedLayout =
    R"(%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i")";

constexpr size_t kLongestTime = 256;

// Empty parts do not count, since a day may be padded with a space.
size_t CountParts(std::string_view text, std::string_view separator) {
  size_t count = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find(separator, at), text.size());
    count += end > at ? 1 : 0;
    at = end + separator.size();
  }
  return count;
}

class AccessLogParser final : public RecordParser {
 public:
  AccessLogParser(LogLayout layout, const ParserOptions& options)
      : layout_(std::move(layout)), is_usual_(options.log_format.empty()) {
    std::vector<std::string> names;
    for (const LogLayout::Item& item : layout_.items) {
      names.push_back(item.name);
      parts_.push_back(item.literal.empty() ? 1 : CountParts(item.shape, item.literal));
    }
    const auto find = [&](std::string_view name) -> size_t {
      return std::ranges::find(names, name) - names.begin();
    };
    // The parts of the request follow the layout's own fields, unless it has them too.
    const auto derive = [&](std::string_view name, size_t& piece) {
      if (find(name) < names.size()) return;
      if (options.KindWanted(name)) piece = names.size();
      names.emplace_back(name);
    };
    const size_t count = names.size();
    if (find("request") < count) {
      request_ = find("request");
      derive("method", method_);
    }
    if (find("request_uri") < count) target_ = find("request_uri");
    if (request_ != kNone || target_ != kNone) {
      derive("path", path_);
      derive("query", query_);
    }
    if (request_ != kNone) derive("protocol", protocol_);
    splits_request_ = (method_ & path_ & query_ & protocol_) != kNone;
    wants_tail_ = options.KindWanted("referer") || options.KindWanted("agent");
    SetNames(Fields::kFixed, std::move(names));
  }

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    DropTexts();
    return simd::Dispatch([&]<class Chunk>() SZL_SIMD_KERNEL {
      if (!(is_usual_ ? SplitUsual<Chunk>(context, record) : SplitByLayout<Chunk>(context, record)))
        return false;
      if (splits_request_) SplitRequest();
      return true;
    });
  }

  // Neighbouring lines mostly have the same stamp.
  std::optional<uint64_t> ReadTime(const Context& /*context*/, size_t piece,
                                   TimeZone& zone) override {
    const std::string_view text = pieces_[piece];
    if (text == stamp_) return time_;
    stamp_ = text;
    if (piece < layout_.items.size() && !layout_.items[piece].time_format.empty()) {
      const LogLayout::Item& item = layout_.items[piece];
      return time_ = ParseFormattedTime(item.time_format, text, item.is_utc ? utc_ : zone);
    }
    time_ = ParseTime(text, zone);
    if (!time_) time_ = ParseUnixTime(text, GuessUnixUnit(text));
    return time_;
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    const std::string& name = names()[piece];
    if (name == "time") return Kind::kTime;
    if (name == "status" || name == "size") return Kind::kInt;
    return is_usual_ || piece >= layout_.items.size() ? std::optional(Kind::kString) : std::nullopt;
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;
  enum UsualPiece : uint8_t {
    kAddress,
    kIdent,
    kUser,
    kTime,
    kRequest,
    kStatus,
    kSize,
    kReferer,
    kAgent
  };

  // Sets a piece to the text from `at` up to `literal`, and moves past that.
  template <class Chunk>
  [[gnu::always_inline]] bool TakeUntil(std::string_view literal, std::string_view record,
                                        size_t& at, size_t piece) {
    bool has_escapes = false;
    size_t end = at;
    for (;; ++end) {
      end = literal[0] == '"' ? FindClosingQuote<Chunk>(record, end, has_escapes)
                              : FindAny<Chunk>(record, end, literal[0]);
      if (end + literal.size() > record.size()) return false;
      if (std::equal(literal.begin() + 1, literal.end(), &record[end] + 1)) break;
    }
    const std::string_view text(record.data() + at, end - at);
    pieces_[piece] = has_escapes ? UndoBackslashes(text, NewText()) : UnlessDash(text);
    at = end + literal.size();
    return true;
  }

  template <class Chunk>
  [[gnu::always_inline]] bool SplitByLayout(Context& context, std::string_view record) {
    if (!record.starts_with(layout_.prefix))
      return Misfit(context, "combined", names()[0], record, record.data());
    size_t at = layout_.prefix.size();
    for (size_t i = 0; i < layout_.items.size(); ++i) {
      const std::string& literal = layout_.items[i].literal;
      const size_t start = at;
      if (literal.empty()) {
        pieces_[i] = UnlessDash(record.substr(at));
      } else if (!TakeUntil<Chunk>(literal, record, at, i)) {
        return Misfit(context, "combined", names()[i], record, record.data() + at);
      } else if (parts_[i] > 1) {
        const auto text = [&] { return record.substr(start, at - literal.size() - start); };
        while (CountParts(text(), literal) < parts_[i]) {
          if (!TakeUntil<Chunk>(literal, record, at, i) || at - start > kLongestTime)
            return Misfit(context, "combined", names()[i], record, record.data() + at);
        }
        pieces_[i] = text();
      } else if (layout_.items[i].may_be_list && literal[0] == ' ') {
        if (!TakeRestOfList<Chunk>(literal, record, start, at, i))
          return Misfit(context, "combined", names()[i], record, record.data() + at);
      }
    }
    return true;
  }

  // If nginx has tried several servers, each of its `upstream_` variables is a list such as
  // "502, 200" or "502 : 200". `at` is past the first item's `literal`, which starts with a space.
  template <class Chunk>
  [[gnu::always_inline]] bool TakeRestOfList(std::string_view literal, std::string_view record,
                                             size_t start, size_t& at, size_t piece) {
    while (record.substr(start, at - literal.size() - start).ends_with(',') ||
           (literal.size() == 1 && record.substr(at).starts_with(": "))) {
      at += record.substr(at).starts_with(": ") ? 2 : 0;
      if (!TakeUntil<Chunk>(literal, record, at, piece)) return false;
      pieces_[piece] = record.substr(start, at - literal.size() - start);
    }
    return true;
  }

  // The same for kCombinedLayout, with its literals as constants.
  template <class Chunk>
  [[gnu::always_inline]] bool SplitUsual(Context& context, std::string_view record) {
    size_t at = 0;
    const auto misfit = [&](UsualPiece piece) {
      return Misfit(context, "combined", names()[piece], record, record.data() + at);
    };
    if (!TakeUntil<Chunk>(" ", record, at, kAddress)) return misfit(kAddress);
    if (record.substr(at).starts_with("- - [")) [[likely]] {
      pieces_[kIdent] = pieces_[kUser] = {};
      at += 5;
    } else {
      if (!TakeUntil<Chunk>(" ", record, at, kIdent)) return misfit(kIdent);
      if (!TakeUntil<Chunk>(" [", record, at, kUser)) return misfit(kTime);
      // A user's name may have a space, but so it seems to if the line starts with another field.
      if (!pieces_[kIdent].empty() && pieces_[kUser].find(' ') != std::string_view::npos) {
        return context.Undefined(
            "{text} has more fields before its time than the format `combined`; give --log_format",
            record);
      }
    }
    if (!TakeUntil<Chunk>("] \"", record, at, kTime)) return misfit(kTime);
    if (!TakeUntil<Chunk>("\" ", record, at, kRequest)) return misfit(kRequest);
    const std::string_view status = record.substr(at, 4);
    if (status.size() == 4 && status[3] == ' ' &&
        std::all_of(status.begin(), status.end() - 1, absl::ascii_isdigit)) [[likely]] {
      pieces_[kStatus] = status.substr(0, 3);
      at += 4;
    } else if (!status.starts_with("- ") || !TakeUntil<Chunk>(" ", record, at, kStatus)) {
      return misfit(kStatus);
    }
    const size_t size_end = FindAny<Chunk>(record, at, ' ');
    pieces_[kSize] = UnlessDash({record.data() + at, size_end - at});
    if (!wants_tail_) return true;

    pieces_[kReferer] = pieces_[kAgent] = {};
    if (!record.substr(size_end).starts_with(" \"")) return true;
    at = size_end + 2;
    if (!TakeUntil<Chunk>("\" \"", record, at, kReferer)) return misfit(kReferer);
    return TakeUntil<Chunk>("\"", record, at, kAgent) || misfit(kAgent);
  }

  void SplitRequest() {
    const RequestLine request(request_ == kNone ? std::string_view() : pieces_[request_]);
    const std::string_view target = target_ == kNone ? request.target : pieces_[target_];
    const size_t mark = target.find('?');
    if (method_ != kNone) pieces_[method_] = request.method;
    if (path_ != kNone) pieces_[path_] = target.substr(0, mark);
    if (query_ != kNone)
      pieces_[query_] =
          mark == std::string_view::npos ? std::string_view() : target.substr(mark + 1);
    if (protocol_ != kNone) pieces_[protocol_] = request.protocol;
  }

  LogLayout layout_;
  std::vector<size_t> parts_;  // For each item: into how many its own literal would cut it.
  bool is_usual_;
  bool wants_tail_;
  bool splits_request_;

  // Places among the pieces.
  size_t request_ = kNone;
  size_t target_ = kNone;
  size_t method_ = kNone;
  size_t path_ = kNone;
  size_t query_ = kNone;
  size_t protocol_ = kNone;

  TimeZone utc_ = TimeZone::Utc();
  std::string stamp_;
  std::optional<uint64_t> time_;
};

Result<std::unique_ptr<RecordParser>> NewAccessLogParser(const ParserOptions& options) {
  SZL_ASSIGN_OR_RETURN(
      LogLayout layout,
      LogLayout::Parse(options.log_format.empty() ? kCombinedLayout : options.log_format));
  return std::make_unique<AccessLogParser>(std::move(layout), options);
}

}  // namespace

extern const Format kCombinedFormat = {.name = "combined",
                                       .summary = "Apache and nginx access logs",
                                       .new_parser = NewAccessLogParser};

}  // namespace szl
