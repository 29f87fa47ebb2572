#include "formats/columnar/scalar_reader.h"

#include <algorithm>
#include <cmath>

#include "formats/scalars.h"
#include "runtime/number.h"

namespace szl {
namespace {

// A decimal with three places holds 4 as 4.000.
std::string WithoutZeroFraction(std::string decimal) {
  const size_t last = decimal.find_last_not_of('0');
  if (last != std::string::npos && decimal[last] == '.') decimal.resize(last);
  return decimal;
}

std::optional<Number> NumberOfCell(const ColumnCell& cell) {
  switch (cell.column().kind) {
    case Column::Kind::kInt:
      return Number::Int(cell.integer());
    case Column::Kind::kUint:
      return Number::Uint(cell.integer());
    case Column::Kind::kFloat:
      return Number::Float(cell.real());
    case Column::Kind::kDecimal: {
      const double real = cell.DecimalValue();
      return std::abs(real) < 0x1p53 ? Number::Float(real)
                                     : ParseNumber(WithoutZeroFraction(cell.DecimalText()));
    }
    case Column::Kind::kString:
      return ParseNumber(cell.text());
    default:
      return std::nullopt;
  }
}

}  // namespace

bool ScalarReader::Read(Kind kind, const ColumnCell& cell, Value& value) {
  if (kind == Kind::kNumber) {
    const std::optional<Number> number = NumberOfCell(cell);
    value = number.value_or(Number()).value();
    return number.has_value();
  }
  const std::optional<uint64_t> word = ReadWord(kind, cell);
  value = {word.value_or(0)};
  return word.has_value();
}

std::optional<uint64_t> ScalarReader::ReadWord(Kind kind, const ColumnCell& cell) {
  const auto word_if = [](bool fits, auto word) {
    return fits ? std::optional<uint64_t>(word) : std::nullopt;
  };
  const bool is_whole = kind == Kind::kInt || kind == Kind::kUint || kind == Kind::kFingerprint;
  switch (const Column::Kind column_kind = cell.column().kind) {
    case Column::Kind::kBool:
      return word_if(kind == Kind::kBool, cell.boolean());
    case Column::Kind::kInt:
    case Column::Kind::kUint: {
      const int64_t bits = cell.integer();
      const bool is_signed = column_kind == Column::Kind::kInt;
      if (kind == Kind::kFloat)
        return Value::Float(is_signed ? static_cast<double>(bits)
                                      : static_cast<double>(static_cast<uint64_t>(bits)))
            .word;
      if (kind == Kind::kBool) return word_if(bits == 0 || bits == 1, bits);
      return word_if(is_whole && (bits >= 0 || is_signed == (kind == Kind::kInt)), bits);
    }
    case Column::Kind::kFloat: {  // pandas stores an integer column with nulls as floats.
      const double real = cell.real();
      if (kind == Kind::kFloat) return Value::Float(real).word;
      if (!is_whole || !(std::abs(real) <= 0x1p53) || real != std::trunc(real)) return std::nullopt;
      return word_if(real >= 0 || kind == Kind::kInt, static_cast<int64_t>(real));
    }
    case Column::Kind::kDecimal:
      if (kind == Kind::kFloat) return Value::Float(cell.DecimalValue()).word;
      return is_whole ? ParseScalar(kind, WithoutZeroFraction(cell.DecimalText()), zone_)
                      : std::nullopt;
    case Column::Kind::kInstant:
    case Column::Kind::kWallClock:
    case Column::Kind::kDuration:
      if (kind == Kind::kDuration && column_kind == Column::Kind::kDuration)
        return cell.Nanoseconds();
      return kind == Kind::kTime ? ReadTime(cell.column(), cell.integer()) : std::nullopt;
    case Column::Kind::kString:
      return cell.text().empty() ? std::nullopt : ParseScalar(kind, cell.text(), zone_);
    default:
      return std::nullopt;
  }
}

[[gnu::always_inline]] inline std::optional<uint64_t> ScalarReader::ReadTime(const Column& column,
                                                                             int64_t ticks) {
  constexpr int64_t kPerSecond = 1'000'000;
  constexpr int64_t kYear10000 = 253'402'300'800 * kPerSecond;
  int64_t time = column.Microseconds(ticks).value_or(-1);
  if (column.kind == Column::Kind::kWallClock && time >= 0 && time < kYear10000)
    time = zone_.FromWritten(time / kPerSecond) * kPerSecond + time % kPerSecond;
  return time < 0 ? std::nullopt : std::optional<uint64_t>(time);
}

void ScalarReader::ReadAll(Kind kind, const CellRange& cells, Value* values, size_t stride,
                           bool* fits) {
  const Column& column = cells.column;
  const auto fill = [values, stride, picks = cells.picks](auto stored, auto convert) {
    Value* out = values;
    for (const uint32_t pick : picks) {
      const Value value = convert(stored[pick]);
      out->word = value.word;
      out->extent = value.extent;
      out += stride;
    }
  };
  const bool has_ints = column.kind == Column::Kind::kInt ||
                        (column.kind == Column::Kind::kUint && column.width < sizeof(uint64_t));
  const bool has_doubles = column.kind == Column::Kind::kFloat && column.width == sizeof(double);
  const bool has_times =
      column.kind == Column::Kind::kInstant || column.kind == Column::Kind::kWallClock;

  if (has_ints && kind == Kind::kInt) {
    cells.WithIntegers([&](auto stored) { fill(stored, [](int64_t n) { return Value::Int(n); }); });
  } else if (has_ints && kind == Kind::kNumber) {
    cells.WithIntegers(
        [&](auto stored) { fill(stored, [](int64_t n) { return Number::Int(n).value(); }); });
  } else if (has_doubles && kind == Kind::kFloat) {
    fill(cells.Stored<double>(), [](double real) { return Value::Float(real); });
  } else if (has_doubles && kind == Kind::kNumber) {
    fill(cells.Stored<double>(), [](double real) { return Number::Float(real).value(); });
  } else if (has_times && kind == Kind::kTime && !cells.may_have_nulls()) {
    cells.WithIntegers([&](auto stored) {
      for (size_t i = 0; i < cells.size(); ++i) {
        const std::optional<uint64_t> time = ReadTime(column, stored[cells.picks[i]]);
        values[i * stride] = {time.value_or(0)};
        if (!time) fits[i] = false;
      }
    });
  } else {
    for (size_t i = 0; i < cells.size(); ++i) {
      const ColumnCell cell = cells[i];
      values[i * stride] = Value::Absent();
      if (!cell.is_null() && !Read(kind, cell, values[i * stride])) fits[i] = false;
    }
    return;
  }
  cells.ForEachNull([&](size_t i) { values[i * stride] = Value::Absent(); });
}

}  // namespace szl
