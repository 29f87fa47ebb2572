// Each kind's accumulator, fed with batches, must give what its entries give for the same emits.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "runtime/number.h"
#include "support.h"
#include "tables/stores/keyed_store.h"

namespace szl {
namespace {

const SzlType kNumber{SzlType::Kind::kNumber};
const SzlType kVerbatim{SzlType::Kind::kVerbatim};

SzlType Optional(const SzlType& type) { return SzlType::OptionalOf(type); }

class BatchChecker {
 public:
  BatchChecker() {
    for (size_t i = 0; i < 300; ++i) text_ += "ab\1\xC3\xA9"[random_() % 3];
    for (const char* verbatim :
         {"0", "-0", "00", "7", "07", "7.0", "+7", "-7", "12", "1234", "1e3", "99999999999998",
          "99999999999999", "999999999999998", "999999999999999", "2024-03-10", "NA", "-", "FR"}) {
      verbatims_.push_back(verbatim + std::string(kTextPadding, '9'));
    }
  }

  void Check(const SzlTableType& type, int batches = 40) {
    SCOPED_TRACE(type.ToString());
    const std::unique_ptr<SzlTabWriter> writer = Writer(type);
    std::vector<SzlField> fields = type.indices;
    fields.push_back(type.element);
    if (type.weight) fields.push_back(*type.weight);
    const std::vector<SzlType> leaf_types = LeafTypes(fields);

    KeyedStore store(*writer);
    LeafEncoder key_encoder(type.indices);
    EmitEncoder emit_encoder(type);
    std::map<std::string, std::unique_ptr<SzlTabEntry>> entries;
    const auto add_plainly = [&](const Value* row) {
      std::unique_ptr<SzlTabEntry>& entry = entries[std::string(key_encoder.Encode(row))];
      if (entry == nullptr) entry = writer->CreateEntry();
      entry->Add(emit_encoder.Encode(row + key_encoder.leaf_count()));
    };
    Context context;
    for (int batch = 0; batch < batches; ++batch) {
      const size_t count = random_() % EmitBatch::kMaxCount + 1;
      std::vector<Value> leaves;
      for (size_t i = 0, width = leaf_types.size(); i < count * width; ++i) {
        // In every third batch, most leaves repeat those of the row before.
        const bool repeats = batch % 3 == 0 && i >= width && random_() % 8 != 0;
        leaves.push_back(repeats ? Value(leaves[i - width]) : Draw(leaf_types[i % width]));
      }
      const EmitBatch emits = {leaves.data(), leaf_types.size(), count};
      store.AddBatch(context, emits);
      for (size_t i = 0; i < count; ++i) add_plainly(emits.row(i));

      const uint64_t times = store.TakesRepeats() ? random_() % 20 : 1;
      store.AddRepeated(context, emits.row(0), times);
      for (uint64_t i = 0; i < times; ++i) add_plainly(emits.row(0));
    }

    store.Sort();
    ASSERT_EQ(store.size(), entries.size());
    for (size_t item = 0; const auto& [key, entry] : entries) {
      SzlResults got;
      store.Results(item, got);
      ASSERT_EQ(store.key(item), key);
      ASSERT_EQ(RowsOf(got), RowsOf(*entry));
      std::string state;
      store.Flush(item++, state);
      // An exact sum has many forms, and only a store knows the places of emits.
      if (type.kind == "group" || type.kind == "mean") {
        entry->Clear();
        ASSERT_TRUE(entry->Merge(state).ok());
        ASSERT_EQ(RowsOf(got), RowsOf(*entry));
      } else {
        ASSERT_EQ(state, StateOf(*entry));
      }
    }
  }

 private:
  // Few values, so that there are ties, with the extremes among them.
  Value Draw(const SzlType& type) {
    using Kind = SzlType::Kind;
    constexpr int64_t kInts[] = {INT64_MIN, -300, -1, 0, 1, 2, 119, 120, 70'000, INT64_MAX};
    constexpr double kFloats[] = {-1e10, -2.5, -0.0, 0, 0.1, 0.125, M_PI, 3, 1e15};
    if (type.is_optional() && random_() % 4 == 0) return Value::Absent();
    const int64_t whole = kInts[random_() % std::size(kInts)];
    const double real = kFloats[random_() % std::size(kFloats)];
    const Kind kind = type.plain().kind;
    if (kind == Kind::kNumber)
      return (random_() % 2 == 0 ? Number::Int(whole) : Number::Float(real)).value();
    if (kind < Kind::kString) {
      Value scalar = kind == Kind::kFloat ? Value::Float(real) : Value::Int(whole);
      if (kind == Kind::kBool) scalar = Value::Bool(whole > 0);
      // Only an optional scalar has an extent.
      if (!type.is_optional()) scalar.extent = random_() % 2 == 0 ? Value::kAbsent : 1;
      return scalar;
    }
    if (kind == Kind::kVerbatim) {
      const std::string& padded = verbatims_[random_() % verbatims_.size()];
      return Value::Verbatim({padded.data(), padded.size() - kTextPadding});
    }
    const size_t size = random_() % (random_() % 8 == 0 ? 80 : 17);
    const std::string_view piece = std::string_view(text_).substr(random_() % 3, size);
    if (piece.empty()) return {};
    return kind == Kind::kBytes ? Value::Bytes(piece) : Value::String(piece, piece.size());
  }

  std::mt19937 random_{1};
  std::string text_;
  std::vector<std::string> verbatims_;
};

void CheckWithAndWithoutKeys(const std::vector<SzlTableType>& types) {
  BatchChecker checker;
  for (SzlTableType type : types) {
    checker.Check(type, /*batches=*/1);
    for (const std::vector<SzlType>& indices :
         {std::vector<SzlType>(), {kString}, {kBytes, kInt, kInt}}) {
      type.indices = Fields(indices);
      checker.Check(type);
    }
  }
}

TEST(KeyedStore, BatchesAgreeWithEntries) {
  const SzlType pair = TupleOf({kInt, kFloat});
  CheckWithAndWithoutKeys({
      Table("sum", {}, TupleOf({kInt, kUint, kFloat})),
      Table("mean", {}, pair),
      Table("min", {}, kInt),
      Table("max", {}, kFloat),
      Table("min", {}, kString),
      Table("stats", {}, kInt),
      Table("stats", {}, kFloat),
      Table("quantile", 5, kInt),
      Table("unique", 20, kString),
      Table("unique", 1000, pair),
      Table("top", 3, kBytes, kInt),
      Table("maximum", 1, kString, kInt),
      Table("minimum", 1, pair, kFloat),
      Table("minimum", 1, kInt, kInt),
      Table("maximum", 3, kString, kFloat),
      Table("minimum", 21, kString, kInt),
      Table("minimum", 0, kInt, kInt),
      Table("set", 30, kString),
  });
}

TEST(KeyedStore, BatchesAgreeWithEntriesOfGroups) {
  std::vector<SzlTableType> types;
  for (const SzlType& input : {kInt, Optional(kUint), Optional(kFloat), kNumber}) {
    types.push_back(Group({{{"count"}, kBool},
                           {{"sum"}, input},
                           {{"mean"}, input},
                           {{"stddev"}, input},
                           {{"min"}, input},
                           {{"max"}, input},
                           {{"percentile", {10, 50}}, input}}));
  }
  for (const SzlType& input : {kString, Optional(kVerbatim), kBytes, kBool, kNumber}) {
    const SzlType pair = TupleOf({Optional(kInt), input});
    types.push_back(
        Group({{{"min"}, input}, {{"max"}, input}, {{"distinct"}, input}, {{"distinct"}, pair}}));
    types.push_back(
        Group({{{"first"}, input}, {{"last"}, input}, {{"argmin"}, pair}, {{"argmax"}, pair}}));
  }
  CheckWithAndWithoutKeys(types);
}

// So many batches that the KeyCache serves most of them.
TEST(KeyedStore, FindsKeysOfEveryShapeAgain) {
  const std::vector<SzlType> shapes[] = {{kInt},
                                         {kFloat},
                                         {kNumber},
                                         {Optional(kInt)},
                                         {Optional(kString)},
                                         {Optional(kVerbatim)},
                                         {kBytes, kBool},
                                         {kVerbatim, Optional(kNumber)},
                                         {kBool, Optional(kFloat), kUint},
                                         {kBool, kInt, Optional(kBool), kVerbatim},
                                         {kBool, kBool, kBool, kBool, kString}};
  BatchChecker checker;
  SzlTableType type = Table("sum", {}, kInt);
  for (const std::vector<SzlType>& indices : shapes) {
    type.indices = Fields(indices);
    checker.Check(type, /*batches=*/150);
  }
}

}  // namespace
}  // namespace szl
