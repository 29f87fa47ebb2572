#include "intrinsics/time.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "codec/duration.h"
#include "codec/time/calendar.h"
#include "codec/time/parse.h"
#include "codec/time/print.h"
#include "codec/time/scanner.h"
#include "codec/time/unix_time.h"
#include "intrinsics/groups.h"
#include "kernels/fast_paths.h"
#include "runtime/fatal.h"
#include "runtime/strings.h"

namespace szl {
namespace {

// The original's limit, which programs can observe.
constexpr size_t kMaxFormattedSize = 198;

// More of any unit than lies between two times that have dates.
constexpr int64_t kMaxStep = 10'000'000;

bool GiveTime(Context& context, int64_t seconds, int64_t micros, Value& result) {
  const std::optional<uint64_t> time = TimeFromSeconds(seconds, micros);
  if (!time) return context.Undefined("the result is not between 1970 and 9999");
  result.word = *time;
  return true;
}

// A time on a zone's clocks.
struct LocalTime {
  int64_t days() const { return FloorDivide(seconds, kSecondsPerDay); }
  int64_t clock() const { return FloorModulo(seconds, kSecondsPerDay); }
  Date date() const { return DateFromDays(days()); }

  TimeZone& zone;
  int32_t offset;
  int64_t seconds;
};

// Binds body(context, args, local, result) for a call whose first argument is a time.
template <class Body>
Routine BindLocal(const CallSite& site, size_t zone_index, Body body) {
  return MakeRoutine([zone_argument = ZoneArgument(site, zone_index), body](
                         Context& context, const Value* args, Value& result) mutable {
    TimeZone* zone = zone_argument.Get(context, args);
    if (zone == nullptr) return false;
    if (!HasDate(args[0].word)) return HasNoDate(context, args[0].word);
    const auto seconds = static_cast<int64_t>(args[0].word / kMicrosPerSecond);
    const int32_t offset = zone->At(seconds).offset;
    return body(context, args, LocalTime{*zone, offset, seconds + offset}, result);
  });
}

// Zones differ by whole minutes, so none has a say in these functions.
CallSite WithZoneUnwatchedFor(std::string_view name, CallSite site) {
  if (name == "secondof" || name == "trunctosecond" || name == "trunctominute")
    site.options.zone_use = nullptr;
  return site;
}

// `part` gives an int of a LocalTime.
template <class Part>
Intrinsic PartOfTime(std::string_view name, std::string_view doc, Part part) {
  const auto body = [part](Context&, const Value*, const LocalTime& local, Value& result) {
    result = Value::Int(part(local));
    return true;
  };
  return {.name = name,
          .signatures = "(t: time, zone?: string): int",
          .doc = doc,
          .bind = [name, body](const CallSite& site) {
            return BindLocal(WithZoneUnwatchedFor(name, site), 1, body);
          }};
}

// `start` gives the seconds at which a LocalTime's unit began.
template <class Start>
Intrinsic Truncation(std::string_view name, std::string_view doc, Start start) {
  const auto body = [start](Context& context, const Value*, const LocalTime& local, Value& result) {
    return GiveTime(context, start(local), 0, result);
  };
  return {.name = name,
          .signatures = "(t: time, zone?: string): time",
          .doc = doc,
          .bind = [name, body](const CallSite& site) {
            return BindLocal(WithZoneUnwatchedFor(name, site), 1, body);
          }};
}

// The latest moment at which the clocks showed a multiple of the unit, or skipped one. So an hour
// that they show twice is two hours, and no unit is entered again once it has been left.
[[gnu::always_inline]] inline int64_t StartOfUnit(const LocalTime& t, int64_t unit) {
  int64_t seconds = t.seconds - t.offset;
  for (int32_t offset = t.offset;;) {
    const int64_t start = seconds - FloorModulo(seconds + offset, unit);
    if (t.zone.At(start).offset == offset) return start;

    const int64_t change = t.zone.At(seconds).begin;
    const int32_t earlier_offset = t.zone.At(change - 1).offset;
    if (start + offset >= change + earlier_offset) return change;
    seconds = change - 1;
    offset = earlier_offset;
  }
}

// If the clocks skipped midnight, the day began when they changed.
int64_t StartOfDay(const LocalTime& t, int64_t days) {
  const int64_t local = days * kSecondsPerDay;
  const int64_t start = t.zone.FromLocal(local, /*earlier=*/true);
  const TimeZone::Period& period = t.zone.At(start);
  return start + period.offset == local ? start : std::min(period.begin, t.seconds - t.offset);
}

// The second argument of truncto().
struct TruncationPeriod {
  int64_t seconds = 0;
  bool is_weeks = false;
};

// "5m", or several such as "1h30m".
std::optional<TruncationPeriod> ParsePeriod(std::string_view text) {
  constexpr std::string_view kLetters = "smhdw";
  constexpr std::array<int64_t, 5> kSeconds = {1, kSecondsPerMinute, kSecondsPerHour,
                                               kSecondsPerDay, 7 * kSecondsPerDay};
  TruncationPeriod period = {.is_weeks = true};
  for (TimeScanner in(text); !in.at_end(); in.Skip(1)) {
    int64_t count = 0;
    const size_t unit = in.Number(9, count) ? kLetters.find(in.Peek()) : std::string_view::npos;
    if (unit == std::string_view::npos || period.seconds > kLastSecond) return std::nullopt;
    period.seconds += count * kSeconds[unit];
    period.is_weeks &= kLetters[unit] == 'w';
  }
  return period.seconds > 0 ? std::optional(period) : std::nullopt;
}

std::optional<TruncationPeriod> PeriodOf(Kind kind, uint64_t time, std::string_view text) {
  if (kind == Kind::kString) return ParsePeriod(text);
  if (time == 0 || time % kMicrosPerSecond != 0) return std::nullopt;
  return TruncationPeriod{static_cast<int64_t>(time / kMicrosPerSecond)};
}

std::optional<TruncationPeriod> ConstantPeriod(const Argument& argument) {
  if (!argument.constant) return std::nullopt;
  return PeriodOf(argument.type->kind, argument.constant->bits, argument.constant->text);
}

constexpr const char* kPeriodForms =
    R"(a period is a whole number of seconds, written like "30s", "5m", "1h30m", "1d" or "1w")";

Status ValidateTruncTo(const CallSite& site) {
  const Argument& period = site.arguments[1];
  return !period.constant || ConstantPeriod(period) ? Status() : Error("{}", kPeriodForms);
}

int64_t StartOfPeriod(const LocalTime& t, const TruncationPeriod& period) {
  if (period.seconds % kSecondsPerDay != 0) return StartOfUnit(t, period.seconds);
  const int64_t since_monday = period.is_weeks ? DayOfWeek(0) - 1 : 0;
  const int64_t length = period.seconds / kSecondsPerDay;
  return StartOfDay(t, t.days() - FloorModulo(t.days() + since_monday, length));
}

Routine BindTruncTo(const CallSite& site) {
  return BindLocal(
      site, 2,
      [constant = ConstantPeriod(site.arguments[1]), kind = site.arguments[1].type->kind](
          Context& context, const Value* args, const LocalTime& local, Value& result) {
        const std::optional<TruncationPeriod> period =
            constant ? constant
                     : PeriodOf(kind, args[1].word, kind == Kind::kString ? args[1].text() : "");
        if (!period) return context.Undefined(kPeriodForms);
        return GiveTime(context, StartOfPeriod(local, *period), 0, result);
      });
}

// Whether the step and the zone of a call of bucket() are the same for every record.
bool HasConstantBuckets(const CallSite& site) {
  return std::ranges::all_of(std::span(site.arguments).subspan(1), [](const Argument& argument) {
    return argument.constant.has_value();
  });
}

// Most records are in the same bucket as the one before, so the latest is kept.
class TimeBucketer {
 public:
  explicit TimeBucketer(const CallSite& site)
      : zone_(site, 2), keeps_latest_(HasConstantBuckets(site)) {
    static_assert(offsetof(TimeBucketer, latest_) == 0);
  }

  bool operator()(Context& context, const Value* args, Value& result) {
    const uint64_t time = args[0].word;
    if (!keeps_latest_ || !latest_.Holds(time)) {
      TimeZone* zone = zone_.Get(context, args);
      if (zone == nullptr) return false;
      if (!HasDate(time)) return HasNoDate(context, time);
      const int64_t nanos = args[1].as_int();
      if (nanos <= 0 || nanos % kNanosPerMicrosecond != 0)
        return context.Undefined("the step must be a whole number of microseconds, above zero");
      if (!Find(args[0].as_int(), nanos / kNanosPerMicrosecond, *zone))
        return context.Undefined("the result is not between 1970 and 9999");
    }
    result.word = latest_.start;
    return true;
  }

 private:
  // Both are in microseconds. False if the bucket starts before 1970.
  bool Find(int64_t time, int64_t step, TimeZone& zone) {
    const int64_t seconds = time / kMicrosPerSecond;
    const TimeZone::Period clocks = zone.At(seconds);
    const bool is_weeks = step % (7 * kSecondsPerDay * kMicrosPerSecond) == 0;
    const int64_t since_monday = is_weeks ? (DayOfWeek(0) - 1) * kSecondsPerDay : 0;
    // Where the bucket would begin if the clocks had never changed.
    const int64_t begin =
        time - FloorModulo(time + (clocks.offset + since_monday) * kMicrosPerSecond, step);

    const int64_t start = step % kMicrosPerSecond != 0
                              ? begin
                              : StartOfPeriod({zone, clocks.offset, seconds + clocks.offset},
                                              {step / kMicrosPerSecond, is_weeks}) *
                                    kMicrosPerSecond;
    if (start < 0) return false;

    const int64_t first = std::max(begin, std::max<int64_t>(clocks.begin, 0) * kMicrosPerSecond);
    const int64_t end =
        std::min(begin + step, std::min(clocks.end, kLastSecond + 1) * kMicrosPerSecond);
    latest_ = {static_cast<uint64_t>(first), static_cast<uint64_t>(end - first),
               static_cast<uint64_t>(start)};
    return true;
  }

  kernels::LatestBucket latest_;
  ZoneArgument zone_;
  bool keeps_latest_;
};

constexpr const char* kUnixUnits = R"(the unit of a Unix time is "s", "ms", "us" or "ns")";

Status ValidateFromUnix(const CallSite& site) {
  const bool is_wrong = site.arguments.size() > 1 && site.arguments[1].constant &&
                        !FindUnixUnit(site.arguments[1].constant->text);
  return is_wrong ? Error("{}", kUnixUnits) : Status();
}

Routine BindFromUnix(const CallSite& site) {
  std::optional<UnixUnit> constant = UnixUnit::kSecond;
  if (site.arguments.size() > 1) {
    constant = FindUnixUnit(site.arguments[1].constant.value_or(Constant()).text);
  }
  return MakeRoutine([constant, kind = site.arguments[0].type->kind](
                         Context& context, const Value* args, Value& result) {
    const std::optional<UnixUnit> unit = constant ? constant : FindUnixUnit(args[1].text());
    if (!unit) return context.Undefined(kUnixUnits);
    const Value& x = args[0];
    const std::optional<uint64_t> time = kind == Kind::kString  ? ParseUnixTime(x.text(), *unit)
                                         : kind == Kind::kFloat ? FromUnixTime(x.as_float(), *unit)
                                                                : FromUnixTime(x.as_int(), *unit);
    result.word = time.value_or(0);
    if (time) return true;
    const std::string text = kind == Kind::kString  ? std::string(x.text())
                             : kind == Kind::kFloat ? fmt::format("{}", x.as_float())
                                                    : std::to_string(x.as_int());
    return context.Undefined(
        *unit == UnixUnit::kSecond
            ? R"({text} is not a number of seconds from 1970 to 9999; for a smaller unit, add "ms", "us" or "ns")"
            : "{text} is not a Unix time from 1970 to 9999",
        text);
  });
}

// Adds n times `step` to the date, and keeps the time of day.
Intrinsic Addition(std::string_view name, std::string_view doc, Date step) {
  const auto bind = [step](const CallSite& site) {
    const bool has_count = site.arguments.size() > 1;
    return BindLocal(
        site, 2,
        [step, has_count](Context& context, const Value* args, const LocalTime& local,
                          Value& result) {
          const int64_t n = has_count ? std::clamp(args[1].as_int(), -kMaxStep, kMaxStep) : 1;
          const Date date = local.date();
          const int64_t days = DaysFromDate(
              {date.year + n * step.year, date.month + n * step.month, date.day + n * step.day});
          const int64_t seconds =
              local.zone.FromLocalPreferring(days * kSecondsPerDay + local.clock(), local.offset);
          return GiveTime(context, seconds, static_cast<int64_t>(args[0].word % kMicrosPerSecond),
                          result);
        });
  };
  return {.name = name,
          .signatures = "(t: time, n?: int, zone?: string): time",
          .doc = doc,
          .bind = bind};
}

Routine BindNow(const CallSite& /*site*/) {
  return MakeRoutine([](Context&, const Value*, Value& result) {
    const auto elapsed = std::chrono::system_clock::now().time_since_epoch();
    result = Value::Int(std::chrono::duration_cast<std::chrono::microseconds>(elapsed).count());
  });
}

// A log has many records in each minute or second, so the latest text is kept.
class TimeFormatter {
 public:
  explicit TimeFormatter(const CallSite& site)
      : zone_(site, 2),
        resolution_(site.arguments[0].constant
                        ? ResolutionOfTimeFormat(site.arguments[0].constant->text)
                        : 0) {}

  bool operator()(Context& context, const Value* args, Value& result) {
    TimeZone* zone = zone_.Get(context, args);
    if (zone == nullptr) return false;
    if (!HasDate(args[1].word)) return HasNoDate(context, args[1].word);
    const int64_t offset = zone->At(args[1].as_int() / kMicrosPerSecond).offset;
    const int64_t local = args[1].as_int() + offset * kMicrosPerSecond;
    if (offset != offset_ || local < begin_ || local >= end_) {
      text_.clear();
      static_cast<void>(AppendFormattedTime(args[0].text(), args[1].word, *zone, text_));
      offset_ = offset;
      begin_ = resolution_ == 0 ? 0 : local - FloorModulo(local, resolution_);
      end_ = begin_ + resolution_;
    }
    if (text_.empty() || text_.size() > kMaxFormattedSize) {
      return context.Undefined("a formatted time must have 1 to {0} bytes", kMaxFormattedSize);
    }
    result = CopyString(context.heap, text_);
    return true;
  }

 private:
  ZoneArgument zone_;
  int64_t resolution_;

  // The text, and the offset and local times that it is right for.
  std::string text_;
  int64_t offset_ = 0;
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

Routine BindFormatTime(const CallSite& site) { return MakeRoutine(TimeFormatter(site)); }

Status ValidateParseTime(const CallSite& site) {
  const std::optional<Constant>& format = site.arguments[0].constant;
  return format ? CheckTimeFormat(format->text) : Status();
}

Routine BindParseTime(const CallSite& site) {
  return MakeRoutine([zone_argument = ZoneArgument(site, 2)](Context& context, const Value* args,
                                                             Value& result) mutable {
    TimeZone* zone = zone_argument.Get(context, args);
    if (zone == nullptr) return false;
    const std::optional<uint64_t> time = ParseFormattedTime(args[0].text(), args[1].text(), *zone);
    if (!time) {
      return context.Undefined("{text} is not a time in the format \"{note}\"", args[1].text(),
                               args[0].text());
    }
    result.word = *time;
    return true;
  });
}

// The time, if the text gives its own zone: then two zones that always differ read it alike.
std::optional<uint64_t> ParseSelfContainedTime(std::string_view text) {
  TimeZone utc = TimeZone::Utc();
  TimeZone other = TimeZone::Find("-0001").value_or(utc);
  const std::optional<uint64_t> time = ParseTime(text, utc);
  return time == ParseTime(text, other) ? time : std::nullopt;
}

}  // namespace

ZoneArgument::ZoneArgument(const CallSite& site, size_t index)
    : index_(index), zone_(DefaultZone(site.options)) {
  if (index >= site.arguments.size()) return;
  const std::optional<Constant>& name = site.arguments[index].constant;
  const std::optional<TimeZone> found = name ? TimeZone::Find(name->text) : std::nullopt;
  zone_ = found.value_or(zone_);
  is_settled_ = found.has_value();
}

TimeZone* ZoneArgument::Find(Context& context, std::string_view name) {
  TimeZone* zone = name.empty() ? &zone_ : TimeZone::FindCached(name);
  if (zone == nullptr) context.Undefined("there is no time zone {text}", name);
  return zone;
}

bool HasNoDate(Context& context, uint64_t time) {
  return context.Undefined("the time {note}T is not between 1970 and 9999", "",
                           std::to_string(time));
}

bool BlameTimeText(Context& context, std::string_view text) {
  return context.Undefined(
      IsTooEarlyTime(text) ? "{text} is before 1970, which a time cannot hold; keep it as a string"
      : text.ends_with(" AM") || text.ends_with(" PM")
          ? "{text} is not a time in a form that szl knows; read it with parsetime() and %I and %p"
      : HasUnknownZone(text) ? "{text} has a zone's abbreviation that is unknown or has "
                               "several meanings; cut it off, and name the zone"
                             : "{text} is not a time",
      text);
}

Routine BindTimeBucket(const CallSite& site) {
  const Routine routine = MakeRoutine(TimeBucketer(site));
  return HasConstantBuckets(site) ? kernels::WithKernel(routine, kernels::ReuseBucket{}) : routine;
}

TimeZone DefaultZone(const LibraryOptions& options) {
  TimeZone zone = TimeZone::Find(options.time_zone).value_or(TimeZone::Missing());
  zone.Watch(options.zone_use.get());
  return zone;
}

Routine BindStringToTime(const CallSite& site) {
  return MakeRoutine([zone_argument = ZoneArgument(site, 1)](Context& context, const Value* args,
                                                             Value& result) mutable {
    const std::string_view text = args[0].text();
    TimeZone* zone = zone_argument.Get(context, args);
    const std::optional<uint64_t> time =
        zone != nullptr ? ParseTime(text, *zone) : ParseSelfContainedTime(text);
    if (!time) return zone != nullptr && BlameTimeText(context, text);
    result.word = *time;
    return true;
  });
}

Routine BindTimeToString(const CallSite& site) {
  return MakeRoutine([zone_argument = ZoneArgument(site, 1), text = std::string()](
                         Context& context, const Value* args, Value& result) mutable {
    TimeZone* zone = zone_argument.Get(context, args);
    if (zone == nullptr) return false;
    text.clear();
    if (!AppendTime(args[0].word, *zone, text)) return HasNoDate(context, args[0].word);
    result = CopyString(context.heap, text);
    return true;
  });
}

std::vector<Intrinsic> TimeIntrinsics() {
  using T = const LocalTime&;
  return {
      {.name = "now",
       .signatures = "(): time",
       .doc = "The current time.",
       .effect = Effect::kVaries,
       .bind = BindNow},
      {.name = "formattime",
       .signatures = "(format: string, t: time, zone?: string): string",
       .doc = "`t` written as C's strftime would, with `%f` for microseconds. Undefined if that is "
              "empty or longer than 198 bytes.",
       .bind = BindFormatTime},
      {.name = "parsetime",
       .signatures = "(format: string, s: string, zone?: string): time",
       .doc =
           "The time that `s` gives in a format like those of C's strptime. Undefined unless all "
           "of `s` matches and the date exists.",
       .bind = BindParseTime,
       .validate = ValidateParseTime},
      {.name = "fromunix",
       .signatures = "(x: int, unit?: string): time\n(x: uint, unit?: string): time\n"
                     "(x: float, unit?: string): time\n(x: string, unit?: string): time",
       .doc = "The time `x` seconds after 1970 began in UTC, or `x` of the unit \"ms\", \"us\" or "
              "\"ns\".",
       .bind = BindFromUnix,
       .validate = ValidateFromUnix},

      PartOfTime("secondof", "The second of the minute, from 0 to 59.",
                 [](T t) { return t.clock() % 60; }),
      PartOfTime("minuteof", "The minute of the hour, from 0 to 59.",
                 [](T t) { return t.clock() / kSecondsPerMinute % 60; }),
      PartOfTime("hourof", "The hour of the day, from 0 to 23.",
                 [](T t) { return t.clock() / kSecondsPerHour; }),
      PartOfTime("dayofweek", "The day of the week: Monday is 1 and Sunday 7.",
                 [](T t) { return DayOfWeek(t.days()); }),
      PartOfTime("dayofmonth", "The day of the month, from 1.", [](T t) { return t.date().day; }),
      PartOfTime("dayofyear", "The day of the year, from 1.",
                 [](T t) { return DayOfYear(t.days()); }),
      PartOfTime("monthof", "The month: January is 1.", [](T t) { return t.date().month; }),
      PartOfTime("yearof", "The year, such as 2024.", [](T t) { return t.date().year; }),

      {.name = "truncto",
       .signatures = "(t: time, period: string, zone?: string): time\n"
                     "(t: time, period: time, zone?: string): time",
       .doc = "The start of the period that holds `t`, on the zone's clocks. A period is written "
              "like \"30s\", \"5m\", \"1h30m\", \"1d\" or \"1w\".",
       .bind = BindTruncTo,
       .validate = ValidateTruncTo},
      Truncation("trunctosecond", "`t` without its microseconds.",
                 [](T t) { return t.seconds - t.offset; }),
      Truncation("trunctominute", "The start of the minute that holds `t`.",
                 [](T t) { return StartOfUnit(t, kSecondsPerMinute); }),
      Truncation("trunctohour", "The start of the hour that holds `t`.",
                 [](T t) { return StartOfUnit(t, kSecondsPerHour); }),
      Truncation("trunctoday", "The start of the day that holds `t`.",
                 [](T t) { return StartOfDay(t, t.days()); }),
      Truncation("trunctomonth", "The start of the month that holds `t`.",
                 [](T t) { return StartOfDay(t, t.days() - t.date().day + 1); }),
      Truncation("trunctoyear", "The start of the year that holds `t`.",
                 [](T t) { return StartOfDay(t, DaysFromDate({.year = t.date().year})); }),

      Addition("addday",
               "The same time of day `n` days later. `n` may be negative, and is 1 if left out.",
               {0, 0, 1}),
      Addition("addweek", "As `addday`, in weeks.", {0, 0, 7}),
      Addition("addmonth",
               "As `addday`, in months. Days that the new month lacks run on into the next.",
               {0, 1, 0}),
      Addition("addyear", "As `addmonth`, in years.", {1, 0, 0}),
  };
}

}  // namespace szl
