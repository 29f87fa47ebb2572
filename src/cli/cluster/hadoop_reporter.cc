#include "cli/cluster/hadoop_reporter.h"

#include <chrono>
#include <cstdlib>
#include <thread>

#include "os/standard_streams.h"
#include "os/thread.h"

namespace szl {
namespace {

// Hadoop takes a line of standard error that starts with the prefix for a report. A job that copies
// records to `stderr` may choose another prefix, so that no record is mistaken for one.
void Report(std::string_view report) {
  const char* prefix = std::getenv("stream_stderr_reporter_prefix");
  PrintErr(fmt::format("{}{}\n", prefix == nullptr ? "reporter:" : prefix, report));
}

}  // namespace

Status StartHeartbeat() {
  static constexpr std::chrono::seconds kInterval(30);
  if (std::getenv("mapreduce_task_id") == nullptr) return {};
  static const Result<Thread> heartbeat = Thread::Start([] {  // It ends with the process.
    for (;;) {
      std::this_thread::sleep_for(kInterval);
      Report("status:szl is working");
    }
  });
  return heartbeat.status();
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
