#include "results/cells.h"

#include "base/assert.h"
#include "runtime/fatal.h"
#include "tables/number_encoding.h"
#include "tables/verbatim_encoding.h"

namespace szl {
namespace {

// Bytes that have no escapes are stored as a string is, and need no copy.
std::string_view ReadBytesCell(SzlDecoder& in, std::string& scratch) {
  SzlDecoder ahead = in;
  const std::string_view stored = ahead.GetString();
  if (stored.find(kEscape) != std::string_view::npos) return scratch = in.GetBytes();
  in = ahead;
  return stored;
}

}  // namespace

Value ReadOtherCell(const SzlType& type, SzlDecoder& in, std::string& scratch) {
  using enum SzlType::Kind;
  switch (type.kind) {
    case kOptional:
      return in.GetPresent() ? ReadCell(type.plain(), in, scratch) : Value::Absent();
    case kVerbatim:
      return Value::Bytes(in.GetVerbatim(scratch));
    case kNumber:
      return GetNumber(in).value();
    case kFloat:
      return Value::Float(in.GetFloat());
    case kBool:
      return Value::Bool(in.GetBool());
    case kInt:
    case kDuration:
      return Value::Int(in.GetInt());
    case kUint:
    case kTime:
    case kFingerprint:
      return Value::Uint(in.GetUint());
    case kString:
      return Value::Bytes(in.GetString());
    case kBytes:
      return Value::Bytes(ReadBytesCell(in, scratch));
    case kArray:
      if (MayBeAbsent(type)) {
        if (!in.GetNext()) return Value::Absent();
        const Value cell = ReadCell(PresentType(type), in, scratch);
        if (in.GetNext()) in.Fail();
        return cell;
      }
      [[fallthrough]];
    case kMap:
    case kTuple:
      return Value::Bytes(in.GetEncoded(type));
  }
  SZL_UNREACHABLE();
}

CellReader::CellReader(const Columns& columns)
    : key_count_(columns.key_count), cells_(columns.all.size()) {
  for (const SzlColumn& column : columns.all)
    columns_.push_back({&column.type, column.type.plain().kind, column.type.is_optional()});
}

// What ReadCell gives, mostly with no call. After false, `rest` may be anywhere.
[[gnu::always_inline]] inline bool CellReader::TakeCommonCell(ColumnDecoder& column,
                                                              std::string_view& rest, Value& cell) {
  using enum SzlType::Kind;
  if (column.is_optional) {
    if (rest.empty() || static_cast<uint8_t>(rest[0]) > 1) return false;
    const bool is_absent = rest[0] != 0;
    rest.remove_prefix(1);
    if (is_absent) {
      cell = Value::Absent();
      return true;
    }
  }
  std::string_view text;
  int64_t whole = 0;
  bool is_taken = false;
  if (column.kind == kVerbatim) {
    is_taken = TakePlainText(rest, text);
    if (!is_taken && (is_taken = TakePlainInt(rest, whole)))
      text = {column.digits.data(), WriteDigits(whole, column.digits.data())};
    cell = Value::Bytes(text);
  } else if (column.kind == kInt) {
    is_taken = TakePackedInt(rest, whole);
    cell = Value::Int(whole);
  } else if (column.kind == kNumber) {
    is_taken = TakeSmallWhole(rest, whole);
    cell = Number::Int(whole).value();
    if (!is_taken) {
      SzlDecoder in(rest);
      cell = GetNumber(in).value();
      rest.remove_prefix(rest.size() - in.rest().size());
      is_taken = in.ok();
    }
  } else if (column.kind == kTime || column.kind == kUint) {
    uint64_t word = 0;
    is_taken = TakePackedUint(rest, word);
    cell = Value::Uint(word);
  } else if (column.kind == kString || column.kind == kBytes) {
    is_taken = TakeUnescaped(rest, text);
    cell = Value::Bytes(text);
  }
  return is_taken;
}

bool CellReader::Read(size_t begin, size_t end, std::string_view rest) {
  bool is_sound = true;
  for (size_t i = begin; i < end; ++i) {
    const std::string_view start = rest;
    if (TakeCommonCell(columns_[i], rest, cells_[i])) continue;
    SzlDecoder in(start);
    cells_[i] = ReadOtherCell(*columns_[i].type, in, columns_[i].scratch);
    is_sound &= in.ok();
    rest = start.substr(start.size() - in.rest().size());
  }
  return is_sound && rest.empty();
}

size_t CellReader::EncodedSize(size_t column, std::string_view bytes) {
  std::string_view rest = bytes;
  if (Value cell; TakeCommonCell(columns_[column], rest, cell)) return bytes.size() - rest.size();
  return SzlDecoder(bytes).GetEncoded(*columns_[column].type).size();
}

EmittedCells::EmittedCells(const RowView& view) : view_(view) {
  for (size_t i = 0; i < columns_.all.size(); ++i) {
    const SzlType& type = columns_.all[i].type;
    if (type.plain().is_composite()) composites_.push_back({i, LeafEncoder(SzlField{"", type})});
  }
}

Cells EmittedCells::Of(const Value* leaves) {
  if (view_.converts()) {
    SzlDecoder stored(row_encoder_.Encode(leaves));
    row_.clear();
    view_.Convert(stored, row_);
    reader_.ReadValues(row_);
    return reader_.cells();
  }
  if (composites_.empty()) return {leaves, columns_.all.size()};
  cells_.assign(leaves, leaves + columns_.all.size());
  for (auto& [column, encoder, scratch] : composites_) {
    SzlDecoder in(encoder.Encode(leaves + column));
    cells_[column] = ReadCell(columns_.all[column].type, in, scratch);
    if (!in.ok()) throw FatalError{"an `array of or_absent` may have at most one element"};
  }
  return cells_;
}

}  // namespace szl
