#include "cli/hadoop_reporter.h"

#include <unistd.h>

#include <cstdlib>

#include "job/standard_streams.h"
#include "job/threads.h"

namespace szl {

Status StartHeartbeat() {
  constexpr unsigned kSeconds = 30;
  if (std::getenv("mapreduce_task_id") == nullptr) return {};
  return StartThread([] {
    for (;;) {
      sleep(kSeconds);
      PrintErr("reporter:status:szl is working\n");
    }
  });
}

void ReportCounters(const JobReport& report, bool with_totals) {
  const auto count = [](std::string_view group, std::string_view name, auto value) {
    PrintErr(fmt::format("reporter:counter:{},{},{}\n", group, name, value));
  };
  for (const Counter& counter : report.counters) count("szl", counter.name, counter.value);
  if (!with_totals) return;
  count("szl-job", "records", report.totals.records);
  count("szl-job", "bytes", report.totals.bytes);
  count("szl-job", "undefined_records", report.undefined.records());
}

}  // namespace szl
