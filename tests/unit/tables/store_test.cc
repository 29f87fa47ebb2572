// The encoding, and each fast path of the stores against plain entries in a std::map.
#include "tables/stores/store.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "support.h"
#include "tables/hash.h"
#include "tables/states/word_sort.h"
#include "tables/stores/key_table.h"

namespace szl {
namespace {

using namespace std::string_literals;

// Checks that `values`, which ascend, are encoded in that order and come back whole.
template <class T, class Encode, class Get>
void ExpectOrderedRoundTrip(const std::vector<T>& values, Encode encode, Get get) {
  std::string previous;
  for (const T& value : values) {
    const std::string bytes = encode(value);
    EXPECT_LT(previous, bytes) << value;
    SzlDecoder whole(bytes);
    EXPECT_EQ((whole.*get)(), value);
    EXPECT_TRUE(whole.Finish().ok()) << value;
    SzlDecoder cut(std::string_view(bytes).substr(0, bytes.size() - 1));
    (cut.*get)();
    EXPECT_FALSE(cut.ok()) << value;
    previous = bytes;
  }
}

TEST(Encoding, KeepsTheOrderOfIntegers) {
  std::set<uint64_t> uints = {119, 120, 121, ~uint64_t{0}};
  for (int bit = 0; bit < 64; ++bit) uints.insert({(uint64_t{1} << bit) - 1, uint64_t{1} << bit});
  std::set<int64_t> ints;
  for (const uint64_t value : uints) {
    ints.insert({static_cast<int64_t>(value), static_cast<int64_t>(~value)});
  }
  ExpectOrderedRoundTrip(std::vector(uints.begin(), uints.end()), Uint, &SzlDecoder::GetUint);
  ExpectOrderedRoundTrip(std::vector(ints.begin(), ints.end()), Int, &SzlDecoder::GetInt);
}

TEST(Encoding, KeepsTheOrderOfFloatsAndText) {
  ExpectOrderedRoundTrip<double>({-INFINITY, -1e300, -1, -5e-324, 0, 5e-324, 1.5, 1e300, INFINITY},
                                 Float, &SzlDecoder::GetFloat);
  EXPECT_EQ(Float(-0.0), Float(0.0));
  EXPECT_EQ(Float(-NAN), Float(NAN));
  EXPECT_GT(Float(NAN), Float(INFINITY));
  ExpectOrderedRoundTrip<std::string>({"", "\1", "a", "aa", "b", "é"}, String,
                                      &SzlDecoder::GetString);
  ExpectOrderedRoundTrip<std::string>({"", "\0"s, "\0\0"s, "\0\1"s, "\1", "\1\0"s, "\2", "\xff"},
                                      Bytes, &SzlDecoder::GetBytes);
}

TEST(Encoding, RefusesASecondSpellingOfAValue) {
  const auto is_valid = [](const SzlType& type, const std::string& bytes) {
    SzlDecoder in(bytes);
    in.GetEncoded(type);
    return in.Finish().ok();
  };
  EXPECT_TRUE(is_valid(kInt, "\xf8\x78"));
  EXPECT_FALSE(is_valid(kInt, "\xf8\x05"));
  EXPECT_FALSE(is_valid(kInt, "\xf9\0\xff"s));
  EXPECT_FALSE(is_valid(kInt, Uint(uint64_t{1} << 63)));
  EXPECT_FALSE(is_valid(kUint, Int(-1)));
  EXPECT_FALSE(is_valid(kBool, "\2"));
  EXPECT_FALSE(is_valid(kFloat, "\x7f\xff\xff\xff\xff\xff\xff\xff"));
  EXPECT_FALSE(is_valid(kBytes, "\1\3\0"s));
  EXPECT_TRUE(is_valid(MapOf(kInt, kInt), "\1\x81\x80\1\x82\x80\0"s));
  EXPECT_FALSE(is_valid(MapOf(kInt, kInt), "\1\x82\x80\1\x81\x80\0"s));
}

TEST(TableType, IsReadBackAndSpelled) {
  SzlTableType type = Table("top", 3, TupleOf({ArrayOf(kBytes), MapOf(kTime, kBool)}), kFloat);
  type.indices = {{"day", kUint}};
  EXPECT_EQ(type.ToString(),
            "table top(3)[day: uint] of {array of bytes, map[time] of bool} weight float");
  const std::string bytes = type.Serialize();
  EXPECT_TRUE(*SzlTableType::Parse(bytes) == type);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(SzlTableType::Parse(bytes.substr(0, size)).ok());
  }
}

TEST(TableType, RefusesEndlessNesting) {
  std::string bytes = String("set") + "\0"s;
  for (int i = 0; i < 1'000'000; ++i) bytes += "\1\0\x88"s;
  EXPECT_FALSE(SzlTableType::Parse(bytes).ok());
}

TEST(KeyTable, SortsKeysOfAnyLengthAndAlphabet) {
  RandomBits random(1);
  for (const uint64_t alphabet : {1, 2, 10, 255}) {
    for (const size_t prefix : {0, 6, 13, 40, 240}) {
      KeyTable table(1);
      std::map<std::string, uint64_t> plain;
      for (int i = 0; i < 3000; ++i) {
        std::string text(prefix, 'p');
        for (uint64_t left = random.Next() % 24; left > 0; --left) {
          text += static_cast<char>(255 - random.Next() % alphabet);
        }
        ++*table[table.FindOrAdd(String(text))].payload();
        ++plain[String(text)];
      }
      table.Sort();
      ASSERT_EQ(table.size(), plain.size());
      size_t at = 0;
      for (const auto& [key, count] : plain) {
        ASSERT_EQ(table[at].key(), key);
        ASSERT_EQ(*table[at++].payload(), count);
      }
    }
  }
}

// Enough keys that the slots and the index each grow in huge pages.
TEST(KeyTable, NumbersKeysInTheOrderOfArrival) {
  constexpr size_t kCount = EmitBatch::kMaxCount;
  RandomBits random(2);
  KeyTable table(1);
  std::vector<KeyTable::Item> plain(2'000'000, KeyTable::kNoItem);
  std::vector<char> text(kCount * kTextPadding);
  for (KeyTable::Item next = 0; next < 270'000;) {
    std::array<uint64_t, kCount> numbers, hashes;
    std::array<std::string_view, kCount> keys;
    for (size_t i = 0; i < kCount; ++i) {
      numbers[i] = random.Next() % (i % 4 == 0 ? 500 : plain.size());
      const std::string key = Uint(numbers[i]) + String(std::string(numbers[i] % 40, 'k'));
      keys[i] = {&text[i * kTextPadding], key.copy(&text[i * kTextPadding], key.size())};
    }
    const HashedKeys hashed = HashKeys(keys, hashes.data());
    std::array<KeyTable::Item, kCount> items;
    table.FindAll(hashed, items.data());
    for (size_t i = 0; i < kCount; ++i) ASSERT_EQ(items[i], plain[numbers[i]]);
    table.FindOrAddAll(hashed, items.data());
    for (size_t i = 0; i < kCount; ++i) {
      if (plain[numbers[i]] == KeyTable::kNoItem) plain[numbers[i]] = next++;
      ASSERT_EQ(items[i], plain[numbers[i]]);
    }
    ASSERT_EQ(table.Find(keys[1]), items[1]);
  }
}

TEST(WordSort, SelectsEveryRank) {
  RandomBits random(3);
  for (const uint64_t variety : {1, 2, 5, 1000}) {
    for (size_t size = 1; size < 60; ++size) {
      std::vector<uint64_t> words(size);
      for (uint64_t& word : words) word = random.Next() % variety - variety / 2 - 1;
      std::vector<uint64_t> sorted = words;
      std::ranges::sort(sorted);
      for (size_t rank = 0; rank < size; ++rank)
        ASSERT_EQ(SelectAmongWords(words, rank), sorted[rank]);
    }
  }
}

// Makes random leaves together with what the public encoder writes for them.
class LeafMaker {
 public:
  // Up to about `variety` values of each basic type.
  void Add(const SzlType& type, uint64_t variety, std::string& encoded) {
    using Kind = SzlType::Kind;
    RandomBits value(random_.Next() % variety);
    const int64_t number = static_cast<int64_t>(value.Next()) >> value.Next() % 64;
    if (type.kind == Kind::kTuple) {
      for (const SzlField& field : type.fields) Add(field.type, variety, encoded);
    } else if (type.kind == Kind::kString || type.kind == Kind::kBytes) {
      AddText(type.kind == Kind::kString, value, encoded);
    } else if (type.kind == Kind::kFloat) {
      const double real =
          std::ldexp(static_cast<double>(number), -static_cast<int>(value.Next() % 90));
      leaves_.push_back(Value::Float(real));
      encoded += Float(real);
    } else if (type.kind == Kind::kBool) {
      leaves_.push_back(Value::Bool(number < 0));
      encoded += static_cast<char>(number < 0);
    } else {
      leaves_.push_back(Value::Int(number));
      encoded += type.kind == Kind::kInt ? Int(number) : Uint(number);
    }
  }

  void EmitTo(Sink& sink, Context& context) {
    sink.Emit(context, leaves_.data());
    leaves_.clear();
    texts_.clear();
  }

 private:
  // Each text has a block of just its size, so that a sanitizer sees any read past its end.
  void AddText(bool is_string, RandomBits& value, std::string& encoded) {
    std::vector<char>& text = texts_.emplace_back(value.Next() % 20);
    for (char& byte : text) byte = static_cast<char>(value.Next() % 30 + (is_string ? 'a' : -10));
    const std::string_view view(text.data(), text.size());
    leaves_.push_back(is_string ? Value::String(view, view.size()) : Value::Bytes(view));
    encoded += is_string ? String(view) : Bytes(view);
  }

  RandomBits random_{7};
  std::vector<Value> leaves_;
  std::deque<std::vector<char>> texts_;
};

void ExpectStoreMatchesEntries(SzlTableType type, const std::vector<SzlType>& indices,
                               uint64_t variety, int emits) {
  type.indices = Fields(indices);
  SCOPED_TRACE(type.ToString());
  const auto writer = Writer(type);
  const auto store = TableStore::Create(*writer);
  Context context;
  LeafMaker maker;
  // The second round checks that a cleared store is as good as new.
  for (const int round_emits : {emits, 50}) {
    std::map<std::string, std::unique_ptr<SzlTabEntry>> plain;
    for (int i = 0; i < round_emits; ++i) {
      std::string key, element, weight;
      maker.Add(TupleOf(indices), variety, key);
      maker.Add(type.element.type, 1000, element);
      if (type.weight) maker.Add(type.weight->type, 1000, weight);
      maker.EmitTo(*store, context);
      if (!plain.contains(key)) plain[key] = writer->CreateEntry();
      plain[key]->Add({element, weight});
    }
    EXPECT_GT(store->Memory(), 16 * plain.size());
    store->Sort();
    ASSERT_EQ(store->size(), plain.size());
    size_t item = 0;
    for (const auto& [key, entry] : plain) {
      SzlResults results;
      std::string state;
      store->Results(item, results);
      store->Flush(item, state);
      ASSERT_EQ(store->key(item++), key);
      ASSERT_EQ(RowsOf(results), RowsOf(*entry));
      const auto merged = writer->CreateEntry();
      ASSERT_TRUE(merged->Merge(state).ok());
      ASSERT_EQ(RowsOf(*merged), RowsOf(results));
    }
    store->Clear();
    EXPECT_EQ(store->Memory(), 0);
  }
}

TEST(Store, AgreesWithPlainEntriesForEveryShape) {
  const std::vector<std::vector<SzlType>> shapes = {
      {},           {kString},       {kInt},          {kBytes},
      {kInt, kInt}, {kString, kInt}, {kInt, kString}, {kString, kString},
      {kFloat},     {kTime, kBytes}, {TupleOf({})},   {TupleOf({kBool, kString}), kFingerprint}};
  const SzlTableType types[] = {Table("sum", {}, kInt),
                                Table("sum", {}, TupleOf({kInt, kTime})),
                                Table("sum", {}, TupleOf({kFloat, kInt, kUint})),
                                Table("mean", {}, TupleOf({kInt, kFloat})),
                                Table("collection", {}, TupleOf({kBytes, kString})),
                                Table("maximum", 2, kString, TupleOf({kBool, kFloat}))};
  for (const auto& indices : shapes) {
    for (const SzlTableType& type : types) ExpectStoreMatchesEntries(type, indices, 60, 500);
  }
}

TEST(Store, AgreesWithPlainEntriesOnceUpdatesAreQueued) {
  ExpectStoreMatchesEntries(Table("sum", {}, kInt), {kString}, 1'000'000, 100'000);
  ExpectStoreMatchesEntries(Table("mean", {}, TupleOf({kFloat, kInt})), {kBytes}, 40'000, 30'000);
}

TEST(Store, CutsCollectionsIntoPiecesThatSortIntoInputOrder) {
  SzlTableType type = Table("collection", {}, kInt);
  type.indices = Fields({kInt});
  const auto writer = Writer(type);
  const std::unique_ptr<TableStore> stores[] = {TableStore::Create(*writer),
                                                TableStore::Create(*writer)};
  std::map<std::pair<std::string, EmitOrder>, Rows> pieces;
  const auto drain = [&](TableStore& store) {
    store.Sort();
    for (size_t item = 0; item < store.size(); ++item) {
      SzlResults results;
      store.Results(item, results);
      EXPECT_LT(results.size(), 20'000);
      pieces[{std::string(store.key(item)), store.order(item)}] = RowsOf(results);
    }
    store.Clear();
  };

  Context context;
  std::map<std::string, Rows> expected;
  int64_t element = 0;
  for (context.position = 0; context.position < 40; ++context.position) {
    TableStore& store = *stores[context.position / 4 % 2];
    for (int left = context.position == 9 ? 70'000 : 5; left > 0; --left, ++element) {
      const Value leaves[] = {Value::Int(element % 2), Value::Int(element)};
      store.Emit(context, leaves);
      expected[Int(element % 2)].push_back(Int(element));
      if (left == 100) drain(store);
    }
    if (context.position % 4 == 3) store.EndBlock();
  }
  for (const auto& store : stores) drain(*store);

  std::map<std::string, Rows> joined;
  for (const auto& [place, rows] : pieces) {
    std::ranges::copy(rows, std::back_inserter(joined[place.first]));
  }
  EXPECT_TRUE(joined == expected);
}

TEST(Store, SamplesByPlaceInTheInputAndBySeed) {
  const auto writer = Writer(Table("sample", 5, kInt));
  const auto sample = [&](uint64_t store_count, uint64_t seed) {
    const auto merged = writer->CreateEntry();
    for (uint64_t first = 0; first < store_count; ++first) {
      const auto store = TableStore::Create(*writer);
      Context context;
      context.seed = seed;
      for (context.position = first; context.position < 300; context.position += store_count) {
        for (const Value& leaf : {Value::Uint(context.position), Value::Int(-1)}) {
          store->Emit(context, &leaf);
        }
      }
      store->Sort();
      std::string state;
      store->Flush(0, state);
      EXPECT_TRUE(merged->Merge(state).ok());
    }
    return RowsOf(*merged);
  };
  EXPECT_EQ(sample(1, 0), sample(7, 0));
  EXPECT_NE(sample(1, 0), sample(1, 1));
}

}  // namespace
}  // namespace szl
