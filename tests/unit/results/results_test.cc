#include "results/results.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <random>
#include <sstream>

#include "base/assert.h"
#include "os/file.h"
#include "results/aggregation.h"
#include "results/deferred_output.h"
#include "results/merge/merge.h"
#include "results/merge/slicer.h"
#include "results/storage/frames.h"
#include "results/storage/open_results.h"
#include "results/storage/saved_file.h"
#include "results/storage/spill.h"
#include "results/storage/state_line_writer.h"
#include "scratch.h"

namespace szl {
namespace {

using Kind = SzlType::Kind;
using testing::IsSubstring;

// table KIND[string] of int
ResultTable NewTable(const std::string& name, const std::string& kind) {
  return {name,
          Must(SzlTabWriter::CreateSzlTabWriter(
              {.kind = kind, .indices = {{"", {Kind::kString}}}, .element = {"", {Kind::kInt}}}))};
}

// Each record goes to both `totals`, a sum, and `list`, a collection.
struct Record {
  std::string key;
  int64_t value;
};

// A third of them share one key, so that its pieces span many slices.
std::vector<Record> RandomRecords(size_t count) {
  std::mt19937 random(count);
  std::vector<Record> records;
  for (size_t i = 0; i < count; ++i) {
    const size_t number = random() % 3 == 0 ? 7 : random() % count;
    records.push_back({std::string(number % 23, 'k') + std::to_string(number),
                       static_cast<int64_t>(random() % 2000) - 1000});
  }
  return records;
}

std::string Expected(std::span<const Record> records) {
  std::map<std::string, std::vector<int64_t>> lists;
  for (const auto& [key, value] : records) lists[key].push_back(value);
  std::string totals;
  std::string listed;
  for (const auto& [key, values] : lists) {
    totals += fmt::format("totals {} {}\n", key, std::reduce(values.begin(), values.end()));
    for (const int64_t value : values) listed += fmt::format("list {} {}\n", key, value);
  }
  return totals + listed;
}

std::string Text(const Results& results) {
  std::string text;
  for (const ResultTable& table : results.tables) {
    if (table.is_hidden()) continue;
    const auto format = [&](MergedItem& item, std::string& out) {
      const SzlResults& rows = item.Rows();
      for (size_t i = 0; i < rows.size(); ++i) {
        out += fmt::format("{} {} {}\n", table.name, SzlDecoder(item.key()).GetString(),
                           SzlDecoder(rows[i]).GetInt());
      }
    };
    EXPECT_OK(FormatItems(table, results.threads, format, [&](std::string_view bytes) {
      text += bytes;
      return Status();
    }));
  }
  return text;
}

Results Aggregate(std::span<const Record> records, const ResultOptions& options,
                  StateLineWriter* overflow = nullptr) {
  constexpr size_t kBlockSize = 50;
  Aggregation aggregation(options.threads, options, overflow);
  aggregation.AddTable(NewTable("totals", "sum"));
  aggregation.AddTable(NewTable("list", "collection"));
  Context context;
  for (size_t i = 0; i < records.size(); ++i) {
    const auto worker = static_cast<int>(i / kBlockSize % options.threads);
    const auto& [key, value] = records[i];
    const std::array leaves = {Value::String(key, key.size()), Value::Int(value)};
    context.position = i;
    aggregation.sink(worker, 0).Emit(context, leaves.data());
    aggregation.sink(worker, 1).Emit(context, leaves.data());
    if ((i + 1) % kBlockSize == 0) {
      EXPECT_OK(aggregation.EndBlock(worker));
    }
  }
  return Must(aggregation.Drain());
}

class ResultsTest : public ScratchTest {
 protected:
  std::string Map(std::span<const Record> records, uint64_t offset, size_t limit) {
    return Written([&](File file) {
      StateLineWriter lines(std::move(file), "input", offset);
      EXPECT_OK(lines.Write(Aggregate(records, Options(2, limit), &lines)));
    });
  }

  std::string ErrorOf(std::string_view contents) {
    const std::string path = Put(contents);
    const std::string message = OpenResults({&path, 1}, Options()).status().message();
    EXPECT_TRUE(message.starts_with(path)) << message;
    return message;
  }
};

TEST_F(ResultsTest, RowsDoNotDependOnThreadsOrSpilling) {
  const std::vector<Record> records = RandomRecords(60'000);
  const std::string expected = Expected(records);
  for (const int threads : {1, 2, 5}) {
    for (const size_t limit : {kAmple, size_t{2} << 20, size_t{100} << 10}) {
      const Results results = Aggregate(records, Options(threads, limit));
      EXPECT_EQ(std::ranges::any_of(results.tables[1].runs, &Run::is_on_disk), limit != kAmple);
      EXPECT_TRUE(Text(results) == expected) << threads << " threads, " << limit << " bytes";
      EXPECT_TRUE(std::filesystem::is_empty(folder_));
    }
  }
}

TEST_F(ResultsTest, SpillingAtEveryEmitLeavesFewRuns) {
  const std::vector<Record> records = RandomRecords(1500);
  const Results results = Aggregate(records, Options(3, 1));
  EXPECT_EQ(Text(results), Expected(records));
  EXPECT_LE(std::ranges::count_if(results.tables[0].runs, &Run::is_on_disk), 8);
}

TEST_F(ResultsTest, SavedFilesMergeInTheOrderGiven) {
  const std::vector<Record> records = RandomRecords(60'000);
  for (const size_t files : {1, 3, 100}) {
    std::vector<std::string> paths;
    const size_t size = records.size() / files;
    for (size_t i = 0; i < files; ++i) {
      paths.push_back(Save(Aggregate(std::span(records).subspan(i * size, size), Options(2))));
    }
    const std::string merged = Save(Must(OpenResults(paths, Options(3, 1 << 20))));
    EXPECT_TRUE(Text(Must(OpenResults({&merged, 1}, Options(2)))) == Expected(records)) << files;
  }
}

TEST_F(ResultsTest, StateLinesSurviveAnyPartitioningAndCombining) {
  const std::vector<Record> records = RandomRecords(9000);
  std::stringstream mapped;
  for (const size_t offset : {6000, 0, 3000}) {
    mapped << Map(std::span(records).subspan(offset, 3000), offset, 200 << 10);
  }
  std::mt19937 random(1);
  std::array<std::vector<std::string>, 4> parts;
  for (std::string line; getline(mapped, line);) parts[random() % 4].push_back(line + '\n');

  std::ranges::shuffle(parts[0], random);
  std::vector<std::string> paths;
  for (std::vector<std::string>& part : parts) {
    if (&part != parts.data()) std::ranges::sort(part);
    std::string text;
    for (const std::string& line : part) text += line;
    const std::string reduced = Reduce(text);
    EXPECT_TRUE(Reduce(reduced) == reduced);
    paths.push_back(Put(reduced));
  }
  for (const size_t limit : {kAmple, size_t{20} << 10}) {
    EXPECT_TRUE(Text(Must(OpenResults(paths, Options(2, limit)))) == Expected(records)) << limit;
  }
}

TEST_F(ResultsTest, DeferredOutputComesInInputOrder) {
  const auto map = [&](uint64_t offset, std::string_view first, std::string_view second) {
    return Put(Written([&](File file) {
      StateLineWriter lines(std::move(file), "input", offset);
      EXPECT_OK(lines.WriteOutput(Destination::kProcess, "sort", first));
      EXPECT_OK(lines.WriteOutput(Destination::kFile, "log", first));
      EXPECT_OK(lines.WriteOutput(Destination::kFile, "log", second));
    }));
  };
  const std::array paths = {map(300, "c", "d"), map(20, "a", "b")};
  const std::string saved = Save(Must(OpenResults(paths, Options())));
  std::string seen;
  EXPECT_OK(ReplayOutput(Must(OpenResults({&saved, 1}, Options())),
                         [&](Destination to, std::string_view name, std::string_view bytes) {
                           seen += fmt::format("{}{}{} ", bytes,
                                               to == Destination::kFile ? '>' : '|', name);
                           return Status();
                         }));
  EXPECT_EQ(seen, "a>log b>log c>log d>log a|sort c|sort ");
}

TEST_F(ResultsTest, RefusesASavedFileCutOrChangedAtAnyByte) {
  const std::string good = Must(ReadFile(Save(Aggregate(RandomRecords(12), Options())), kAmple));
  for (size_t i = 0; i < good.size(); ++i) {
    if (i > 0) {
      EXPECT_PRED_FORMAT2(IsSubstring, "truncated", ErrorOf(good.substr(0, i)));
    }
    for (const char flip : {'\x01', '\x80'}) {
      std::string bad = good;
      bad[i] = static_cast<char>(bad[i] ^ flip);
      const char* cause = i < 4 ? "neither" : i == 7 ? "newer" : "damaged";
      EXPECT_PRED_FORMAT2(IsSubstring, cause, ErrorOf(bad)) << i;
    }
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "more follows", ErrorOf(good + good));
}

TEST_F(ResultsTest, RefusesAStateLineCutOrChangedAtAnyByte) {
  const std::string lines = Map(RandomRecords(1), 0, kAmple);
  const std::string good = lines.substr(0, lines.find('\n'));
  for (size_t i = 0; i < good.size(); ++i) {
    if (i > 0) {
      EXPECT_PRED_FORMAT2(IsSubstring, ":3: ", ErrorOf(lines + good.substr(0, i)));
    }
    std::string bad = good;
    bad[i] ^= 2;
    EXPECT_PRED_FORMAT2(IsSubstring, ":3: ", ErrorOf(lines + bad)) << i;
  }
}

// A checksum shows only that a file is as it was written.
TEST_F(ResultsTest, RefusesWellSummedNonsense) {
  const auto forge = [&](std::string_view name, std::initializer_list<PackedItem> items) {
    std::string tables;
    AppendRecordio(name, tables);
    AppendRecordio(NewTable("", "sum").writer->type().Serialize(), tables);
    std::string frame(8, '\0');
    for (const PackedItem& item : items) item.AppendTo(frame);
    return Written([&](File file) {
      EXPECT_OK(file.Write("\x89SZL\r\n\x1a\x01"));
      FrameWriter frames(file, 8);
      for (const std::string& payload : {tables, frame, {}}) EXPECT_OK(frames.WriteFrame(payload));
    });
  };
  const PackedItem a{{"a\0", 2}, "", "no sum"};
  const PackedItem b{{"b\0", 2}, "", "no sum"};
  EXPECT_PRED_FORMAT2(IsSubstring, "name", ErrorOf(forge("../t", {a})));
  EXPECT_PRED_FORMAT2(IsSubstring, "name", ErrorOf(forge(".output", {a})));
  EXPECT_PRED_FORMAT2(IsSubstring, "malformed", ErrorOf(forge("t", {b, a})));
  EXPECT_PRED_FORMAT2(IsSubstring, "malformed", ErrorOf(forge("t", {a, a})));
  EXPECT_PRED_FORMAT2(IsSubstring, "malformed", ErrorOf(forge("t", {{"unended", "", ""}})));

  const std::string path = Put(forge("t", {a, b}));
  const Results results = Must(OpenResults({&path, 1}, Options()));
  const Status read = ForEachItem(results.tables[0], [](MergedItem& item) {
    EXPECT_EQ(item.Rows().size(), 0);
    return Status();
  });
  EXPECT_PRED_FORMAT2(IsSubstring, "table `t`", read.message());
}

TEST_F(ResultsTest, AFailedWriteStopsAllThreads) {
  const Results results = Aggregate(RandomRecords(60'000), Options(4));
  int writes = 0;
  const Status status = FormatItems(
      results.tables[1], 4, [](MergedItem& item, std::string& out) { out += item.key(); },
      [&](std::string_view) { return ++writes == 3 ? Error("full") : Status(); });
  EXPECT_EQ(status.message(), "full");
  EXPECT_EQ(writes, 3);
}

TEST_F(ResultsTest, LargeStatesAreMergedWithinTheLimit) {
  constexpr size_t kLimit = 8 << 20;
  const std::string state(kLimit / 16, 's');
  ResultTable table = NewTable("list", "collection");
  SpillFile spill(Options().temp_dir);
  for (int run = 0; run < 20; ++run) {
    const auto items = std::make_shared<PackedItems>();
    for (const char* key : {"a", "b", "c"}) items->Add({key, "", state});
    const auto in_memory = MemoryRun(items, items->Memory(), *table.writer);
    table.runs.push_back(Must(spill.Spill({table.name, table.writer, {in_memory}}, 1)));
  }
  EXPECT_OK(LimitFanIn({&table, 1}, Options(1, kLimit)));

  size_t items = 0;
  for (Slicer slicer(table); !slicer.done();) {
    for (const std::vector<ItemSpan>& lane : Must(slicer.Next())) {
      EXPECT_LE(table.runs.size() * lane.size() * state.size(), kLimit / 2);
      for (const ItemSpan& span : lane) items += span.end - span.begin;
    }
  }
  EXPECT_EQ(items, 60U);
}

}  // namespace
}  // namespace szl
