// What the kinds promise: merging, error bounds, fair sampling, and states that stay readable.
#include "tables/kinds.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <fstream>
#include <map>
#include <numeric>
#include <set>

#include "support.h"
#include "tables/hash.h"

namespace szl {
namespace {

struct Emit {
  std::string element;
  std::string weight;
  uint64_t random = 0;
};
using Emits = std::vector<Emit>;

// Small numbers are the most likely, so that there are both repeats and a long tail.
std::string RandomValue(const SzlType& type, RandomBits& random) {
  using Kind = SzlType::Kind;
  const uint64_t spread = 1 + random.Next() % 16;
  const auto number = static_cast<int64_t>(random.Next() % (uint64_t{1} << spread));
  std::string value;
  switch (type.kind) {
    case Kind::kInt:
      return Int(number - 2);
    case Kind::kFloat:
      return Float(std::ldexp(static_cast<double>(number - 2) / 3, number % 5 == 0 ? -200 : 0));
    case Kind::kString:
      return String(std::string(number % 20, 'x') + std::to_string(number));
    case Kind::kTuple:
      for (const SzlField& field : type.fields) value += RandomValue(field.type, random);
      return value;
    case Kind::kMap:
      for (int64_t key = number % 3; key < 3; ++key) {
        value += '\1' + Int(key) + RandomValue(type.fields[1].type, random);
      }
      return value + '\0';
    default:
      return Uint(number);
  }
}

Emits RandomEmits(const SzlTableType& type, size_t count, RandomBits& random) {
  Emits emits(count);
  for (Emit& emit : emits) {
    emit = {RandomValue(type.element.type, random),
            type.weight ? RandomValue(type.weight->type, random) : "", random.Next()};
  }
  return emits;
}

std::unique_ptr<SzlTabEntry> Filled(const SzlTabWriter& writer, const Emits& emits) {
  auto entry = writer.CreateEntry();
  for (const Emit& emit : emits) entry->Add({emit.element, emit.weight, emit.random});
  return entry;
}

// Deals the emits into unequal shards, and merges those in a random tree, through their states.
Rows SplitAndMerge(const SzlTabWriter& writer, const Emits& emits, RandomBits& random) {
  std::vector<Emits> shards(1 + random.Next() % 9);
  for (const Emit& emit : emits) {
    const uint64_t reach = 1 + random.Next() % shards.size();
    shards[random.Next() % reach].push_back(emit);
  }
  std::vector<std::unique_ptr<SzlTabEntry>> entries;
  for (const Emits& shard : shards) entries.push_back(Filled(writer, shard));
  while (entries.size() > 1) {
    std::swap(entries[random.Next() % entries.size()], entries.back());
    const std::string state = StateOf(*entries.back());
    entries.pop_back();
    EXPECT_TRUE(entries[random.Next() % entries.size()]->Merge(state).ok());
  }
  return RowsOf(*entries[0]);
}

std::vector<SzlTableType> TablesOfEveryKind() {
  const SzlType pair = TupleOf({kInt, kFloat});
  return {Table("bootstrapsum", 4, pair, kFingerprint),
          Table("collection", {}, kString),
          Table("distinctsample", 5, kString, pair),
          Group({{{"sum"}, kFloat}, {{"distinct"}, kString}}),
          Group({{{"mean"}, kInt}, {{"max"}, kString}}),
          Group({{{"stddev"}, kFloat}, {{"min"}, kInt}}),
          Group({{{"percentile", {50, 99}}, kFloat}}),
          Group({{{"approx_percentile", {50}}, kInt}}),
          Group({{{"approx_distinct", {30}}, kString}}),
          Table("inversehistogram", 20, kInt, kInt),
          Table("maximum", 4, kString, kInt),
          Table("max", {}, kString),
          Table("mean", {}, pair),
          Table("min", {}, pair),
          Table("minimum", 4, kInt, pair),
          Table("mrcounter", {}, kInt),
          Table("quantile", 7, kFloat),
          Table("quantile", 5, TupleOf({kString, kTime})),
          Table("recordio", 0, kInt),
          Table("rows", {}, kString),
          Table("sample", 5, kString),
          Table("set", 25, kString),
          Table("stats", {}, kFloat),
          Table("sum", {}, pair),
          Table("sum", {}, TupleOf({MapOf(kInt, MapOf(kInt, kFloat)), kTime})),
          Table("text", {}, kString),
          Table("top", 3, kString, kInt),
          Table("top", 3, kInt, pair),
          Table("unique", 30, kString),
          Table("weightedsample", 5, kString, kFloat)};
}

// top and quantile are still exact at these sizes.
TEST(Kinds, AnySplitMergedInAnyOrderGivesTheSameRows) {
  RandomBits random(1);
  std::set<std::string_view> untested;
  for (const std::string_view name : TableKindNames()) untested.insert(name);
  for (const SzlTableType& type : TablesOfEveryKind()) {
    untested.erase(type.kind);
    const auto writer = Writer(type);
    for (const size_t count : {1, 2, 5, 6, 12, 30, 31, 40, 100, 1500}) {
      const Emits emits = RandomEmits(type, count, random);
      Rows whole = RowsOf(*Filled(*writer, emits));
      Rows merged = SplitAndMerge(*writer, emits, random);
      if (!writer->Aggregates()) {
        std::ranges::sort(whole);
        std::ranges::sort(merged);
      }
      EXPECT_EQ(merged, whole) << type.ToString() << " with " << count;
    }
  }
  untested.erase("tally");
  EXPECT_TRUE(untested.empty());
}

void ExpectRowsFitColumns(const SzlTabWriter& writer, const Rows& rows) {
  for (const std::string& row : rows) {
    SzlDecoder in(row);
    for (const SzlColumn& column : writer.columns()) in.GetEncoded(column.type);
    EXPECT_TRUE(row.empty() || in.Finish().ok());
  }
}

TEST(Kinds, ADamagedStateIsRefusedOrGivesWellFormedRows) {
  RandomBits random(2);
  for (const SzlTableType& type : TablesOfEveryKind()) {
    SCOPED_TRACE(type.ToString());
    const auto writer = Writer(type);
    const auto entry = writer->CreateEntry();
    for (const size_t count : {8, 4200}) {
      const auto original = Filled(*writer, RandomEmits(type, count, random));
      const std::string state = StateOf(*original);
      for (int trial = 0; trial < (count < 100 ? 300 : 6); ++trial) {
        const size_t at = random.Next() % state.size();
        entry->Clear();
        EXPECT_FALSE(entry->Merge(state.substr(0, at)).ok());
        std::string damaged = state;
        damaged[at] = static_cast<char>(random.Next());
        entry->Clear();
        if (entry->Merge(damaged).ok()) ExpectRowsFitColumns(*writer, RowsOf(*entry));
      }
      entry->Clear();
      EXPECT_FALSE(entry->Merge(state + '\0').ok());
      entry->Clear();
      ASSERT_TRUE(entry->Merge(state).ok());
      EXPECT_EQ(RowsOf(*entry), RowsOf(*original));
    }
  }
}

TEST(Kinds, AKeyWithOneValueIsSmall) {
  RandomBits random(3);
  for (SzlTableType type : TablesOfEveryKind()) {
    if (type.parameter && type.kind != "bootstrapsum") type.parameter = 100'000;
    const auto writer = Writer(type);
    const auto entry = Filled(*writer, RandomEmits(type, 1, random));
    const bool has_maps = type.ToString().find("map[") != std::string::npos;
    EXPECT_LT(entry->Memory(), has_maps || type.kind == "group" ? 2000 : 320) << type.ToString();
    EXPECT_LT(StateOf(*entry).size(), has_maps ? 200 : 100) << type.ToString();
  }
}

double SumOf(const std::vector<double>& terms, const char* kind = "sum") {
  Emits emits;
  for (const double term : terms) emits.push_back({Float(term)});
  RandomBits random(terms.size());
  const auto writer = Writer(Table(kind, {}, kFloat));
  const Rows rows = RowsOf(*Filled(*writer, emits));
  EXPECT_EQ(SplitAndMerge(*writer, emits, random), rows);
  return SzlDecoder(rows[0]).GetFloat();
}

TEST(Sum, RoundsFloatsOnlyOnce) {
  EXPECT_EQ(SumOf(std::vector(10, 0.1)), 1);
  EXPECT_EQ(SumOf({1e100, 1, 1e-100, -1e100, -1}), 1e-100);
  EXPECT_EQ(SumOf({1, 0x1p-53}), 1);
  EXPECT_EQ(SumOf({1, 0x1p-53, 5e-324}), 1 + 0x1p-52);
  EXPECT_EQ(SumOf({-1, -0x1p-53, -0x1p-500}), -1 - 0x1p-52);
  EXPECT_EQ(SumOf({DBL_MAX, DBL_MAX, 5e-324, -DBL_MAX, -DBL_MAX}), 5e-324);
  EXPECT_EQ(SumOf({DBL_MAX, DBL_MAX}), INFINITY);
  EXPECT_EQ(SumOf({1, -INFINITY, 2}), -INFINITY);
  EXPECT_TRUE(std::isnan(SumOf({INFINITY, 1, -INFINITY})));
  EXPECT_EQ(SumOf({1e300, 3, -1e300}, "mean"), 1);
}

TEST(Sum, OfFloatsAgreesWithWideIntegers) {
  RandomBits random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const int scale = static_cast<int>(random.Next() % 1800) - 1000;
    std::vector<double> terms;
    __int128_t exact = 0;
    for (int i = 0; i < 30; ++i) {
      const int64_t digits = static_cast<int64_t>(random.Next()) >> 11;
      const int shift = static_cast<int>(random.Next() % 68);
      terms.push_back(std::ldexp(static_cast<double>(digits), shift + scale));
      exact += __int128_t{digits} << shift;
    }
    EXPECT_EQ(SumOf(terms), std::ldexp(static_cast<double>(exact), scale));
  }
}

TEST(Top, BoundsHoldPastItsCapacityEvenWithNegativeWeights) {
  RandomBits random(5);
  const auto writer = Writer(Table("top", 20, kInt, kInt));
  for (const int64_t lowest_weight : {1, -3}) {
    Emits emits;
    std::map<int64_t, int64_t> totals;
    double magnitude = 0;
    for (int64_t i = 0; i < 70'000; ++i) {
      // Some elements start rare and become common, so that they are dropped before they matter.
      const auto element = static_cast<int64_t>(random.Next() % (i > 65'000 ? 900 : 100'000));
      const int64_t weight = lowest_weight + static_cast<int64_t>(random.Next() % 9);
      emits.push_back({Int(element), Int(weight)});
      totals[element] += weight;
      magnitude += static_cast<double>(std::abs(weight));
    }
    double widest = 0;
    for (const Rows& rows :
         {RowsOf(*Filled(*writer, emits)), SplitAndMerge(*writer, emits, random)}) {
      ASSERT_EQ(rows.size(), 20);
      for (const std::string& row : rows) {
        SzlDecoder in(row);
        const int64_t total = totals[in.GetInt()];
        const int64_t error = std::abs(in.GetInt() - total);
        const double bound = in.GetFloat();
        EXPECT_LE(error, bound);
        EXPECT_LE(bound, magnitude / 4000);
        widest = std::max(widest, bound);
      }
    }
    EXPECT_GT(widest, 0);
  }
}

TEST(Quantile, KeepsItsEndsAndItsBoundPastItsCapacity) {
  constexpr int64_t kCount = 30'000;  // Three levels fill.
  RandomBits random(6);
  for (const SzlType& element : {kInt, TupleOf({kInt})}) {
    const auto writer = Writer(Table("quantile", 11, element));
    Emits emits;
    for (int64_t i = 0; i < kCount; ++i) emits.push_back({Int(i * 7919 % kCount + 1)});
    for (const Rows& rows :
         {RowsOf(*Filled(*writer, emits)), SplitAndMerge(*writer, emits, random)}) {
      ASSERT_EQ(rows.size(), 11);
      EXPECT_EQ(rows.front(), Float(0) + Int(1));
      EXPECT_EQ(rows.back(), Float(1) + Int(kCount));
      for (const std::string& row : rows) {
        SzlDecoder in(row);
        const double wanted = in.GetFloat() * kCount;
        EXPECT_NEAR(in.GetInt(), wanted, 3.0 * kCount / 4096);
      }
    }
  }
}

TEST(Unique, IsExactUpToItsParameterAndUnbiasedPastIt) {
  const auto writer = Writer(Table("unique", 1000, kInt));
  const auto entry = writer->CreateEntry();
  for (int64_t count = 1; count <= 60'000; ++count) {
    entry->Add({Int(count)});
    if (count > 1001 && count % 997 != 0) continue;
    const double allowed = count <= 1000 ? 0 : 0.035 * static_cast<double>(count);
    ASSERT_NEAR(SzlDecoder(RowsOf(*entry)[0]).GetInt(), count, allowed);
  }
  EXPECT_LT(entry->Memory(), 8200);
}

// Samples merged shards of `emits` many times over, and checks by Pearson's test that each element,
// 0 and up, is chosen in proportion to its share. `vary` makes each trial differ.
template <class Vary>
void ExpectChosenInProportion(const SzlTableType& type, Emits emits,
                              const std::vector<double>& shares, Vary vary) {
  RandomBits random(7);
  const auto writer = Writer(type);
  std::vector<double> chosen(shares.size());
  for (int trial = 0; trial < 1500; ++trial) {
    vary(emits, random);
    for (const std::string& row : SplitAndMerge(*writer, emits, random)) {
      ++chosen.at(SzlDecoder(row).GetInt());
    }
  }
  const double scale =
      std::reduce(chosen.begin(), chosen.end()) / std::reduce(shares.begin(), shares.end());
  double chi_square = 0;
  for (size_t i = 0; i < shares.size(); ++i) {
    chi_square += std::pow(chosen[i] - scale * shares[i], 2) / (scale * shares[i]);
  }
  ASSERT_EQ(shares.size(), 10);
  EXPECT_LT(chi_square, 27.9) << type.ToString();  // Passed 999 times in 1000, for ten shares.
}

void Reseed(Emits& emits, RandomBits& random) {
  for (Emit& emit : emits) emit.random = random.Next();
}

TEST(Sampling, ChoosesEachElementAsOftenAsItShould) {
  Emits plain, weighted, repeated;
  std::vector<double> rising;
  for (int64_t i = 0; i < 10; ++i) {
    plain.push_back({Int(i)});
    weighted.push_back({Int(i), Int(i + 1)});
    repeated.insert(repeated.end(), i + 1, {Int(i), Int(1)});
    rising.push_back(static_cast<double>(i + 1));
  }
  const std::vector<double> even(10, 1);
  ExpectChosenInProportion(Table("sample", 3, kInt), plain, even, Reseed);
  ExpectChosenInProportion(Table("sample", 3, kInt), repeated, rising, Reseed);
  ExpectChosenInProportion(Table("weightedsample", 1, kInt, kInt), weighted, rising, Reseed);
  ExpectChosenInProportion(Table("distinctsample", 3, TupleOf({kInt, kUint}), kInt), repeated, even,
                           [](Emits& emits, RandomBits& random) {
                             const std::string salt = Uint(random.Next());
                             for (Emit& emit : emits) emit.element = emit.element[0] + salt;
                           });
}

TEST(InverseHistogram, EstimatesTheCountAndTheShares) {
  RandomBits random(8);
  Emits emits;
  for (int64_t i = 0; i < 20'000; ++i)
    emits.insert(emits.end(), i % 4 == 0 ? 2 : 1, {Int(i), Int(1)});
  const Rows rows =
      SplitAndMerge(*Writer(Table("inversehistogram", 1000, kInt, kInt)), emits, random);
  const double expected[] = {20'000, 0.75, 0.25};
  const double deviation[] = {630, 0.014, 0.014};
  ASSERT_EQ(rows.size(), 3);
  for (int64_t total = 0; total < 3; ++total) {
    SzlDecoder in(rows[total]);
    EXPECT_EQ(in.GetInt(), total);
    EXPECT_NEAR(in.GetFloat(), expected[total], 3 * deviation[total]);
  }
}

TEST(BootstrapSum, ResamplesUnitsWithPoissonCounts) {
  constexpr int kRows = 2000;
  RandomBits random(9);
  const auto writer = Writer(Table("bootstrapsum", kRows, kInt, kFingerprint));
  for (const uint64_t unit_size : {1, 4}) {
    Emits emits;
    for (uint64_t i = 0; i < 100; ++i) {
      emits.push_back({Int(1), Uint(unit_size == 1 ? 0 : 1 + i / unit_size), random.Next()});
    }
    double mean = 0;
    double variance = 0;
    for (const std::string& row : SplitAndMerge(*writer, emits, random)) {
      const auto sum = static_cast<double>(SzlDecoder(row).GetInt());
      mean += sum / kRows;
      variance += std::pow(sum - 100, 2) / kRows;
    }
    EXPECT_NEAR(mean, 100, 1.5);
    EXPECT_NEAR(variance / static_cast<double>(unit_size), 100, 10);
  }
}

std::string ReadFixture(const char* name) {
  std::ifstream file(std::string("tests/unit/tables/data/") + name, std::ios::binary);
  return {std::istreambuf_iterator(file), {}};
}

// The fixture is an array of {type, state, rows} from release 1.0. It must never be regenerated.
TEST(Kinds, StatesOfTheFirstReleaseStillGiveTheirRows) {
  const std::string fixture = ReadFixture("states-1.0.bin");
  SzlDecoder in(fixture);
  while (in.GetNext()) {
    const auto writer = Writer(*SzlTableType::Parse(in.GetBytes()));
    const auto entry = writer->CreateEntry();
    EXPECT_TRUE(entry->Merge(in.GetBytes()).ok());
    Rows rows;
    while (in.GetNext()) rows.push_back(in.GetBytes());
    EXPECT_EQ(RowsOf(*entry), rows) << writer->type().ToString();
  }
  EXPECT_TRUE(in.Finish().ok());
  // Saved states would merge wrongly with new ones if an element's hash changed.
  EXPECT_EQ(StableHash(""), 0x2d06'8005'38d3'94c2);
}

Result<std::unique_ptr<SzlTabWriter>> CreateTally(const SzlTableType& type) {
  return SzlTabWriter::CreateSzlTabWriter(Table("sum", {}, type.element.type));
}

TEST(Kinds, ARegisteredKindIsCheckedAndRefusedOnceItsNameIsShared) {
  const auto error = [](const SzlTableType& type) {
    return SzlTabWriter::CreateSzlTabWriter(type).status().message();
  };
  const SzlTabKind tally = {.name = "tally", .create = CreateTally};
  ASSERT_TRUE(sawzall::RegisterSzlTabKind(tally).ok());
  EXPECT_EQ(error(Table("tally", {}, kInt)), "");
  EXPECT_EQ(error(Table("tally", 1, kInt)), "`tally` takes no parameter");
  EXPECT_EQ(error(Table("top", 1, kInt)), "`top` needs a weight");
  EXPECT_FALSE(sawzall::RegisterSzlTabKind(tally).ok());
  EXPECT_EQ(error(Table("tally", {}, kInt)),
            "two table kinds are registered under the name `tally`");
}

}  // namespace
}  // namespace szl
