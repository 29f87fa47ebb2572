// A line for each row of a flat table, and for each key of any other. Values have the forms that
// T(text, "json") reads.
#include <fmt/compile.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "codec/duration.h"
#include "codec/json/text.h"
#include "codec/time/calendar.h"
#include "codec/time/print.h"
#include "codec/value_text.h"
#include "output/formats.h"
#include "results/columns.h"
#include "results/type_survey.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

void PutJsonString(std::string_view bytes, RowText& text) {
  const auto may_need_escape = [](ByteBlock c) {
    return (c < ' ') | (c >= 0x80) | (c == '"') | (c == '\\');
  };
  if (HasAnyByte(bytes, may_need_escape)) return AppendJsonString(bytes, text.Flush());
  text.Put('"');
  text.Put(bytes);
  text.Put('"');
}

// A key that is not a string in JSON is its JSON text, quoted.
void PutJsonKey(const SzlType& type, const SzlType& shown, const Value& cell, RowText& text) {
  std::string key;
  RowText key_text(key);
  PutJsonValue(type, shown, cell, key_text);
  key_text.Flush().starts_with('"') ? text.Put(key) : PutJsonString(key, text);
}

// A tuple is an object, or an array if a field has no name.
void PutJsonComposite(const SzlType& type, const SzlType& shown, const Value& cell, RowText& text) {
  const bool is_map = type.kind == SzlKind::kMap;
  const bool is_named = type.kind == SzlKind::kTuple &&
                        std::ranges::none_of(type.fields, &std::string::empty, &SzlField::name);
  text.Put(is_map || is_named ? '{' : '[');
  bool is_first = true;
  ForEachPart(type, cell, [&](size_t field, const Value& part) {
    if (!std::exchange(is_first, false)) text.Put(is_map && field == 1 ? ':' : ',');
    if (is_named) {
      PutJsonString(type.fields[field].name, text);
      text.Put(':');
    }
    const auto put = is_map && field == 0 ? PutJsonKey : PutJsonValue;
    put(type.fields[field].type, shown.fields[field].type, part, text);
  });
  text.Put(is_map || is_named ? '}' : ']');
}

// Such as `,"name":`.
std::string MemberPrefix(std::string_view name, bool is_first) {
  std::string prefix = is_first ? "" : ",";
  AppendJsonString(name, prefix);
  return prefix + ':';
}

RowFormatter FlatObjects(const Columns& columns, const SzlType& shown) {
  struct Member {
    std::string prefix;
    const SzlType* type;  // These two are of a value that is present.
    SzlType shown;
    bool may_be_absent;
    bool is_string;
  };
  std::vector<Member> members;
  for (const SzlColumn& column : columns.all) {
    const SzlType& present = PresentType(shown.fields[members.size()].type);
    members.push_back({MemberPrefix(column.name, members.empty()), &PresentType(column.type),
                       present, MayBeAbsent(column.type), present.kind == SzlKind::kString});
  }
  return [members](Cells row, std::string& out) {
    RowText text(out);
    text.Put('{');
    for (const Value* cell = row.data(); const Member& member : members) {
      text.Put(member.prefix);
      if (const Value& value = *cell++; member.may_be_absent && value.is_absent()) {
        text.Put("null");
      } else if (member.is_string) {
        PutJsonString(value.text(), text);
      } else {
        PutJsonValue(*member.type, member.shown, value, text);
      }
    }
    text.Put("}\n");
    text.Flush();
  };
}

// A line is an opening with the key, then rows, then a closing.
class JsonLines {
 public:
  JsonLines(const Rows& rows, const SzlType& shown_row) : has_one_row_(rows.writer().HasOneRow()) {
    const SzlTabWriter& writer = rows.writer();
    const SzlField* shown = shown_row.fields.data();
    opening_ = R"({"table":)";
    AppendJsonString(rows.name(), opening_);
    opening_ += R"(,"index":{)";
    for (const std::string& name : IndexNames(writer.type())) {
      const SzlType& type = writer.type().indices[key_.size()].type;
      key_.push_back({MemberPrefix(name, key_.empty()), &type, Gather(type, shown)});
    }
    // Unless rows are sorted, a row's place in the array says what its label would.
    std::vector<std::string> names;
    for (const SzlColumn& column : writer.columns()) {
      const bool is_shown = column.role != SzlColumn::Role::kLabel || rows.is_sorted();
      const bool is_first = names.empty();
      values_.push_back({is_shown ? MemberPrefix(ClaimName(column.name, names), is_first) : "",
                         &column.type, Gather(column.type, shown)});
    }
    row_is_object_ = names.size() != 1;
  }

  std::string_view closing() const { return has_one_row_ ? "}\n" : "]}\n"; }

  // Opens the line at its first row, so that a key with no rows has none.
  void PutRows(const RowGroup& group, bool& is_open, RowText& text) const {
    const SzlResults& rows = group.rows();
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].empty()) continue;
      if (std::exchange(is_open, true)) {
        text.Put(',');
      } else {
        Open(group.key(), text);
      }
      SzlDecoder in(rows[i]);
      PutRow(in, text);
      group.CheckRead(in);
    }
  }

 private:
  struct Member {
    void Put(SzlDecoder& in, RowText& text) const {
      std::string scratch;
      PutJsonValue(*type, shown, ReadCell(*type, in, scratch), text);
    }

    std::string prefix;  // Empty if the member is left out.
    const SzlType* type;
    SzlType shown;
  };

  // Undoes the spreading of `type` over columns, whose shown types start at `next`.
  static SzlType Gather(SzlType type, const SzlField*& next) {
    if (type.kind != SzlKind::kTuple) return next++->type;
    for (SzlField& field : type.fields) field.type = Gather(field.type, next);
    return type;
  }

  void Open(std::string_view key, RowText& text) const {
    text.Put(opening_);
    SzlDecoder in(key);
    for (const Member& index : key_) {
      text.Put(index.prefix);
      index.Put(in, text);
    }
    text.Put(has_one_row_ ? std::string_view(R"(},"value":)") : R"(},"values":[)");
  }

  void PutRow(SzlDecoder& in, RowText& text) const {
    if (row_is_object_) text.Put('{');
    for (const Member& member : values_) {
      if (member.prefix.empty()) {
        in.GetEncoded(*member.type);
      } else {
        if (row_is_object_) text.Put(member.prefix);
        member.Put(in, text);
      }
    }
    if (row_is_object_) text.Put('}');
  }

  bool has_one_row_;
  bool row_is_object_;
  std::string opening_;
  std::vector<Member> key_;
  std::vector<Member> values_;
};

// Neighbouring groups that have the same key share a line, so one thread does them all.
Status PrintJoiningGroups(const Rows& rows, const JsonLines& lines, const Printer& printer) {
  std::string key;
  bool is_open = false;
  const auto format = [&](const RowGroup& group, std::string& out) {
    RowText text(out);
    if (group.key() != key && std::exchange(is_open, false)) text.Put(lines.closing());
    key = group.key();
    lines.PutRows(group, is_open, text);
    text.Flush();
  };
  SZL_RETURN_IF_ERROR(rows.FormatSerially(format, printer.write));
  return is_open ? printer.write(lines.closing()) : Status();
}

}  // namespace

void PutUtcTime(uint64_t time, RowText& text) {
  if (!HasDate(time)) return text.PutNumber(time);
  text.PutBy([&](char* out) { return WriteUtcRfc3339(time, out); });
}

void PutExactFloat(double value, RowText& text) {
  if (!text.TryToPutShortDecimal(value))
    text.PutBy([&](char* out) { return fmt::format_to(out, FMT_COMPILE("{}"), value); });
}

void PutExactNumber(Number number, RowText& text) {
  if (number.is_int()) return text.PutNumber(number.as_int());
  number.is_whole() ? AppendNumber(number, text.Flush())
                    : PutExactFloat(FloatOf(number.value()), text);
}

void PutJsonValue(const SzlType& type, const SzlType& shown, const Value& cell, RowText& text) {
  switch (type.kind) {
    case SzlKind::kBool:
    case SzlKind::kUint:
      return PutSzlValue(type, cell, text);
    case SzlKind::kInt:
      return text.PutNumber(cell.as_int());
    case SzlKind::kFingerprint:
      text.Put('"');
      AppendFingerprintLiteral(cell.as_uint(), text.Flush());
      return text.Put('"');
    case SzlKind::kNumber:
      if (NumberOf(cell).is_whole()) return PutExactNumber(NumberOf(cell), text);
      [[fallthrough]];
    case SzlKind::kFloat:
      if (text.TryToPutShortDecimal(cell.as_float())) return;
      return AppendJsonFloat(FloatOf(cell), text.Flush());
    case SzlKind::kTime:
      text.Put('"');
      PutUtcTime(cell.as_uint(), text);
      return text.Put('"');
    case SzlKind::kDuration:
      return AppendSeconds(cell.as_int(), text.Flush());
    case SzlKind::kVerbatim:
      if ((shown.kind == SzlKind::kVerbatim ? ShownKind(cell.text()) : shown.kind) !=
          SzlKind::kString)
        return text.Put(cell.text());
      [[fallthrough]];
    case SzlKind::kString:
    case SzlKind::kBytes:
      return PutJsonString(cell.text(), text);
    case SzlKind::kArray:
    case SzlKind::kMap:
    case SzlKind::kTuple:
    case SzlKind::kOptional:
      if (!MayBeAbsent(type)) return PutJsonComposite(type, shown, cell, text);
      if (cell.is_absent()) return text.Put("null");
      return PutJsonValue(PresentType(type), PresentType(shown), cell, text);
  }
}

RowFormat JsonRows(const std::string& /*name*/, const Columns& columns,
                   const Printer& /*printer*/) {
  return {.format = FlatObjects(columns, columns.RowType())};
}

Status PrintJson(const Rows& rows, const Printer& printer) {
  SZL_ASSIGN_OR_RETURN(const SzlType shown, ShownRowType(rows, Survey::kVerbatim));
  if (IsFlat(rows.writer().type()))
    return rows.Format(rows.ByRow(FlatObjects(rows.columns(), shown)), printer.write);

  const JsonLines lines(rows, shown);
  if (!rows.has_one_group_per_key()) return PrintJoiningGroups(rows, lines, printer);
  const auto format = [&](const RowGroup& group, std::string& out) {
    RowText text(out);
    bool is_open = false;
    lines.PutRows(group, is_open, text);
    if (is_open) text.Put(lines.closing());
    text.Flush();
  };
  return rows.Format(format, printer.write);
}

}  // namespace szl
