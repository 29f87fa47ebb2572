#include "tables/states/totals.h"

#include <algorithm>

#include "tables/stores/accumulator.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/stores/slot_table.h"

namespace szl {

// A map's cell is null until it has a key.
struct Totals::Map {
  static SlotTable* Items(uint64_t cell) { return std::bit_cast<SlotTable*>(cell); }

  size_t Read(uint64_t& cell, SzlDecoder& in, bool as_state) const {
    const auto own_bytes = [&] {
      return cell == 0 ? 0 : sizeof(SlotTable) + Items(cell)->Memory();
    };
    const size_t before = own_bytes();
    size_t allocated = 0;
    while (in.GetNext()) {
      const std::string_view key = in.GetEncoded(key_type);
      if (!in.ok()) break;
      if (cell == 0) cell = std::bit_cast<uint64_t>(new SlotTable(values.words()));
      allocated += values.Read(Items(cell)->FindOrAdd(key).payload, in, as_state);
    }
    return allocated + own_bytes() - before;
  }

  void Write(uint64_t cell, SzlEncoder& out, SzlResults* results) const {
    if (cell != 0) {
      for (const Slot slot : Items(cell)->SlotsByKey()) {
        out.PutNext();
        out.PutEncoded(slot.key());
        values.Write(slot.payload(), out, results);
      }
    }
    out.PutEnd();
  }

  size_t Release(uint64_t cell) const {
    const std::unique_ptr<SlotTable> items(Items(cell));
    if (items == nullptr) return 0;
    size_t freed = sizeof(SlotTable) + items->Memory();
    items->ForEach([&](Slot slot) { freed += values.Release(slot.payload()); });
    return freed;
  }

  SzlType key_type;
  Totals values;
};

Totals::Totals(const SzlType& type, Purpose purpose) : is_mean_(purpose == Purpose::kMean) {
  using enum Cell::Form;
  const SzlField whole{.type = type};
  for (const SzlType& leaf : LeafTypes({&whole, 1})) {
    Cell cell{is_mean_ ? kIntegerAsFloat : kInteger, IsSigned(leaf.kind), words_,
              leaf.kind == SzlType::Kind::kTime};
    if (leaf.kind == SzlType::Kind::kFloat) cell.form = kFloat;
    if (leaf.kind == SzlType::Kind::kMap) {
      cell.form = kMap;
      cell.map = std::make_shared<Map>(Map{leaf.fields[0].type, Totals(leaf.fields[1].type)});
    }
    words_ += cell.form == kInteger || cell.form == kMap ? 1 : ExactSum::kWords;
    cells_.push_back(std::move(cell));
  }
  const auto is_integer = [](const Cell& cell) { return cell.form == kInteger; };
  is_integers_ = !is_mean_ && std::ranges::all_of(cells_, is_integer);
  if (is_mean_) cells_.push_back({kInteger, /*is_signed=*/false, words_++});
}

bool Totals::has_maps() const {
  return std::ranges::any_of(cells_, [](const Cell& cell) { return cell.map != nullptr; });
}

size_t Totals::Add(uint64_t* total, SzlDecoder& value) const {
  if (is_mean_) return AddFields(total, [&](size_t i) { return GetField(cells_[i], value); });
  return Read(total, value, /*as_state=*/false);
}

size_t Totals::AddAll(const Updates& updates) const {
  size_t allocated = 0;
  for (size_t i = 0; i < field_count(); ++i) {
    const Cell& cell = cells_[i];
    if (updates.times != 1) {
      allocated += AddFieldTimes(updates.states[0], cell, updates.values(0)[i].word, updates.times);
    } else if (cell.form == Cell::Form::kInteger && cell.is_signed) {
      allocated += updates.AddEach<1>(cell.offset, [i](uint64_t* word, const Value* fields) {
        return IntegerSum(word, /*is_signed=*/true).Add(fields[i].word);
      });
    } else {
      for (size_t n = 0; n < updates.size(); ++n)
        allocated += AddField(updates.states[n], cell, updates.values(n)[i].word);
    }
  }
  if (!is_mean_) return allocated;
  return allocated +
         updates.AddEach<1>(words_ - 1, [times = updates.times](uint64_t* count, const Value*) {
           return IntegerSum(count, /*is_signed=*/true).Add(times);
         });
}

size_t Totals::AddFieldTimes(uint64_t* total, const Cell& cell, uint64_t amount, uint64_t times) {
  if (cell.form != Cell::Form::kFloat) {
    const Int128 term = cell.is_signed ? Int128{static_cast<int64_t>(amount)} : Int128{amount};
    return cell.form == Cell::Form::kInteger ? cell.IntegerIn(total).AddWide(term * times)
                                             : ExactSum(total + cell.offset).AddWhole(term * times);
  }
  size_t allocated = 0;
  while (times-- > 0) allocated += AddField(total, cell, amount);
  return allocated;
}

size_t Totals::Merge(uint64_t* total, SzlDecoder& state) const {
  return Read(total, state, /*as_state=*/true);
}

size_t Totals::AddTotal(uint64_t* total, uint64_t* other) const {
  size_t allocated = 0;
  for (const Cell& cell : cells_)
    allocated += cell.IntegerIn(total).AddWide(cell.IntegerIn(other).total());
  return allocated;
}

void Totals::GetFields(SzlDecoder& value, uint64_t* amounts) const {
  for (size_t i = 0; i < field_count(); ++i) amounts[i] = GetField(cells_[i], value);
}

void Totals::PutMeans(uint64_t* total, SzlEncoder& out) const {
  const auto count = FieldAsFloat(total, field_count());
  for (size_t i = 0; i < field_count(); ++i) out.PutFloat(FieldAsFloat(total, i) / count);
}

size_t Totals::Release(uint64_t* total) const {
  size_t freed = 0;
  for (const Cell& cell : cells_) {
    if (cell.form == Cell::Form::kMap) {
      freed += cell.map->Release(total[cell.offset]);
    } else if (cell.form == Cell::Form::kInteger) {
      freed += cell.IntegerIn(total).Release();
    } else {
      freed += ExactSum(total + cell.offset).Release();
    }
  }
  return freed;
}

// A float holds 53 bits, so a larger integer goes in as two.
size_t Totals::AddIntegerAsFloat(ExactSum sum, uint64_t amount, bool is_signed) {
  constexpr uint64_t kLowBits = (uint64_t{1} << 32) - 1;
  const uint64_t high = amount & ~kLowBits;
  const size_t allocated = sum.Add(static_cast<uint32_t>(amount));
  return high == 0 ? allocated : allocated + sum.Add(ToFloat(high, is_signed));
}

uint64_t Totals::GetField(const Cell& cell, SzlDecoder& in) {
  if (cell.form == Cell::Form::kFloat) return std::bit_cast<uint64_t>(in.GetFloat());
  return cell.is_signed ? static_cast<uint64_t>(in.GetInt()) : in.GetUint();
}

// A state differs from a value only in that nothing is rounded, and nothing wraps.
size_t Totals::Read(uint64_t* total, SzlDecoder& in, bool as_state) const {
  size_t allocated = 0;
  for (const Cell& cell : cells_) {
    if (cell.form == Cell::Form::kMap) {
      allocated += cell.map->Read(total[cell.offset], in, as_state);
    } else if (as_state) {
      allocated += cell.form == Cell::Form::kInteger ? cell.IntegerIn(total).Merge(in)
                                                     : ExactSum(total + cell.offset).Merge(in);
    } else {
      allocated += AddField(total, cell, GetField(cell, in));
    }
  }
  return allocated;
}

void Totals::Write(uint64_t* total, SzlEncoder& out, SzlResults* results) const {
  for (const Cell& cell : cells_) {
    uint64_t* words = total + cell.offset;
    if (cell.form == Cell::Form::kMap) {
      cell.map->Write(*words, out, results);
    } else if (cell.form != Cell::Form::kInteger) {
      results == nullptr ? ExactSum(words).Flush(out) : out.PutFloat(ExactSum(words).Round());
    } else if (const IntegerSum sum = cell.IntegerIn(total); results == nullptr && !cell.wraps) {
      sum.Flush(out);
    } else {
      sum.PutWrapped(out);
      if (cell.wraps || sum.fits()) continue;
      results->Fail(
          Error("a total of {} does not fit in 64 bits; add up floats, or use the `sum` of a "
                "`group` table",
                sum.total()));
    }
  }
}

}  // namespace szl
