#include "results/cells.h"

#include "base/assert.h"
#include "runtime/fatal.h"
#include "tables/number_encoding.h"
#include "tables/packing.h"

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
    SzlDecoder seen(row_);
    reader_.ReadValues(seen);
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
