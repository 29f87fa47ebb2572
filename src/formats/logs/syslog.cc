// RFC 5424, RFC 3164, and the files of rsyslog, whose lines lack the priority:
//
//   <34>1 2003-10-11T22:14:15Z host program pid id [data] message
//   <34>Oct 11 22:14:15 host program[pid]: message
//   2003-10-11T22:14:15.000001+02:00 host program[pid]: message
//   Oct 11 22:14:15 host auth.info program[pid]: message        (BusyBox)
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include "codec/byte_order_mark.h"
#include "codec/time/yearless.h"
#include "formats/format.h"
#include "formats/scanning.h"

namespace szl {
namespace {

constexpr std::array<std::string_view, 24> kFacilities = {
    "kern",   "user",   "mail",     "daemon", "auth",   "syslog", "lpr",    "news",
    "uucp",   "cron",   "authpriv", "ftp",    "ntp",    "audit",  "alert",  "clock",
    "local0", "local1", "local2",   "local3", "local4", "local5", "local6", "local7"};

bool StartsWithIsoStamp(std::string_view text) {
  return text.size() >= 19 && text[4] == '-' && text[10] == 'T';
}

bool BeginsSyslog(std::string_view line) {
  if (line.starts_with('<')) return line.size() > 1 && absl::ascii_isdigit(line[1]);
  return StartsWithIsoStamp(line) || SizeOfYearlessStamp(line) != 0;
}

class SyslogParser final : public RecordParser {
 public:
  explicit SyslogParser(const ParserOptions& options)
      : numbers_facility_(options.KindWanted("facility") == Kind::kInt),
        numbers_severity_(options.KindWanted("severity") == Kind::kInt) {
    SetNames(Fields::kFixed, {"time", "host", "program", "pid", "facility", "severity", "message",
                              "msgid", "data"});
  }

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    DropTexts();
    std::fill_n(pieces_.begin(), kPieces, std::string_view());
    std::string_view rest = record;
    const auto misfit = [&](Piece piece) {
      return Misfit(context, "syslog", names()[piece], record, rest.data());
    };
    if (rest.starts_with('<') && !TakePriority(rest)) return misfit(kFacility);
    const bool is_rfc5424 = rest.size() < record.size() && rest.starts_with("1 ");
    if (is_rfc5424) rest.remove_prefix(2);
    if (!TakeStamp(rest, is_rfc5424)) return misfit(kTime);
    if (rest.empty()) return misfit(kHost);
    if (!is_rfc5424) {
      TakeHostAndTag(rest);
    } else if (!TakeRfc5424Header(rest)) {
      return misfit(kData);
    }
    pieces_[kMessage] = rest;
    return true;
  }

  std::optional<uint64_t> ReadTime(const Context& context, size_t piece, TimeZone& zone) override {
    if (piece != kTime || !is_yearless_) return ParseTime(pieces_[piece], zone);
    const int64_t written =
        context.source != nullptr ? context.source->modified : std::time(nullptr);
    return ParseYearlessTime(pieces_[piece], written, zone);
  }

  bool MayBeLacking(size_t piece) const override {
    return piece == kFacility || piece == kSeverity;
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    if (piece == kPid) return std::nullopt;
    return piece == kTime ? Kind::kTime : Kind::kString;
  }

 private:
  enum Piece : uint8_t {
    kTime,
    kHost,
    kProgram,
    kPid,
    kFacility,
    kSeverity,
    kMessage,
    kMessageId,
    kData,
    kPieces
  };

  bool TakePriority(std::string_view& rest) {
    size_t priority = 0;
    const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), priority);
    if (error != std::errc() || end == rest.data() + rest.size() || *end != '>' ||
        priority / 8 >= kFacilities.size())
      return false;
    SetPriority(priority / 8, priority % 8);
    rest.remove_prefix(end + 1 - rest.data());
    return true;
  }

  void SetPriority(size_t facility, size_t severity) {
    pieces_[kFacility] =
        numbers_facility_ ? NewText() = std::to_string(facility) : kFacilities[facility];
    pieces_[kSeverity] = numbers_severity_ ? std::string_view("01234567").substr(severity, 1)
                                           : kSyslogSeverities[severity];
  }

  // BusyBox writes it as a word such as "auth.info". Takes nothing if that is not next.
  [[gnu::always_inline]] bool TakeNamedPriority(std::string_view& rest) {
    const size_t dot = FindNear(rest, 0, '.', ' ', ':', '[');
    if (dot == rest.size() || rest[dot] != '.') [[likely]]
      return false;
    const size_t size = ReadNamedPriority(rest, dot);
    rest.remove_prefix(size);
    return size != 0;
  }

  // Returns its size with the space after it, or 0.
  size_t ReadNamedPriority(std::string_view rest, size_t dot) {
    std::string_view after = rest.substr(dot + 1);
    const std::string_view level = TakeWord(after);
    const auto* facility = std::ranges::find(kFacilities, rest.substr(0, dot));
    const auto* severity =
        std::ranges::find(kSyslogSeverities, level == "warn" ? "warning" : level);
    if (facility == kFacilities.end() || severity == kSyslogSeverities.end()) return 0;
    SetPriority(facility - kFacilities.begin(), severity - kSyslogSeverities.begin());
    return rest.size() - after.size();
  }

  [[gnu::always_inline]] bool TakeStamp(std::string_view& rest, bool may_be_absent) {
    const size_t size = SizeOfYearlessStamp(rest);
    is_yearless_ = size != 0;
    const std::string_view text = rest.substr(0, is_yearless_ ? size : FindAny(rest, 0, ' '));
    if (!is_yearless_ && !StartsWithIsoStamp(text) && !(may_be_absent && text == "-")) return false;
    if (text.size() < rest.size() && rest[text.size()] != ' ') return false;
    pieces_[kTime] = UnlessDash(text);
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    return true;
  }

  // Either may be missing. A tag ends with a colon, or has a pid in brackets.
  [[gnu::always_inline]] void TakeHostAndTag(std::string_view& rest) {
    constexpr size_t kLongestTag = 128;
    if (const std::string_view host = rest.substr(0, FindNear(rest, 0, ' '));
        !TakeNamedPriority(rest) && (!host.ends_with(':') || host.ends_with("::"))) {
      pieces_[kHost] = host;
      rest.remove_prefix(std::min(host.size() + 1, rest.size()));
      TakeNamedPriority(rest);
    }
    size_t end = FindNear(rest.substr(0, kLongestTag), 0, ':', '[');
    if (end == 0 || end >= std::min(rest.size(), kLongestTag)) return;
    const std::string_view program = rest.substr(0, end);
    if (rest[end] == '[') {
      const size_t start = ++end;
      end = FindNear(rest, end, ']', ' ');
      if (end == start || !rest.substr(end).starts_with(']')) return;
      // A process may have a name in place of its number, as in app[web.1].
      const bool is_usual =
          FindNear(program, 0, ' ') == program.size() && absl::ascii_isdigit(rest[start]);
      if (!is_usual && !rest.substr(end).starts_with("]:")) return;
      pieces_[kPid] = rest.substr(start, end++ - start);
    } else if (FindNear(program, 0, ' ') < program.size()) {
      return;
    }
    pieces_[kProgram] = program;
    rest.remove_prefix(end);
    if (rest.starts_with(':')) rest.remove_prefix(1);
    if (rest.starts_with(' ')) rest.remove_prefix(1);
  }

  bool TakeRfc5424Header(std::string_view& rest) {
    for (const Piece piece : {kHost, kProgram, kPid, kMessageId})
      pieces_[piece] = UnlessDash(TakeWord(rest));
    size_t end = rest.starts_with('-') ? 1 : 0;
    while (rest.substr(end).starts_with('[')) {
      bool has_escapes = false;
      while ((end = FindAny(rest, end, ']', '"')) < rest.size() && rest[end] == '"') {
        end = FindClosingQuote(rest, end + 1, has_escapes) + 1;
      }
      if (end++ == rest.size()) return false;
    }
    if (end == 0 || (end < rest.size() && rest[end] != ' ')) return false;
    pieces_[kData] = UnlessDash(rest.substr(0, end));
    rest = WithoutByteOrderMark(rest.substr(std::min(end + 1, rest.size())));
    return true;
  }

  bool numbers_facility_;
  bool numbers_severity_;
  bool is_yearless_ = false;
};

// Rejects level names, which an application's log has where syslog has the host.
bool MayBeHost(std::string_view word) {
  constexpr std::array kLevels = {"trace",    "debug",  "info",  "notice", "warn",
                                  "warning",  "err",    "error", "fatal",  "severe",
                                  "critical", "stdout", "stderr"};
  const auto is_word = [&](const char* level) {
    return absl::EqualsIgnoreCase({word.data(), word.size()}, level);
  };
  return word.find_first_of("[]|=<>,\t") == std::string_view::npos &&
         std::ranges::none_of(kLevels, is_word);
}

// Many logs start with an ISO stamp, so most lines must also have a program or a priority.
bool LooksLikeSyslog(std::span<const std::string_view> lines) {
  SyslogParser parser({});
  Context context;
  const auto fits = [&](std::string_view line) {
    if (!parser.Parse(context, line, nullptr)) return false;
    const std::string_view host = parser.pieces()[1];
    return line.starts_with('<') || (!parser.pieces()[2].empty() && MayBeHost(host));
  };
  return IsTrueOfMostEntries(lines, fits);
}

}  // namespace

extern const Format kSyslogFormat = {.name = "syslog",
                                     .summary = "RFC 3164, RFC 5424 and rsyslog's files",
                                     .new_parser = NewParser<SyslogParser>,
                                     .open = OpenIndentedLog,
                                     .recognize = LooksLikeSyslog,
                                     .begins = BeginsSyslog};

}  // namespace szl
