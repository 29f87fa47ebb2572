#include "query/describe.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>

#include "codec/value_text.h"
#include "formats/field_names.h"
#include "output/safe_text.h"
#include "runtime/names.h"

namespace szl {
namespace {

using FieldShape = SchemaField::Shape;

// Empty if no identifier finds the field.
std::string IdentifierFor(const SchemaField& field) {
  const std::string name = FieldNameFor(field.name);
  return IsName(name) && NameFinds(name, field.name) ? name : "";
}

std::string SimpleTypeOf(const SchemaField& field) {
  return !field.type.empty()          ? field.type
         : field.sampled_type.empty() ? "verbatim"
                                      : field.sampled_type;
}

std::string ShownTypeOf(const SchemaField& field) {
  if (field.shape == FieldShape::kValue) return SimpleTypeOf(field);
  if (field.shape == FieldShape::kObject) return "object";
  const std::string element = field.members.empty() ? "verbatim" : ShownTypeOf(field.members[0]);
  return field.shape == FieldShape::kArray ? "array of " + element
                                           : fmt::format("map[{}] of {}", field.key_type, element);
}

void ListMembers(std::span<const SchemaField> fields, const std::string& parent, double records,
                 std::vector<DescribedField>& listed) {
  for (const SchemaField& field : fields) {
    std::string name = IdentifierFor(field);
    if (name.empty()) {
      AppendStringLiteral(field.name, name = (parent.empty() ? "field" : parent) + '[');
      name += ']';
    } else if (!parent.empty()) {
      name = parent + '.' + name;
    }
    if (field.shape == FieldShape::kObject && !field.members.empty()) {
      ListMembers(field.members, name, records, listed);
    } else {
      listed.push_back({name, ShownTypeOf(field),
                        std::min(static_cast<double>(field.present) / records, 1.0),
                        field.example});
    }
  }
}

std::string TabulateFields(std::span<const DescribedField> fields) {
  constexpr size_t kLongestExampleShown = 50;
  size_t name_width = std::string_view("field").size();
  size_t type_width = std::string_view("string").size();
  for (const DescribedField& field : fields) {
    name_width = std::max(name_width, DisplayWidth(Printable(field.name)));
    type_width = std::max(type_width, field.type.size());
  }
  std::string text =
      fmt::format("# {:{}}  {:{}}  present  example\n", "field", name_width, "type", type_width);
  for (const DescribedField& field : fields) {
    const std::string name = Printable(field.name);
    // 100% means every record, and 0% means none.
    const int percent = std::max(static_cast<int>(100 * field.present), field.present > 0 ? 1 : 0);
    text += fmt::format("# {}{:{}}  {:{}}  {:6}%{}{}\n", name, "", name_width - DisplayWidth(name),
                        field.type, type_width, percent, field.example.empty() ? "" : "  ",
                        Shortened(Printable(field.example), kLongestExampleShown));
  }
  return text;
}

std::string DeclareTuple(std::span<const SchemaField> fields, const std::string& indent);

std::string DeclareType(const SchemaField& field, const std::string& indent) {
  if (field.shape == FieldShape::kValue) return "optional " + SimpleTypeOf(field);
  if (field.members.empty()) return "optional verbatim";
  if (field.shape == FieldShape::kObject) return "optional " + DeclareTuple(field.members, indent);
  const std::string element = DeclareType(field.members[0], indent);
  return field.shape == FieldShape::kArray
             ? "optional array of " + element
             : fmt::format("optional map[{}] of {}",
                           field.key_type.empty() ? "string" : field.key_type, element);
}

std::string DeclareTuple(std::span<const SchemaField> fields, const std::string& indent) {
  std::string text = "{\n";
  std::set<std::string> taken;
  for (const SchemaField& field : fields) {
    if (field.is_partition) continue;
    std::string name = IdentifierFor(field);
    if (name.empty()) name = "value";
    while (!taken.insert(name).second) name += '_';
    text += fmt::format("{}  {}: {}", indent, name, DeclareType(field, indent + "  "));
    if (name != field.name) AppendStringLiteral(field.name, text += " from ");
    text += ",\n";
  }
  return text + indent + '}';
}

std::string QuoteFlag(const std::string& flag) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-/.=").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(flag, is_plain)) return flag;
  const size_t value = flag.find('=') + 1;
  return fmt::format(
      "{}'{}'", flag.substr(0, value),
      absl::StrReplaceAll(flag.substr(value), {{"'", "'\\''"}, {"\n", " "}, {"\r", " "}}));
}

// A field that is likely to have few values.
const SchemaField* ChooseKey(const Schema& schema) {
  for (const std::string_view part :
       {"status", "level", "program", "method", "stream", "proto", "type", ""}) {
    const auto found = std::ranges::find_if(schema.fields, [&](const SchemaField& field) {
      const std::string type = ShownTypeOf(field);
      return (type == "string" || (type == "int" && !part.empty())) && !field.is_partition &&
             2 * field.present > schema.records && !IdentifierFor(field).empty() &&
             field.name.find(part) != std::string::npos;
    });
    if (found != schema.fields.end()) return &*found;
  }
  return nullptr;
}

bool HasFields(const Schema& schema) {
  return !schema.fields.empty() && !schema.fields[0].is_partition &&
         (schema.has_lines || schema.format->columnar);
}

std::string StarterProgram(const Schema& schema) {
  std::string text = "# szl run";
  for (const std::string& flag : schema.flags) text += ' ' + QuoteFlag(flag);
  text += " PROGRAM FILE...\n";
  if (!HasFields(schema)) return text + "records: table sum of int;\nemit records <- 1;\n";
  if (schema.converter == &kWordsFormat) {
    return text + R"(lines: table sum of int;
first_words: table top(10) of word: string weight lines: int;

field := fields(string(input));
emit lines <- 1;
if (len(field) > 0)
  emit first_words <- field[0] weight 1;
)";
  }
  const SchemaField* const key = ChooseKey(schema);
  const std::string name = key == nullptr ? "" : IdentifierFor(*key);
  text +=
      fmt::format("type Record = {};\n\nrecords: table sum of int;\nmisfits: table sum of int;\n",
                  DeclareTuple(schema.fields, ""));
  if (key != nullptr)
    text += fmt::format("commonest: table top(10) of {}: {} weight records: int;\n", name,
                        SimpleTypeOf(*key));
  text += fmt::format("\nrecord := {};\nif (def(record)) {{\n  emit records <- 1;\n",
                      schema.Conversion("Record", "input"));
  if (key != nullptr)
    text += fmt::format("  if (present(record.{0}))\n    emit commonest <- record.{0} weight 1;\n",
                        name);
  return text + "} else {\n  emit misfits <- 1;\n}\n";
}

}  // namespace

std::vector<DescribedField> DescribeFields(const Schema& schema) {
  std::vector<DescribedField> fields;
  ListMembers(schema.fields, "",
              static_cast<double>(std::max<uint64_t>(schema.records - schema.misfits, 1)), fields);
  return fields;
}

std::string DescribeSchema(const Schema& schema, std::string_view more_comments) {
  std::string text = fmt::format(
      "# format: {} ({})\n# records sampled: {}{}\n", schema.format->name, schema.format->summary,
      schema.records,
      schema.misfits == 0 ? "" : fmt::format(", of which {} did not fit", schema.misfits));
  if (schema.foreign_lines != 0)
    text += fmt::format("# lines passed over, as they are no records: {}\n", schema.foreign_lines);
  for (const std::string& remark : schema.remarks)
    text += fmt::format("# note: {}\n", Printable(remark));
  if (std::ranges::count(schema.fields, DecimalMark::kComma, &SchemaField::decimal_mark) != 0)
    text += "# note: numbers have a decimal comma, which a program reads by plainnumber()\n";
  for (const std::string& doubt : {schema.ambiguity, schema.doubt}) {
    if (!doubt.empty()) text += fmt::format("# note: {}\n", Printable(doubt));
  }
  if (HasFields(schema)) text += "#\n" + TabulateFields(DescribeFields(schema));
  return text.append(more_comments) + '\n' + StarterProgram(schema);
}

}  // namespace szl
