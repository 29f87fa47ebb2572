#include "formats/row_fast_path.h"

#include <algorithm>

#include "codec/csv_cells.h"
#include "formats/scalars.h"
#include "kernels/fast_paths.h"
#include "runtime/number.h"
#include "runtime/strings.h"
#include "simd/chunk.h"

namespace szl {

FastPath RowFastPath::Path(const void* state) const {
  using As = kernels::TakeCell::As;
  using IfEmpty = kernels::TakeCell::IfEmpty;
  std::vector<kernels::TakeCell> cells;
  for (const Field& field : tuple_->fields) {
    if (!field.type->plain().is_simple()) return {};
    const Kind kind = field.type->plain().kind;
    cells.push_back({.as = kind == Kind::kString                             ? As::kString
                           : kind == Kind::kBytes || kind == Kind::kVerbatim ? As::kBytes
                           : kind == Kind::kInt                              ? As::kInt
                           : kind == Kind::kFloat                            ? As::kFloat
                                                                             : As::kOther,
                     .if_empty = field.type->is_optional() ? IfEmpty::kAbsent
                                 : tuple_->is_proto && !field.proto.default_value
                                     ? IfEmpty::kZero
                                     : IfEmpty::kGiveUp});
  }
  const auto* layout = reinterpret_cast<const char*>(static_cast<const RowLayout*>(this));
  return kernels::RowPath(syntax_, layout - static_cast<const char*>(state), cells);
}

void RowFastPath::TryToEnable(const InputSource& source, const RecordParser& parser,
                              std::span<const size_t> pieces) {
  tried_id_ = source.id;
  const std::vector<std::string>& names = parser.names();
  const bool has_header = parser.fields() != RecordParser::Fields::kUnnamed;
  // Cells in last columns that have no name need a closer look.
  if (pieces.empty() || pieces.size() > kMaxFields || std::ranges::max(pieces) >= names.size() ||
      (has_header && names.back().empty()) || !source.dialect.null_texts.empty() ||
      std::ranges::any_of(pieces, [&](size_t piece) { return parser.IsList(piece); }))
    return;

  source_id = source.id;
  delimiter = syntax_ == kernels::CellSyntax::kQuoted ? source.delimiter : '\t';
  fewest_cells = has_header ? names.size() : std::ranges::max(pieces) + 1;
  most_cells = has_header ? names.size() : UINT32_MAX;
  needed_cells = std::ranges::max(pieces) + 1;
  std::ranges::copy(pieces, columns.begin());
  starts_.resize(needed_cells + simd::kChunkSize);
  starts = starts_.data();
  read = Read;
}

bool RowFastPath::Read(RowLayout& layout, Context& context, uint32_t field, std::string_view text,
                       Value& value) {
  auto& self = static_cast<RowFastPath&>(layout);
  const Kind kind = self.tuple_->fields[field].type->plain().kind;
  if (kind == Kind::kString) return DecodeInBlock(context.block, Value::Bytes(text), value);
  if (IsCsvSpace(text.front()) || IsCsvSpace(text.back())) return false;
  if (kind == Kind::kNumber) {
    const std::optional<Number> number = ParseNumber(text);
    value = number.value_or(Number()).value();
    return number.has_value();
  }
  const std::optional<uint64_t> word =
      kind == Kind::kTime ? ParseAnyTime(text, self.zone_) : ParseScalar(kind, text, self.zone_);
  value.word = word.value_or(0);
  return word.has_value();
}

}  // namespace szl
