#include "cli/hadoop_reporter.h"

#include <unistd.h>

#include <cstdlib>

#include "job/standard_streams.h"
#include "job/threads.h"

namespace szl {
namespace {

// A job may choose a prefix that no record can guess, since a program may copy one to `stderr`.
void Report(std::string_view report) {
  const char* prefix = std::getenv("stream_stderr_reporter_prefix");
  PrintErr(fmt::format("{}{}\n", prefix == nullptr ? "reporter:" : prefix, report));
}

}  // namespace

Status StartHeartbeat() {
  constexpr unsigned kSeconds = 30;
  if (std::getenv("mapreduce_task_id") == nullptr) return {};
  return StartThread([] {
    for (;;) {
      sleep(kSeconds);
      Report("status:szl is working");
    }
  });
}

void ReportCounters(const JobReport& report, bool with_totals) {
  const auto count = [](std::string_view group, std::string_view name, auto value) {
    Report(fmt::format("counter:{},{},{}", group, name, value));
  };
  for (const Counter& counter : report.counters) count("szl", counter.name, counter.value);
  if (!with_totals) return;
  count("szl-job", "records", report.totals.records);
  count("szl-job", "bytes", report.totals.bytes);
  count("szl-job", "undefined_records", report.undefined.records());
}

}  // namespace szl
