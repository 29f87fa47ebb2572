#include "cli/run/watch.h"

#include <absl/time/clock.h>

#include <algorithm>

#include "base/warnings.h"
#include "driver/driver.h"
#include "os/standard_streams.h"
#include "output/safe_text.h"

namespace szl {
namespace {

constexpr std::chrono::milliseconds kLookInterval(100);
constexpr double kQuietSeconds = 1;

std::string TimeNow() {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone());
}

}  // namespace

Watcher::Watcher(const Flags& flags, std::span<const std::string> paths, ResultWriter& writer)
    : writer_(writer),
      every_(flags.every),
      period_(every_),
      is_live_(flags.follow || every_ || flags.window || !flags.resume.empty()) {
  // Old records expire only when a snapshot is taken, so a window needs some that are not shown.
  if (flags.window) period_ = std::min(every_.value_or(*flags.window), StepOfWindow(*flags.window));
  const bool is_typed = std::ranges::count(paths, "-") != 0 && IsTerminal(StandardStream::kInput);
  shows_progress_ = !paths.empty() && !is_typed && !(every_ && writer.prints()) &&
                    IsTerminal(StandardStream::kError);
  if (is_live_) CatchStopSignals();
}

Status Watcher::Watch(Job& job) {
  if (!is_live_ && !shows_progress_) return {};
  if (every_)
    writer_.output().reload_seconds =
        std::max<int64_t>(std::chrono::ceil<std::chrono::seconds>(*every_).count(), 1);
  Clock::time_point next_snapshot = period_ ? Clock::now() + *period_ : Clock::time_point::max();
  Clock::time_point next_showing = every_ ? Clock::now() + *every_ : Clock::time_point::max();
  std::optional<JobSnapshot> shown;
  ScreenSize size;
  Status status;
  const auto patience = [&] {
    const Clock::duration left = std::min(next_snapshot, next_showing) - Clock::now();
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::min<Clock::duration>(left, kLookInterval));
  };
  while (status.ok() && !job.WaitFor(patience())) {
    if (WasAskedToStop()) job.Finish();
    const Progress progress = job.progress();
    if (shows_progress_ && progress.seconds >= kQuietSeconds)
      ShowStatus("szl: " + DescribeProgress(progress));
    if (screen_ && shown && std::exchange(size, FullScreen::Size()) != FullScreen::Size())
      status = Draw(*shown, progress);
    const Clock::time_point now = Clock::now();
    if (now < std::min(next_snapshot, next_showing) || !period_) continue;

    const bool is_shown = every_ && now >= next_showing;
    Result<JobSnapshot> snapshot = job.Snapshot(/*runs_finally=*/is_shown);
    if (!snapshot.ok()) break;  // The job has failed, and says why.
    if (is_shown) status = Show(*snapshot, job.progress());
    if (is_shown && screen_) shown = *std::move(snapshot);
    // Large tables take long to show, and the job must still get most of the time.
    const Clock::time_point earliest = Clock::now() + (Clock::now() - now);
    next_snapshot = std::max(now + *period_, earliest);
    if (is_shown) next_showing = std::max(next_showing + *every_, earliest);
    if (period_ == every_) next_snapshot = next_showing;
  }
  screen_.reset();
  if (shows_progress_) ShowStatus("");
  writer_.output().reload_seconds = 0;
  return status;
}

Status Watcher::Show(const JobSnapshot& snapshot, const Progress& progress) {
  if (snapshot.failure && !(writer_.prints() && IsTerminal(StandardStream::kOutput))) {
    if (std::exchange(last_failure_, snapshot.failure->rendered) != snapshot.failure->rendered)
      PrintErr(last_failure_ + "szl: note: " + warning::kAwaitsFinally() + '\n');
    return {};
  }
  last_failure_.clear();
  if (!writer_.prints()) {
    SZL_RETURN_IF_ERROR(PrintOut(snapshot.printed));
    return writer_.Write(snapshot.results);
  }
  return IsTerminal(StandardStream::kOutput) ? Draw(snapshot, progress) : Append(snapshot);
}

// The tables share the rows of the screen, and a short one leaves its share to those after it.
Status Watcher::Draw(const JobSnapshot& snapshot, const Progress& progress) {
  constexpr size_t kRowsAroundTable = 4;
  if (!screen_) screen_.emplace();
  std::string text =
      fmt::format("{}  {}, {}  (Ctrl-C ends)\n{}", TimeNow(), CountOf(progress.records, "record"),
                  DescribeBytes(static_cast<double>(progress.bytes)), snapshot.printed);
  if (snapshot.failure) text += snapshot.failure->rendered;
  const std::vector<ResultTable>& tables = snapshot.results.tables;
  const size_t rows = FullScreen::Size().rows;
  for (size_t i = 0; i < tables.size(); ++i) {
    const size_t share =
        (rows - std::min<size_t>(rows, std::ranges::count(text, '\n'))) / (tables.size() - i);
    OutputOptions options = writer_.output();
    options.query = snapshot.results.lineage.query.text;
    options.limit = std::min<uint64_t>(options.limit.value_or(rows),
                                       std::max(share, kRowsAroundTable + 1) - kRowsAroundTable);
    text += '\n';
    SZL_RETURN_IF_ERROR(
        PrintTables({&tables[i], 1}, /*threads=*/1, options, [&](std::string_view bytes) {
          text += bytes;
          return Status();
        }));
  }
  return FullScreen::Draw(text);
}

Status Watcher::Append(const JobSnapshot& snapshot) {
  const bool is_json = writer_.output().format == OutputFormat::kJson;
  SZL_RETURN_IF_ERROR(PrintOut((is_json ? fmt::format("{{\"snapshot\":\"{}\"}}\n", TimeNow())
                                        : fmt::format("# {}\n", TimeNow())) +
                               snapshot.printed));
  return writer_.Write(snapshot.results);
}

bool Watcher::appends() const {
  return every_ && writer_.prints() && !IsTerminal(StandardStream::kOutput);
}

Status Watcher::WriteTotals(const JobReport& report) {
  return appends() ? Append({report.results, report.printed}) : writer_.Write(report.results);
}

}  // namespace szl
