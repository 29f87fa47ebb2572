#include "formats/record_parser.h"

#include "formats/field_names.h"

namespace szl {

std::optional<Kind> ParserOptions::KindWanted(std::string_view name) const {
  if (tuple == nullptr) return Kind::kString;
  for (const Field& field : tuple->fields) {
    if (NameFinds(SourceName(field), name)) return field.type->plain().kind;
  }
  return std::nullopt;
}

void RecordParser::DropNulls(const Dialect& dialect) {
  for (std::string_view& piece : pieces_) {
    if (dialect.IsNullText(piece)) piece = {};
  }
}

}  // namespace szl
