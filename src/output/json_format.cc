// A line for each key. Values have the forms that T(text, "json") reads.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "codec/json/text.h"
#include "codec/time/print.h"
#include "codec/value_text.h"
#include "output/formats.h"
#include "results/columns.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

constexpr ByteSet kMayNeedJsonEscape([](uint8_t byte) {
  return byte < ' ' || byte >= 0x80 || byte == '"' || byte == '\\';
});

void PutJsonString(std::string_view bytes, RowText& text) {
  if (kMayNeedJsonEscape.IsInText(bytes)) return AppendJsonString(bytes, text.Flush());
  text.Put('"');
  text.Put(bytes);
  text.Put('"');
}

void PutJsonArray(const SzlType& type, SzlDecoder& in, RowText& text) {
  text.Put('[');
  for (bool is_first = true; in.GetNext(); is_first = false) {
    if (!is_first) text.Put(',');
    PutJsonValue(type.fields[0].type, in, text);
  }
  text.Put(']');
}

// A key that is not a string in JSON is its JSON text, quoted.
void PutJsonMap(const SzlType& type, SzlDecoder& in, RowText& text) {
  text.Put('{');
  std::string key;
  for (bool is_first = true; in.GetNext(); is_first = false) {
    if (!is_first) text.Put(',');
    key.clear();
    RowText key_text(key);
    PutJsonValue(type.fields[0].type, in, key_text);
    if (key_text.Flush().starts_with('"')) {
      text.Put(key);
    } else {
      PutJsonString(key, text);
    }
    text.Put(':');
    PutJsonValue(type.fields[1].type, in, text);
  }
  text.Put('}');
}

// An object, or an array if a field has no name.
void PutJsonTuple(const SzlType& type, SzlDecoder& in, RowText& text) {
  const bool is_named = std::ranges::none_of(type.fields, &std::string::empty, &SzlField::name);
  text.Put(is_named ? '{' : '[');
  for (const SzlField& field : type.fields) {
    if (&field != type.fields.data()) text.Put(',');
    if (is_named) {
      PutJsonString(field.name, text);
      text.Put(':');
    }
    PutJsonValue(field.type, in, text);
  }
  text.Put(is_named ? '}' : ']');
}

// A line is an opening with the key, then rows, then a closing.
class JsonLines {
 public:
  explicit JsonLines(const Rows& rows) : has_one_row_(rows.writer().HasOneRow()) {
    const SzlTabWriter& writer = rows.writer();
    opening_ = R"({"table":)";
    AppendJsonString(rows.name(), opening_);
    opening_ += R"(,"index":{)";
    for (size_t i = 0; const std::string& name : IndexNames(writer.type())) {
      key_.push_back({Prefix(name, i == 0), &writer.type().indices[i].type});
      ++i;
    }
    // Unless rows are sorted, a row's place in the array says what its label would.
    std::vector<std::string> names;
    for (const SzlColumn& column : writer.columns()) {
      const bool is_shown = column.role != SzlColumn::Role::kLabel || rows.is_sorted();
      const bool is_first = names.empty();
      values_.push_back(
          {is_shown ? Prefix(ClaimName(column.name, names), is_first) : "", &column.type});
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
    std::string prefix;  // Such as `,"name":`. Empty if the member is left out.
    const SzlType* type;
  };

  static std::string Prefix(std::string_view name, bool is_first) {
    std::string prefix = is_first ? "" : ",";
    AppendJsonString(name, prefix);
    return prefix + ':';
  }

  void Open(std::string_view key, RowText& text) const {
    text.Put(opening_);
    SzlDecoder in(key);
    for (const Member& index : key_) {
      text.Put(index.prefix);
      PutJsonValue(*index.type, in, text);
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
        PutJsonValue(*member.type, in, text);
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
  TimeZone utc = TimeZone::Utc();
  if (!AppendRfc3339(time, utc, text.Flush())) text.PutNumber(time);
}

void PutJsonValue(const SzlType& type, SzlDecoder& in, RowText& text) {
  switch (type.kind) {
    case SzlKind::kBool:
    case SzlKind::kUint:
      return PutSzlValue(type, in, text);
    case SzlKind::kInt:
      return text.PutNumber(in.GetInt());
    case SzlKind::kFingerprint:
      text.Put('"');
      AppendFingerprintLiteral(in.GetUint(), text.Flush());
      return text.Put('"');
    case SzlKind::kFloat:
      return AppendJsonFloat(in.GetFloat(), text.Flush());
    case SzlKind::kTime:
      text.Put('"');
      PutUtcTime(in.GetUint(), text);
      return text.Put('"');
    case SzlKind::kString:
      return PutJsonString(in.GetString(), text);
    case SzlKind::kBytes:
      return PutJsonString(in.GetBytes(), text);
    case SzlKind::kArray:
      if (const auto optional = TakeOptional(type, in)) {
        SzlDecoder element(*optional);
        return optional->empty() ? text.Put("null")
                                 : PutJsonValue(PresentType(type), element, text);
      }
      return PutJsonArray(type, in, text);
    case SzlKind::kMap:
      return PutJsonMap(type, in, text);
    case SzlKind::kTuple:
      return PutJsonTuple(type, in, text);
    default:
      return in.Fail();
  }
}

Status PrintJson(const Rows& rows, const Printer& printer) {
  const JsonLines lines(rows);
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
