// inversehistogram(N): for each total weight, the share of the distinct elements that have it,
// judged from a distinctsample(N). A first row has a weight of zero and the number of those
// elements.
#include <algorithm>

#include "tables/kinds/built_in.h"
#include "tables/kinds/distinctsample.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

std::vector<SzlColumn> HistogramColumns(const SzlTableType& type) {
  SzlColumn total = WeightColumn(type);
  total.role = SzlColumn::Role::kValue;
  return {total, {"share", {SzlType::Kind::kFloat}, SzlColumn::Role::kWeight}};
}

class InverseHistogramWriter final : public DistinctSampleWriter {
 public:
  explicit InverseHistogramWriter(const SzlTableType& type)
      : DistinctSampleWriter(type, HistogramColumns(type)) {}

  void AddRows(std::span<Sampled> sample, double distinct, SzlResults& results) const override {
    SzlEncoder first_row = results.AddRow();
    weights().PutSum(std::vector<uint64_t>(weights().words()).data(), first_row, results);
    first_row.PutFloat(distinct);

    std::ranges::sort(sample, {}, &Sampled::weight);
    for (auto run = sample.begin(); run != sample.end();) {
      const auto end = std::ranges::upper_bound(sample, run->weight, {}, &Sampled::weight);
      SzlEncoder row = results.AddRow();
      row.PutEncoded(run->weight);
      row.PutFloat(static_cast<double>(end - run) / static_cast<double>(sample.size()));
      run = end;
    }
  }
};

}  // namespace

WriterOrError CreateInverseHistogram(const SzlTableType& type) {
  SZL_RETURN_IF_ERROR(DistinctSampleWriter::Check(type));
  return std::make_unique<InverseHistogramWriter>(type);
}

}  // namespace szl
