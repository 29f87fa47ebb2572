// The original's rows: `name[index, index] = value, value`. Nothing is quoted. A tuple has braces
// only where it is an element of an array or map; elsewhere its fields just follow one another.
#include <span>
#include <utility>

#include "output/columns.h"
#include "output/formats.h"
#include "output/numbers.h"

namespace szl {
namespace {

using Kind = SzlType::Kind;

constexpr int kFloatDigits = 15;

void AppendFields(const SzlType& tuple, SzlDecoder& in, bool& is_first, std::string& out) {
  for (const SzlField& field : tuple.fields) {
    if (field.type.kind == Kind::kTuple) {
      AppendFields(field.type, in, is_first, out);
    } else {
      if (!std::exchange(is_first, false)) out += ", ";
      AppendSzlValue(field.type, in, out);
    }
  }
}

void AppendComposite(const SzlType& type, SzlDecoder& in, std::string& out) {
  const size_t start = out.size();
  out += "{ ";
  bool is_first = true;
  if (type.kind == Kind::kTuple) AppendFields(type, in, is_first, out);
  while (type.kind != Kind::kTuple && in.GetNext()) {
    if (!std::exchange(is_first, false)) out += ", ";
    AppendSzlValue(type.fields[0].type, in, out);
    if (type.kind != Kind::kMap) continue;
    out += ": ";
    AppendSzlValue(type.fields[1].type, in, out);
  }
  if (is_first && type.kind == Kind::kMap) {
    out.replace(start, std::string::npos, "{:}");
  } else {
    out += " }";
  }
}

void AppendColumns(std::span<const SzlColumn> columns, std::string_view bytes, MergedItem& item,
                   std::string& out) {
  SzlDecoder in(bytes);
  bool is_first = true;
  for (const SzlColumn& column : columns) {
    if (column.role == SzlColumn::Role::kLabel) {
      in.GetEncoded(column.type);
    } else {
      if (!std::exchange(is_first, false)) out += ", ";
      AppendSzlValue(column.type, in, out);
    }
  }
  CheckRead(in, item);
}

}  // namespace

void AppendSzlValue(const SzlType& type, SzlDecoder& in, std::string& out) {
  switch (type.kind) {
    case Kind::kBool:
      out += in.GetBool() ? "true" : "false";
      return;
    case Kind::kInt:
      return AppendDecimal(in.GetInt(), out);
    case Kind::kUint:
    case Kind::kTime:
    case Kind::kFingerprint:
      return AppendDecimal(in.GetUint(), out);
    case Kind::kFloat:
      return AppendRounded(in.GetFloat(), kFloatDigits, out);
    case Kind::kString:
      out += in.GetString();
      return;
    case Kind::kBytes:
      out += in.GetBytes();
      return;
    case Kind::kArray:
    case Kind::kMap:
    case Kind::kTuple:
      return AppendComposite(type, in, out);
  }
}

Status PrintSzl(const ResultTable& table, const Printer& printer) {
  const Columns columns(*table.writer);
  const auto of_key = std::span(columns.all).first(columns.key_count);
  const auto of_row = std::span(columns.all).subspan(columns.key_count);
  const std::string opening = table.name + '[';

  const auto format = [&](MergedItem& item, std::string& out) {
    const SzlResults& rows = item.Rows();
    for (size_t i = 0; i < rows.size(); ++i) {
      out += opening;
      AppendColumns(of_key, item.key(), item, out);
      out += "] = ";
      if (!rows[i].empty()) AppendColumns(of_row, rows[i], item, out);
      out += '\n';
    }
  };
  return FormatItems(table, printer.threads, format, printer.write);
}

}  // namespace szl
