// Reads any of the logs of named_logs.cc.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "codec/time/unix_time.h"
#include "formats/framing/multiline_framer.h"
#include "formats/logs/decoration.h"
#include "formats/logs/named_logs.h"

namespace szl {
namespace {

Result<bool> MatchesPlainly(LineMatcher& matcher, std::string_view line) {
  Result<bool> matches = matcher.Matches(line);
  if (!matches.ok() || *matches || !StartsDecorated(line)) return matches;
  std::string plain;
  return matcher.Matches(Undecorate(line, plain));
}

class NamedLogStarts final : public RecordStarts {
 public:
  explicit NamedLogStarts(const NamedLog& log) : log_(log), start_(log.start) {
    if (!log.noise.empty()) noise_.emplace(log.noise);
  }

  Result<bool> Starts(std::string_view line) override { return MatchesPlainly(start_, line); }

  Role RoleOfOther(std::string_view line, std::string_view /*first*/) override {
    if (noise_ && IsMatch(MatchesPlainly(*noise_, line))) return Role::kDropped;
    return log_.joins_lines ? Role::kContinues : Role::kForeign;
  }

 private:
  const NamedLog& log_;
  LineMatcher start_;
  std::optional<LineMatcher> noise_;
};

bool ListHas(std::string_view list, std::string_view name) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", name)) != std::string::npos;
}

class NamedLogParser final : public RecordParser {
 public:
  explicit NamedLogParser(const NamedLog& log)
      : log_(log),
        start_(log.start),
        pattern_(*PcrePattern::Compile(log.pattern)),
        match_(pattern_.groups() + 1) {
    std::vector<std::string> names = {"time"};
    for (const auto& [name, number] : pattern_.NamedGroups()) {
      const size_t piece = std::ranges::find(names, name) - names.begin();
      if (piece == names.size()) names.push_back(name);
      groups_.push_back({number, piece});
    }
    SetNames(Fields::kFixed, std::move(names));
  }

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    if (StartsDecorated(record)) record = Undecorate(record, plain_);
    // Servers copy a client's bytes into their logs. The patterns need only the ASCII among them.
    std::string_view searched = record;
    if (!IsPlainAscii(record)) {
      ascii_ = record;
      std::ranges::replace_if(ascii_, [](char c) { return !absl::ascii_isascii(c); }, '?');
      searched = ascii_;
    }
    const int found = pattern_.Search(searched, /*is_ascii=*/true, match_, 0);
    if (found <= 0) {
      was_foreign_ = !IsMatch(start_.Matches(record.substr(0, record.find('\n'))));
      return context.Undefined("{text} is not a whole entry of the format `{note}`", record,
                               log_.name);
    }
    std::ranges::fill(pieces_, std::string_view());
    for (const auto& [number, piece] : groups_) {
      if (std::cmp_greater_equal(number, found)) break;
      std::string_view text = match_[number];
      while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
      if (!text.empty() && pieces_[piece].empty())
        pieces_[piece] = record.substr(text.data() - searched.data(), text.size());
    }
    return true;
  }

  std::optional<uint64_t> ReadTime(const Context& /*context*/, size_t piece,
                                   TimeZone& zone) override {
    const std::optional<uint64_t> time = ParseTime(pieces_[piece], zone);
    return time ? time : ParseUnixTime(pieces_[piece], UnixUnit::kSecond);
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    if (names()[piece] == "time") return Kind::kTime;
    if (ListHas(log_.ints, names()[piece])) return Kind::kInt;
    return ListHas(log_.floats, names()[piece]) ? std::optional(Kind::kFloat) : std::nullopt;
  }

  bool WasForeign() const override { return was_foreign_; }

 private:
  struct Group {
    size_t number;
    size_t piece;
  };

  const NamedLog& log_;
  LineMatcher start_;
  PcrePattern pattern_;
  std::vector<Group> groups_;  // In the order of their numbers.
  std::vector<std::string_view> match_;
  std::string plain_;
  std::string ascii_;
  bool was_foreign_ = false;
};

}  // namespace

Result<std::unique_ptr<RecordParser>> NewNamedLogParser(const NamedLog& log) {
  return std::make_unique<NamedLogParser>(log);
}

Status OpenNamedLog(const NamedLog& log, OpenFile& file, const FormatOptions& options) {
  return OpenMultilineLog(file, options, [&log] { return std::make_unique<NamedLogStarts>(log); });
}

bool LooksLikeNamedLog(const NamedLog& log, std::span<const std::string_view> lines) {
  auto unindented = std::ssize(lines) - std::ranges::count_if(lines, IsIndented);
  const auto are_enough = [&](auto test) {
    return std::ranges::count_if(lines, test) * log.usual_lines > unindented;
  };
  if (!are_enough([&](std::string_view line) { return line.find(log.clue) != line.npos; }))
    return false;
  NamedLogStarts starts(log);
  unindented -= std::ranges::count_if(lines, [&](std::string_view line) {
    return starts.RoleOfOther(line, {}) == RecordStarts::Role::kDropped;
  });
  return are_enough([&](std::string_view line) { return IsMatch(starts.Starts(line)); });
}

}  // namespace szl
