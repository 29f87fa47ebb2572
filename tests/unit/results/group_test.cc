// A `group` table against a plain model, through threads, partitions, spills, files and state
// lines.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <sstream>

#include "results/aggregation.h"
#include "results/merge/merge.h"
#include "results/storage/open_results.h"
#include "results/storage/state_line_writer.h"
#include "runtime/number.h"
#include "scratch.h"

namespace szl {
namespace {

using Kind = SzlType::Kind;

// A number is so many quarters, which floats hold exactly. A text is "t" and its number.
struct GroupRecord {
  int64_t key = 0;
  std::optional<int64_t> quarters;
  std::optional<int64_t> text;
};
using GroupRecords = std::span<const GroupRecord>;

// A whole number of quarters from here on is too large for a float.
constexpr int64_t kLargeQuarters = int64_t{1} << 60;

Number NumberOfQuarters(Int128 quarters) {
  return quarters % 4 == 0 ? *Number::Whole(quarters / 4)
                           : Number::Float(static_cast<double>(quarters) / 4);
}

std::string TextOf(int64_t number) {
  return fmt::format("t{}{}", number, number % 5 == 0 ? " that is too long for a slot" : "");
}

// Half of the records share one key. Values are below `spread`.
std::vector<GroupRecord> RandomGroupRecords(size_t count, int64_t spread, bool has_large = false) {
  std::mt19937_64 random(count + spread);
  const auto value = [&]() -> std::optional<int64_t> {
    if (random() % 6 == 0) return std::nullopt;
    return static_cast<int64_t>(random() % spread);
  };
  std::vector<GroupRecord> records(count);
  for (GroupRecord& record : records) {
    record = {random() % 2 == 0 ? 7 : static_cast<int64_t>(random() % (count / 6 + 1)), value(),
              value()};
    if (has_large && record.quarters && random() % 3 == 0)
      record.quarters = kLargeQuarters + 4 * *record.quarters;
  }
  return records;
}

ResultTable NewGroupTable() {
  const SzlType number = SzlType::OptionalOf({Kind::kNumber});
  const SzlType text = SzlType::OptionalOf({Kind::kVerbatim});
  const SzlType pair = {Kind::kTuple, {{"", text}, {"", number}}};
  const std::pair<SzlAggregate, SzlType> fields[] = {{{"count"}, {Kind::kBool}},
                                                     {{"sum"}, number},
                                                     {{"min"}, number},
                                                     {{"max"}, text},
                                                     {{"first"}, text},
                                                     {{"last"}, number},
                                                     {{"argmax"}, pair},
                                                     {{"argmin"}, pair},
                                                     {{"distinct"}, text},
                                                     {{"distinct"}, pair},
                                                     {{"percentile", {50, 0, 99.9, 100}}, number}};
  SzlTableType type{
      .kind = "group", .indices = {{"", {Kind::kInt}}}, .element = {"", {Kind::kTuple}}};
  for (const auto& [aggregate, input] : fields) {
    type.aggregates.push_back(aggregate);
    type.element.type.fields.push_back({"", input});
  }
  return {"groups", Must(SzlTabWriter::CreateSzlTabWriter(type))};
}

std::string ModelRow(GroupRecords records) {
  std::string row;
  SzlEncoder out(row);
  const auto put_number = [&](std::optional<Int128> quarters) {
    if (!quarters) return out.PutAbsent();
    out.PutPresent();
    const Number number = NumberOfQuarters(*quarters);
    number.is_whole() ? out.PutNumber(number.as_whole()) : out.PutNumber(number.as_float());
  };
  const auto put_text = [&](const std::optional<std::string>& text) {
    if (!text) return out.PutAbsent();
    out.PutPresent();
    out.PutVerbatim(*text);
  };

  std::vector<int64_t> numbers;
  std::vector<std::string> texts;
  std::vector<std::pair<std::string, int64_t>> pairs;
  std::optional<Int128> sum;
  for (const GroupRecord& record : records) {
    if (record.quarters) sum = sum.value_or(0) + numbers.emplace_back(*record.quarters);
    if (record.text) texts.push_back(TextOf(*record.text));
    if (record.text && record.quarters) pairs.emplace_back(texts.back(), *record.quarters);
  }
  const auto by = &std::pair<std::string, int64_t>::second;
  const auto none = std::nullopt;
  out.PutInt(std::ssize(texts));
  put_number(sum);
  numbers.empty() ? put_number(none) : put_number(std::ranges::min(numbers));
  texts.empty() ? put_text(none) : put_text(std::ranges::max(texts));
  texts.empty() ? put_text(none) : put_text(texts.front());
  numbers.empty() ? put_number(none) : put_number(numbers.back());
  pairs.empty() ? put_text(none) : put_text(std::ranges::max_element(pairs, {}, by)->first);
  pairs.empty() ? put_text(none) : put_text(std::ranges::min_element(pairs, {}, by)->first);
  out.PutInt(std::ssize(std::set(texts.begin(), texts.end())));
  out.PutInt(std::ssize(std::set(pairs.begin(), pairs.end())));
  std::ranges::sort(numbers);
  for (const size_t per_mille : {500, 0, 999, 1000}) {
    const size_t rank = std::max<size_t>((numbers.size() * per_mille + 999) / 1000, 1);
    numbers.empty() ? put_number(none) : put_number(numbers[rank - 1]);
  }
  return row;
}

using RowsByKey = std::map<int64_t, std::string>;

RowsByKey Model(GroupRecords records) {
  std::map<int64_t, std::vector<GroupRecord>> groups;
  for (const GroupRecord& record : records) groups[record.key].push_back(record);
  RowsByKey rows;
  for (const auto& [key, group] : groups) rows[key] = ModelRow(group);
  return rows;
}

RowsByKey RowsOfGroups(const Results& results) {
  RowsByKey rows;
  EXPECT_OK(ForEachItem(results.tables[0], [&](MergedItem& item) {
    const SzlResults& found = item.Rows();
    if (found.size() == 1) rows[SzlDecoder(item.key()).GetInt()] = found[0];
    return Status();
  }));
  return rows;
}

// Deals blocks to the workers, last block first, as batches of any size.
Results AggregateGroups(GroupRecords records, const ResultOptions& options,
                        StateLineWriter* overflow = nullptr) {
  constexpr size_t kBlockSize = 700;
  constexpr size_t kTextRoom = 48;
  Aggregation aggregation(options.threads, options, overflow);
  aggregation.AddTable(NewGroupTable());
  std::mt19937 random(1);
  Context context;
  for (size_t block = (records.size() + kBlockSize - 1) / kBlockSize; block-- > 0;) {
    const auto worker = static_cast<int>(random() % options.threads);
    const size_t end = std::min(records.size(), (block + 1) * kBlockSize);
    for (size_t at = block * kBlockSize; at < end;) {
      const size_t count = std::min<size_t>(1 + random() % EmitBatch::kMaxCount, end - at);
      std::string texts;
      texts.reserve(count * kTextRoom + kTextPadding);
      std::vector<Value> leaves;
      for (const GroupRecord& record : records.subspan(at, count)) {
        const size_t start = texts.size();
        texts += TextOf(record.text.value_or(0));
        const Value text =
            record.text ? Value::Verbatim(std::string_view(texts).substr(start)) : Value::Absent();
        const Value number =
            record.quarters ? NumberOfQuarters(*record.quarters).value() : Value::Absent();
        leaves.insert(leaves.end(),
                      {Value::Int(record.key), Value::Bool(record.text.has_value()), number, number,
                       text, text, number, text, number, text, number, text, text, number, number});
      }
      // Several batches may have one position, as when one record emits many times.
      context.position = 1 + at / kBlockSize * kBlockSize + at % kBlockSize / 300;
      aggregation.sink(worker, 0).AddBatch(context, {leaves.data(), leaves.size() / count, count});
      at += count;
    }
    EXPECT_OK(aggregation.EndBlock(worker));
  }
  return Must(aggregation.Drain());
}

GroupRecords Part(GroupRecords records, size_t part, size_t parts) {
  const size_t begin = records.size() * part / parts;
  return records.subspan(begin, records.size() * (part + 1) / parts - begin);
}

class GroupTest : public ScratchTest, public testing::WithParamInterface<int64_t> {
 protected:
  const std::vector<GroupRecord> records_ = RandomGroupRecords(20'000, GetParam());
  const RowsByKey expected_ = Model(records_);
};

// Values that repeat often and tie, and values that fill several pieces.
INSTANTIATE_TEST_SUITE_P(Spread, GroupTest, testing::Values(30, 1'000'000));

TEST_P(GroupTest, RowsDoNotDependOnThreadsOrSpilling) {
  for (const auto& [threads, limit] :
       {std::pair(1, kAmple), std::pair(3, kAmple), std::pair(3, size_t{3} << 20),
        std::pair(2, size_t{300} << 10)}) {
    EXPECT_TRUE(RowsOfGroups(AggregateGroups(records_, Options(threads, limit))) == expected_)
        << threads << " threads, " << limit << " bytes";
  }
}

TEST_P(GroupTest, SavedFilesMergeInTheOrderGiven) {
  std::vector<std::string> paths;
  for (size_t part = 0; part < 3; ++part)
    paths.push_back(Save(AggregateGroups(Part(records_, part, 3), Options(2))));
  const std::string merged = Save(Must(OpenResults(paths, Options(2))));
  EXPECT_TRUE(RowsOfGroups(Must(OpenResults({&merged, 1}, Options()))) == expected_);
}

TEST_P(GroupTest, AllOfAnEarlierJobPrecedesALaterOne) {
  const Results earlier = AggregateGroups(Part(records_, 0, 2), Options(2));
  const Results later = AggregateGroups(Part(records_, 1, 2), Options(2));
  EXPECT_TRUE(RowsOfGroups(Must(MergeResults(earlier, later, Options()))) == expected_);
}

TEST_P(GroupTest, StateLinesMergeInAnyOrder) {
  std::vector<std::string> lines;
  for (size_t part = 0; part < 2; ++part) {
    std::istringstream mapped(Written([&](File file) {
      StateLineWriter writer(std::move(file), "input", part);
      const ResultOptions options = Options(1, part == 0 ? kAmple : size_t{1} << 20);
      EXPECT_OK(writer.Write(AggregateGroups(Part(records_, part, 2), options, &writer)));
    }));
    for (std::string line; std::getline(mapped, line);) lines.push_back(line + '\n');
  }
  std::ranges::sort(lines, std::greater());
  std::string shuffled;
  for (const std::string& line : lines) shuffled += line;
  const std::string reduced = Put(Reduce(shuffled));
  EXPECT_TRUE(RowsOfGroups(Must(OpenResults({&reduced, 1}, Options()))) == expected_);
}

using LargeGroupTest = ScratchTest;

TEST_F(LargeGroupTest, WholeNumbersBeyondAFloatStayExact) {
  const std::vector<GroupRecord> records = RandomGroupRecords(5000, 1000, /*has_large=*/true);
  for (const auto& [threads, limit] : {std::pair(1, kAmple), std::pair(2, size_t{200} << 10)})
    EXPECT_TRUE(RowsOfGroups(AggregateGroups(records, Options(threads, limit))) == Model(records));
}

TEST_F(LargeGroupTest, OneKeyIsNeverReadFromDiskAtOnce) {
  std::vector<GroupRecord> records = RandomGroupRecords(40'000, 1'000'000);
  for (GroupRecord& record : records) record.key = 0;
  const std::string path = Save(AggregateGroups(records, Options(2, size_t{1} << 20)));
  const Results results = Must(OpenResults({&path, 1}, Options()));
  EXPECT_GT(std::filesystem::file_size(path), 30 * kSpanBytes);
  EXPECT_LT(results.tables[0].runs[0]->largest_buffer(), 2 * kSpanBytes);
  EXPECT_TRUE(RowsOfGroups(results) == Model(records));
}

}  // namespace
}  // namespace szl
