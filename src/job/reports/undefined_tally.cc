#include "job/reports/undefined_tally.h"

#include <fmt/format.h>

#include "base/warnings.h"
#include "job/reports/progress.h"
#include "output/safe_text.h"

namespace szl {

void UndefinedTally::AddInFinally(Span span, const std::function<Fault()>& describe) {
  ++times_in_finally_;
  Place& place = places_[{span.file, span.begin, span.end}];
  if (place.times_in_finally++ == 0) place.first = {UINT64_MAX - 1, describe()};
}

void UndefinedTally::Merge(const UndefinedTally& other) {
  times_in_finally_ += other.times_in_finally_;
  affected_.records += other.affected_.records;
  for (const auto& [span, theirs] : other.places_) {
    Place& ours = places_[span];
    ours.count.records += theirs.count.records;
    ours.times_in_finally += theirs.times_in_finally;
    if (theirs.first.position < ours.first.position) ours.first = theirs.first;
  }
}

std::string UndefinedTally::Summary(const Sources& sources, uint64_t all_records) const {
  constexpr size_t kMostPlaces = 10;
  if (places_.empty()) return "";
  std::multimap<uint64_t, const Place*, std::greater<>> ranked;  // Ties stay in source order.
  for (const auto& [span, place] : places_)
    ranked.emplace(place.count.records + place.times_in_finally, &place);

  std::string text;
  const auto add_heading = [&](const std::string& heading) {
    text += "szl: warning: " + heading + '\n';
  };
  if (affected_.records != 0)
    add_heading(
        warning::kUndefinedInRecords(CountOf(affected_.records), CountOf(all_records, "record")));
  if (times_in_finally_ != 0)
    add_heading(warning::kUndefinedInFinally(CountOf(times_in_finally_, "time")));
  std::string_view record_shown;
  for (size_t i = 0; i < kMostPlaces && !ranked.empty(); ++i) {
    const auto& [count, first, times] = *ranked.extract(ranked.begin()).mapped();
    const std::string how_often =
        count.records != 0 ? "in " + CountOf(count.records, "record") : CountOf(times, "time");
    text += sources.Render(
        first.fault.span, "note",
        fmt::format("{}{}: {}", how_often, count.records + times > 1 ? ", first" : "",
                    Printable(first.fault.message)));
    if (first.record != record_shown) text += first.record;
    record_shown = first.record;
  }
  if (!ranked.empty()) {
    text += fmt::format("szl: note: and at {}\n", CountOf(ranked.size(), "more place"));
  }
  return text;
}

}  // namespace szl
