#include "codec/time/log_stamp.h"

#include <gtest/gtest.h>

namespace szl {
namespace {

constexpr int64_t kStampSeconds = 1'741'944'413;  // 2025-03-14 09:26:53 UTC, by date(1).

// In milliseconds after that time. The stamp must be all of the text.
std::optional<int64_t> MillisOf(const std::string& text, uint8_t orders = kAnyDateOrder) {
  const std::string line = text + " GET /cart";
  const std::optional<LogStamp> stamp = LogStamp::Read(line);
  EXPECT_EQ(LogStamp::Measure(line).size, stamp ? stamp->size : 0) << text;
  TimeZone utc = TimeZone::Utc();
  if (!stamp || stamp->size != text.size()) return std::nullopt;
  const auto time = stamp->Resolve(orders, kStampSeconds + 300 * kSecondsPerDay, utc);
  return time ? std::optional(static_cast<int64_t>(*time) / 1000 - kStampSeconds * 1000)
              : std::nullopt;
}

TEST(LogStamp, ReadsEachSpelling) {
  for (const char* text : {"2025-03-14 09:26:53",
                           "2025-03-14T09:26:53Z",
                           "2025/03/14 09:26:53",
                           "2025.03.14 09:26:53",
                           "2025-03-14  9:26:53",
                           "2025-03-14 10:26:53+01:00",
                           "2025-03-14 04:26:53 -0500",
                           "2025-03-14 10:26:53 CET",
                           "20250314-09:26:53",
                           "250314 092653",
                           "14/03/2025 09:26:53",
                           "3/14/2025 9:26:53 AM",
                           "14.03.2025 09:26:53",
                           "14-Mar-2025 09:26:53",
                           "14/Mar/2025:09:26:53",
                           "2025-Mar-14 09:26:53",
                           "Mar 14, 2025 9:26:53 AM",
                           "Fri Mar 14 09:26:53 2025",
                           "Fri Mar 14 09:26:53 UTC 2025",
                           "Fri, 14 Mar 2025 09:26:53 GMT"})
    EXPECT_EQ(MillisOf(text), 0) << text;
}

TEST(LogStamp, ReadsEachFraction) {
  EXPECT_EQ(MillisOf("2025-03-14 09:26:53.12"), 120);
  EXPECT_EQ(MillisOf("2025-03-14 09:26:53,120"), 120);
  EXPECT_EQ(MillisOf("2025-03-14 09:26:53:12"), 12);
}

TEST(LogStamp, TakesAMissingYearFromWhenTheLogWasWritten) {
  for (const char* text : {"03-14 09:26:53", "0314 09:26:53", "Mar 14 09:26:53", "14 Mar 09:26:53"})
    EXPECT_EQ(MillisOf(text), 0) << text;
}

TEST(LogStamp, HasNoTimeIfItCouldBeTwo) {
  EXPECT_EQ(MillisOf("25/03/14 09:26:53"), std::nullopt);
  EXPECT_EQ(MillisOf("25/03/14 09:26:53", kYearFirst), 0);
  EXPECT_EQ(MillisOf("14/03/25 09:26:53", kDayFirst), 0);
  EXPECT_EQ(MillisOf("03/03/2025 09:26:53"), -11 * kSecondsPerDay * 1000);
}

TEST(LogStamp, HasNoTimeWithoutADate) { EXPECT_EQ(MillisOf("09:26:53.120"), std::nullopt); }

}  // namespace
}  // namespace szl
