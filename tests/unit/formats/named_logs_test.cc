#include "formats/logs/named_logs.h"

#include <gtest/gtest.h>

#include "formats/inference/sniffer.h"
#include "formats/scalars.h"

namespace szl {
namespace {

TEST(NamedLogs, EachSampleIsTakenForItsOwnFormat) {
  for (const NamedLog* log : AllNamedLogs())
    EXPECT_EQ((*FormatOfText("", log->sample, {}))->name, log->name);
}

TEST(NamedLogs, EachSampleHasEveryFieldInItsType) {
  for (const NamedLog* log : AllNamedLogs()) {
    const std::unique_ptr<RecordParser> parser = *NewNamedLogParser(*log);
    Context context;
    TimeZone utc = TimeZone::Utc();
    ASSERT_TRUE(parser->Parse(context, log->sample, nullptr)) << log->name;
    // It is 2025-03-14 09:26:53 UTC, by date(1).
    EXPECT_EQ(parser->ReadTime(context, 0, utc).value_or(0) / 1'000'000, 1'741'944'413)
        << log->name;
    for (size_t piece = 1; piece < parser->names().size(); ++piece) {
      const std::string_view text = parser->pieces()[piece];
      const std::optional<Kind> kind = parser->KindOf(piece);
      EXPECT_TRUE(kind ? ParseScalar(*kind, text, utc).has_value() : !text.empty())
          << log->name << ": " << parser->names()[piece];
    }
  }
}

}  // namespace
}  // namespace szl
