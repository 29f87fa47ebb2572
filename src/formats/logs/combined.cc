// The access logs of Apache and nginx: the common and combined formats, or --log_format.
#include <absl/strings/ascii.h>

#include <algorithm>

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

// Such as "192.0.2.1" or "::1", or a list of them.
bool IsAddresses(std::string_view text) {
  return text.find_first_not_of("0123456789abcdefABCDEF.:, ") == std::string_view::npos &&
         text.find_first_of(".:") != std::string_view::npos;
}

bool Holds(LogLayout::Content content, std::string_view text) {
  if (content == LogLayout::Content::kWord) return text.find(' ') == std::string_view::npos;
  return content != LogLayout::Content::kNumber ||
         text.find_first_not_of("0123456789.") == std::string_view::npos;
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
    first_rare_ = names.size();
    if (is_usual_)
      names.insert(names.end(), {"server_name", "server_port", "http_x_forwarded_for"});
    wants_forwarded_ = options.KindWanted("http_x_forwarded_for").has_value();
    wants_tail_ = wants_forwarded_ || options.KindWanted("referer") || options.KindWanted("agent");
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
    return time_ = ParseAnyTime(text, zone);
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    const std::string& name = names()[piece];
    if (name == "time") return Kind::kTime;
    if (name == "status" || name == "size" || (is_usual_ && name == "server_port"))
      return Kind::kInt;
    return is_usual_ || piece >= layout_.items.size() ? std::optional(Kind::kString) : std::nullopt;
  }

  bool IsRare(size_t piece) const override { return piece >= first_rare_; }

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

  // Offsets from `first_rare_`.
  enum RarePiece : uint8_t { kServerName, kServerPort, kForwardedFor };

  // Sets a piece to the text from `at` up to `literal`, and moves past that. The first `least`
  // bytes are the piece's in any case.
  template <class Chunk>
  [[gnu::always_inline]] bool TakeUntil(std::string_view literal, const LineScanner<Chunk>& scanner,
                                        size_t& at, size_t piece, size_t least = 0) {
    const std::string_view record = scanner.line();
    bool has_escapes = false;
    size_t end = at + least;
    for (;; ++end) {
      end = literal[0] == '"' ? scanner.FindQuote(end, has_escapes) : scanner.Find(end, literal[0]);
      if (end + literal.size() > record.size()) return false;
      if (std::equal(literal.begin() + 1, literal.end(), &record[end] + 1)) break;
    }
    const std::string_view text(record.data() + at, end - at);
    pieces_[piece] = has_escapes ? UndoBackslashes(text, NewText()) : UnlessDash(text);
    at = end + literal.size();
    return true;
  }

  // Servers escape every variable, whether or not the layout has it in quotes.
  void UndoEscapes(size_t piece) {
    if (pieces_[piece].find('\\') != std::string_view::npos)
      pieces_[piece] = UndoBackslashes(pieces_[piece], NewText());
  }

  // Backtracks: if the items after a variable that may contain spaces do not match, that variable
  // takes one more word.
  template <class Chunk>
  [[gnu::always_inline]] bool SplitByLayout(Context& context, std::string_view record) {
    constexpr int kMostSpaces = 64;
    if (!record.starts_with(layout_.prefix))
      return Misfit(context, "combined", names()[0], record, record.data());
    const bool has_escapes = FindAny<Chunk>(record, 0, '\\') < record.size();
    struct {
      size_t item = kNone;
      size_t start = 0;
      size_t size = 0;
    } spaced;
    const LineScanner<Chunk> scanner(record);
    int retries = 0;
    size_t at = layout_.prefix.size();
    for (size_t i = 0; i < layout_.items.size(); ++i) {
      const LogLayout::Item& item = layout_.items[i];
      const size_t start = at;
      const size_t least = i == spaced.item ? spaced.size + 1 : 0;
      if (TakeItem(scanner, at, i, least) &&
          (spaced.item == kNone || Holds(item.content, pieces_[i]))) [[likely]] {
        if (has_escapes && !item.literal.starts_with('"')) UndoEscapes(i);
        if (item.content == LogLayout::Content::kSpaced && item.literal.starts_with(' '))
          spaced = {i, start, at - item.literal.size() - start};
        continue;
      }
      if (retries++ == 0) Misfit(context, "combined", names()[i], record, record.data() + start);
      if (spaced.item >= i || retries > kMostSpaces) return false;
      at = spaced.start;
      i = spaced.item - 1;
    }
    return true;
  }

  template <class Chunk>
  [[gnu::always_inline]] bool TakeItem(const LineScanner<Chunk>& scanner, size_t& at, size_t item,
                                       size_t least) {
    const std::string_view record = scanner.line();
    const std::string& literal = layout_.items[item].literal;
    const size_t start = at;
    if (literal.empty()) {
      const bool is_last = item + 1 == layout_.items.size();
      at = is_last ? record.size() : FindAny<Chunk>(record, at, '/', ' ', '"', '\t');
      pieces_[item] = UnlessDash(record.substr(start, at - start));
      return true;
    }
    if (!TakeUntil(literal, scanner, at, item, least)) return false;
    if (parts_[item] > 1) {
      const auto text = [&] { return record.substr(start, at - literal.size() - start); };
      while (CountParts(text(), literal) < parts_[item]) {
        if (!TakeUntil(literal, scanner, at, item) || at - start > kLongestTime) return false;
      }
      pieces_[item] = text();
      return true;
    }
    return !layout_.items[item].may_be_list || literal[0] != ' ' ||
           TakeRestOfList(literal, scanner, start, at, item);
  }

  // If nginx has tried several servers, each of its `upstream_` variables is a list such as
  // "502, 200" or "502 : 200". `at` is past the first item's `literal`, which starts with a space.
  template <class Chunk>
  [[gnu::always_inline]] bool TakeRestOfList(std::string_view literal,
                                             const LineScanner<Chunk>& scanner, size_t start,
                                             size_t& at, size_t piece) {
    const std::string_view record = scanner.line();
    while (record.substr(start, at - literal.size() - start).ends_with(',') ||
           (literal.size() == 1 && record.substr(at).starts_with(": "))) {
      at += record.substr(at).starts_with(": ") ? 2 : 0;
      if (!TakeUntil(literal, scanner, at, piece)) return false;
      pieces_[piece] = record.substr(start, at - literal.size() - start);
    }
    return true;
  }

  // The same for kCombinedLayout, with its literals as constants.
  template <class Chunk>
  [[gnu::always_inline]] bool SplitUsual(Context& context, std::string_view record) {
    const LineScanner<Chunk> scanner(record);
    size_t at = 0;
    const auto misfit = [&](UsualPiece piece) {
      return Misfit(context, "combined", names()[piece], record, record.data() + at);
    };
    if (!TakeUntil(" ", scanner, at, kAddress)) return misfit(kAddress);
    pieces_[first_rare_ + kServerName] = pieces_[first_rare_ + kServerPort] = {};
    if (record.substr(at).starts_with("- - [")) [[likely]] {
      pieces_[kIdent] = pieces_[kUser] = {};
      at += 5;
    } else {
      // A user's name may have brackets, but its quotes are escaped.
      const size_t stamp = record.rfind(" [", record.find("] \""));
      if (stamp == std::string_view::npos || stamp < at) return misfit(kTime);
      if (!SplitClient(context, record, stamp)) return false;
      at = stamp + 2;
    }
    if (!TakeUntil("] \"", scanner, at, kTime)) return misfit(kTime);
    if (!TakeUntil("\" ", scanner, at, kRequest)) return misfit(kRequest);
    const std::string_view status = record.substr(at, 4);
    if (status.size() == 4 && status[3] == ' ' &&
        std::all_of(status.begin(), status.end() - 1, absl::ascii_isdigit)) [[likely]] {
      pieces_[kStatus] = status.substr(0, 3);
      at += 4;
    } else if (!status.starts_with("- ") || !TakeUntil(" ", scanner, at, kStatus)) {
      return misfit(kStatus);
    }
    const size_t size_end = scanner.Find(at, ' ');
    pieces_[kSize] = UnlessDash({record.data() + at, size_end - at});
    if (!wants_tail_) return true;

    const size_t forwarded = first_rare_ + kForwardedFor;
    pieces_[kReferer] = pieces_[kAgent] = pieces_[forwarded] = {};
    if (!record.substr(size_end).starts_with(" \"")) return true;
    at = size_end + 2;
    if (!TakeUntil("\" \"", scanner, at, kReferer)) return misfit(kReferer);
    if (!TakeUntil("\"", scanner, at, kAgent)) return misfit(kAgent);
    // nginx's default `main` format has X-Forwarded-For next. Other layouts have other fields
    // there.
    if (wants_forwarded_ && record.substr(at).starts_with(" \"") &&
        TakeUntil("\"", scanner, at += 2, forwarded) &&
        !IsAddresses(pieces_[forwarded].substr(0, pieces_[forwarded].find(','))))
      pieces_[forwarded] = {};
    return true;
  }

  // What precedes the time, which is at `end`: perhaps the site, as in Apache's `vhost_combined`;
  // the client, or a list of it and its proxies; and the two names.
  bool SplitClient(Context& context, std::string_view record, size_t end) {
    std::string_view rest = record.substr(0, end);
    std::string_view address = TakeWord(rest);
    const size_t colon = address.rfind(':');
    const bool has_port =
        colon != std::string_view::npos && (address.find(':') == colon || address.starts_with('['));
    if ((has_port || !IsAddresses(address)) && !address.ends_with(',') &&
        IsAddresses(rest.substr(0, rest.find(' '))) && std::ranges::count(rest, ' ') >= 2) {
      pieces_[first_rare_ + kServerName] = has_port ? address.substr(0, colon) : address;
      if (has_port) pieces_[first_rare_ + kServerPort] = address.substr(colon + 1);
      address = TakeWord(rest);
    }
    while (address.ends_with(',') && !rest.empty())
      address = {address.begin(), TakeWord(rest).end()};
    pieces_[kAddress] = UnlessDash(address);
    pieces_[kIdent] = UnlessDash(TakeWord(rest));
    pieces_[kUser] = rest == R"("")" ? std::string_view() : UnlessDash(rest);
    if (rest.empty()) return Misfit(context, "combined", names()[kUser], record, &record[end + 1]);
    // A user name may contain a space, but an extra leading field looks the same. Accept it only if
    // the ident is `-`.
    if (!pieces_[kIdent].empty() && rest.find(' ') != std::string_view::npos) {
      return context.Undefined(
          "{text} has more fields before its time than the format `combined`; give --log_format",
          record);
    }
    UndoEscapes(kIdent);
    UndoEscapes(kUser);
    return true;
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
  // For each item: how many parts its own literal splits its value into.
  std::vector<size_t> parts_;
  bool is_usual_;
  bool wants_tail_;
  bool wants_forwarded_;
  bool splits_request_;

  // Places among the pieces.
  size_t first_rare_;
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

// A line starts with a client and " - - ", or with some words and then a date in brackets.
bool BeginsAccessLog(std::string_view line) {
  const size_t space = FindNear(line, 0, ' ');
  if (space == 0) return false;
  if (line.substr(space).starts_with(" - - ")) [[likely]]
    return true;
  for (size_t at = line.find(" [", space + 1); at != line.npos; at = line.find(" [", at + 1)) {
    const std::string_view date = line.substr(at + 2);
    if (date.size() > 7 && absl::ascii_isdigit(date[0]) &&
        ((date[2] == '/' && date[6] == '/') || (date[4] == '-' && date[7] == '-')))
      return true;
  }
  return false;
}

}  // namespace

extern const Format kCombinedFormat = {.name = "combined",
                                       .summary = "Apache and nginx access logs",
                                       .new_parser = NewAccessLogParser,
                                       .begins = BeginsAccessLog};

}  // namespace szl
