// A plugin with a table kind and an intrinsic:
//
//   szl run --plugin=histogram.so -e 'h: table histogram(10) of int; emit h <-
//   vowels(string(input));'
//
// `histogram(width)` counts ints in buckets of that width.

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "sawzall/intrinsic.h"
#include "sawzall/table.h"

namespace {

using sawzall::Status;
using sawzall::SzlColumn;
using sawzall::SzlDecoder;
using sawzall::SzlEncoder;

class HistogramEntry final : public sawzall::SzlTabEntry {
 public:
  explicit HistogramEntry(int64_t width) : width_(width) {}

  void Add(const sawzall::SzlEmit& emit) override {
    const int64_t value = std::max(SzlDecoder(emit.element).GetInt(), INT64_MIN + width_);
    ++counts_[value - (value % width_ + width_) % width_];
  }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    for (const auto& [start, count] : counts_) Put(start, count, out);
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    while (!in.rest().empty()) {
      const int64_t start = in.GetInt();
      counts_[start] += in.GetUint();
    }
    return in.Finish();
  }

  void Results(sawzall::SzlResults& results) override {
    for (const auto& [start, count] : counts_) Put(start, count, results.AddRow());
  }

  void Clear() override { counts_.clear(); }
  size_t Memory() const override { return sizeof *this + 48 * counts_.size(); }

 private:
  static void Put(int64_t start, uint64_t count, SzlEncoder out) {
    out.PutInt(start);
    out.PutUint(count);
  }

  const int64_t width_;
  std::map<int64_t, uint64_t> counts_;
};

class Histogram final : public sawzall::SzlTabWriter {
 public:
  using Kind = sawzall::SzlType::Kind;

  static constexpr bool kHasParameter = true;
  static constexpr bool kHasWeight = false;

  static sawzall::Result<std::unique_ptr<SzlTabWriter>> Create(const sawzall::SzlTableType& type) {
    if (type.element.type.kind != Kind::kInt) return Status::Error("a histogram counts ints");
    if (type.parameter == 0) return Status::Error("a histogram's buckets need a width");
    return std::make_unique<Histogram>(type);
  }

  explicit Histogram(const sawzall::SzlTableType& type)
      : SzlTabWriter(type, {{"from", {Kind::kInt, {}}, SzlColumn::Role::kValue},
                            {"count", {Kind::kUint, {}}, SzlColumn::Role::kWeight}}) {}

  std::unique_ptr<sawzall::SzlTabEntry> CreateEntry() const override {
    return std::make_unique<HistogramEntry>(type().parameter.value_or(1));
  }
  bool DependsOnOrder() const override { return false; }
};

REGISTER_SZL_TAB_WRITER(histogram, Histogram);

int64_t Vowels(std::string_view text) {
  return std::ranges::count_if(
      text, [](char c) { return std::string_view("aeiou").find(c) != std::string_view::npos; });
}

REGISTER_SZL_INTRINSIC(vowels, Vowels, "Counts the lower-case vowels in a string.");

}  // namespace
