// Measures the errors of unique, quantile and top on a million records, shuffled and sorted, in one
// entry and merged from 64 shards. It prints the table in docs/tables.md, and fails if a figure is
// past what that page promises. The seeds are fixed.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "sawzall/table.h"

namespace {

using sawzall::SzlDecoder;
using sawzall::SzlResults;
using sawzall::SzlTableType;
using Records = std::vector<int64_t>;

constexpr int64_t kRecords = 1'000'000;

struct Setting {
  bool sorted;
  int64_t shards;
};
constexpr Setting kSettings[] = {{false, 1}, {true, 1}, {false, 64}, {true, 64}};

std::mt19937_64 random_bits(1);

// Each record is an int element, with a weight of 1 if the table wants one.
SzlResults Aggregate(const SzlTableType& type, Records records, Setting setting) {
  if (!setting.sorted) {
    std::ranges::shuffle(records, random_bits);
  } else if (!std::ranges::is_sorted(records)) {
    std::ranges::sort(records);
  }
  const auto writer = *sawzall::SzlTabWriter::CreateSzlTabWriter(type);
  const auto merged = writer->CreateEntry();
  std::string element, weight;
  if (type.weight) sawzall::SzlEncoder(weight).PutInt(1);

  for (int64_t shard = 0; shard < setting.shards; ++shard) {
    const auto entry = writer->CreateEntry();
    const int64_t size = kRecords / setting.shards;
    for (int64_t i = shard * size; i < (shard + 1) * size; ++i) {
      element.clear();
      sawzall::SzlEncoder(element).PutInt(records[i]);
      entry->Add({element, weight});
    }
    std::string state;
    entry->Flush(state);
    if (!merged->Merge(state).ok()) std::abort();
  }
  SzlResults results;
  merged->Results(results);
  return results;
}

Records Consecutive(int64_t first) {
  Records records(kRecords);
  std::iota(records.begin(), records.end(), first);
  return records;
}

// The root of the mean square, over different sets of distinct values.
double UniqueError(Setting setting) {
  constexpr int kTrials = 30;
  double squares = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const SzlResults rows = Aggregate({"unique", 1000}, Consecutive(trial * kRecords), setting);
    squares += std::pow(static_cast<double>(SzlDecoder(rows[0]).GetInt()) / kRecords - 1, 2);
  }
  return std::sqrt(squares / kTrials);
}

// The worst over all rows and trials. Each value is its own rank.
double QuantileError(Setting setting) {
  double worst = 0;
  for (int trial = 0; trial < 5; ++trial) {
    const SzlResults rows = Aggregate({"quantile", 101}, Consecutive(1), setting);
    for (size_t i = 0; i < rows.size(); ++i) {
      SzlDecoder row(rows[i]);
      const double wanted = std::max(1.0, row.GetFloat() * kRecords);
      worst = std::max(worst, std::abs(static_cast<double>(row.GetInt()) - wanted) / kRecords);
    }
  }
  return worst;
}

// The worst over the ten true counts, for Zipf exponents from 0.7 to 1.3 and a million values.
double TopError(Setting setting) {
  double worst = 0;
  for (const double exponent : {0.7, 1.0, 1.3}) {
    std::vector<double> shares;
    for (const int64_t rank : Consecutive(1)) shares.push_back(std::pow(rank, -exponent));
    std::ranges::shuffle(shares, random_bits);
    std::discrete_distribution<int64_t> zipf(shares.begin(), shares.end());
    Records records(kRecords);
    std::vector<double> counts(kRecords);
    for (int64_t& record : records) ++counts[record = zipf(random_bits)];
    std::vector<double> highest(10);
    std::ranges::partial_sort_copy(counts, highest, std::greater());

    const SzlResults rows = Aggregate({"top", 10, {}, {}, sawzall::SzlField()}, records, setting);
    for (size_t i = 0; i < highest.size(); ++i) {
      SzlDecoder row(rows[i]);
      const double count = counts[row.GetInt()];
      const auto reported = static_cast<double>(row.GetInt());
      worst =
          std::max({worst, std::abs(reported / count - 1), std::abs(reported / highest[i] - 1)});
    }
  }
  return worst;
}

bool Report(const char* name, double (*measure)(Setting), double promised) {
  bool kept = true;
  std::printf("| %s | %g%% |", name, 100 * promised);
  for (const Setting setting : kSettings) {
    const double error = measure(setting);
    std::printf(" %.3f%% |", 100 * error);
    kept &= error <= promised;
  }
  std::printf("\n");
  return kept;
}

}  // namespace

int main() {
  std::printf(
      "| error | promised | shuffled | sorted | shuffled, 64 shards | sorted, 64 shards |\n"
      "| --- | --- | --- | --- | --- | --- |\n");
  bool kept = Report("`unique(1000)`, RMS", UniqueError, 0.015);
  kept &= Report("`quantile(101)`, worst rank", QuantileError, 0.001);
  kept &= Report("`top(10)`, worst count", TopError, 0.001);
  return kept ? 0 : 1;
}
