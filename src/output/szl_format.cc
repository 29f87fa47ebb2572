// The original's rows: `name[index, index] = value, value`. Nothing is quoted. A tuple has braces
// only where it is an element of an array or map; elsewhere its fields just follow one another.
#include <span>
#include <string>
#include <utility>

#include "output/formats.h"
#include "results/columns.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

constexpr int kFloatDigits = 15;

void PutComposite(const SzlType& type, SzlDecoder& in, RowText& text);

[[gnu::always_inline]] inline void PutValue(const SzlType& type, SzlDecoder& in, RowText& text) {
  switch (type.kind) {
    case SzlKind::kBool:
      return text.Put(in.GetBool() ? "true" : "false");
    case SzlKind::kInt:
      return text.PutNumber(in.GetInt());
    case SzlKind::kUint:
    case SzlKind::kTime:
    case SzlKind::kFingerprint:
      return text.PutNumber(in.GetUint());
    case SzlKind::kFloat:
      return text.PutRounded(in.GetFloat(), kFloatDigits);
    case SzlKind::kString:
      return text.Put(in.GetString());
    case SzlKind::kBytes:
      return text.Put(in.GetBytes());
    case SzlKind::kArray:
      if (const auto optional = TakeOptional(type, in)) {
        SzlDecoder element(*optional);
        return optional->empty() ? text.Put("absent")
                                 : PutSzlValue(PresentType(type), element, text);
      }
      [[fallthrough]];
    case SzlKind::kMap:
    case SzlKind::kTuple:
      return PutComposite(type, in, text);
    default:
      return in.Fail();
  }
}

void PutFields(const SzlType& tuple, SzlDecoder& in, bool& is_first, RowText& text) {
  for (const SzlField& field : tuple.fields) {
    if (field.type.kind == SzlKind::kTuple) {
      PutFields(field.type, in, is_first, text);
    } else {
      if (!std::exchange(is_first, false)) text.Put(", ");
      PutValue(field.type, in, text);
    }
  }
}

void PutComposite(const SzlType& type, SzlDecoder& in, RowText& text) {
  bool has_item = type.kind != SzlKind::kTuple && in.GetNext();
  if (type.kind == SzlKind::kMap && !has_item) return text.Put("{:}");
  text.Put("{ ");
  bool is_first = true;
  if (type.kind == SzlKind::kTuple) PutFields(type, in, is_first, text);
  for (; has_item; has_item = in.GetNext()) {
    if (!std::exchange(is_first, false)) text.Put(", ");
    PutValue(type.fields[0].type, in, text);
    if (type.kind != SzlKind::kMap) continue;
    text.Put(": ");
    PutValue(type.fields[1].type, in, text);
  }
  text.Put(" }");
}

[[gnu::always_inline]] inline void PutColumns(std::span<const SzlColumn> columns,
                                              std::string_view bytes, const RowGroup& group,
                                              RowText& text) {
  SzlDecoder in(bytes);
  bool is_first = true;
  for (const SzlColumn& column : columns) {
    if (column.role == SzlColumn::Role::kLabel) {
      in.GetEncoded(column.type);
    } else {
      if (!std::exchange(is_first, false)) text.Put(", ");
      PutValue(column.type, in, text);
    }
  }
  group.CheckRead(in);
}

}  // namespace

void PutSzlValue(const SzlType& type, SzlDecoder& in, RowText& text) { PutValue(type, in, text); }

Status PrintSzl(const Rows& rows, const Printer& printer) {
  const std::span<const SzlColumn> of_key = rows.columns().of_key();
  const std::span<const SzlColumn> of_values = rows.columns().of_values();
  const std::string opening = rows.name() + '[';

  const auto format = [&](const RowGroup& group, std::string& out) {
    RowText text(out);
    for (size_t i = 0; i < group.rows().size(); ++i) {
      const std::string_view values = group.rows()[i];
      text.Put(opening);
      PutColumns(of_key, group.key(), group, text);
      text.Put("] = ");
      if (!values.empty()) PutColumns(of_values, values, group, text);
      text.Put('\n');
    }
    text.Flush();
  };
  return rows.Format(format, printer.write);
}

}  // namespace szl
