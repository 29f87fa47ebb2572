#include "formats/inference/census.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "codec/csv_cells.h"
#include "codec/placeholders.h"
#include "formats/field_names.h"
#include "formats/scalars.h"
#include "types/spelling.h"

namespace szl {
namespace {

using Shape = SchemaField::Shape;

// An object with more members than this is really a map, so further members are not listed as
// fields.
constexpr size_t kMostNestedMembers = 1000;
constexpr size_t kLongestExample = 200;

// `any` is the type that suits every value.
void WidenSampledType(SchemaField& field, std::string_view type, std::string_view any) {
  const auto is_number = [](std::string_view name) { return name == "int" || name == "float"; };
  std::string& known = field.sampled_type;
  if (type.empty() || known == type) return;
  known = known.empty() ? type : is_number(known) && is_number(type) ? "float" : any;
}

}  // namespace

FieldCensus::Node& FieldCensus::Node::Member(std::string_view name, size_t guess) {
  if (guess < members.size() && members[guess]->field.name == name) return *members[guess];
  if (const auto known = by_name.find(name); known != by_name.end()) return *known->second;
  Node& member = *members.emplace_back(std::make_unique<Node>());
  member.field.name = name;
  return *(by_name[member.field.name] = &member);
}

SchemaField FieldCensus::Node::Field() const {
  SchemaField whole = field;
  for (const std::unique_ptr<Node>& member : members) whole.members.push_back(member->Field());
  return whole;
}

Result<std::unique_ptr<FieldCensus>> FieldCensus::Of(const Schema& schema,
                                                     const LibraryOptions& library,
                                                     bool finds_types) {
  auto census = std::make_unique<FieldCensus>();
  census->finds_types_ = finds_types;
  census->is_words_ = schema.converter == &kWordsFormat;
  census->has_cells_ = schema.converter->cells;
  if (schema.converter->new_parser == nullptr) return census;
  SZL_ASSIGN_OR_RETURN(
      census->parser_,
      schema.converter->new_parser({.log_format = library.log_format, .pattern = schema.pattern}));
  census->AddNames();
  return census;
}

// Strings are not declared as such in a text format, since its bytes need not be UTF-8.
void FieldCensus::AddNames() {
  names_version_ = parser_->names_version();
  piece_nodes_.assign(parser_->names().size(), nullptr);
  for (size_t i = 0; i < piece_nodes_.size(); ++i) {
    if (parser_->names()[i].empty()) continue;
    Node& node = *(piece_nodes_[i] = &root_.Member(parser_->names()[i], i));
    node.is_rare = parser_->IsRare(i);
    node.field.may_be_lacking = parser_->MayBeLacking(i);
    const std::optional<Kind> kind = parser_->KindOf(i);
    if (!kind) continue;
    if (parser_->IsList(i)) node.field.shape = Shape::kArray;
    SchemaField& field = parser_->IsList(i) ? node.Member("", 0).field : node.field;
    field.sampled_type = BasicTypeName(*kind);
    field.type = kind != Kind::kString || parser_->IsList(i) ? field.sampled_type : "";
  }
}

void FieldCensus::AddHeader(const InputSource& source) {
  if (!has_cells_) return;
  ++tables_;
  tables_with_semicolons_ += source.delimiter == ';';
  for (const std::string& name : DistinctColumnNames(source.columns)) {
    if (!name.empty()) root_.Member(name, 0);
  }
}

bool FieldCensus::AddRecord(Context& context, std::string_view record, const InputSource& source) {
  if (parser_ == nullptr) {
    if (!document_.Parse(record, context.cause)) return false;
    if (document_.KindOf(JsonDocument::kRoot) != JsonKind::kObject)
      return context.Undefined("{text} is not a JSON object", record);
    AddJson(root_, JsonDocument::kRoot);
    return true;
  }
  if (!has_cells_ || !source.columns.empty()) return AddPieces(context, record, source);
  if (const size_t width = CsvColumnNames(record, source.delimiter).size();
      width != numbered_.columns.size() || source.name != numbered_.name) {
    const uint64_t id = numbered_.id + 1;
    numbered_ = source;
    numbered_.id = id;
    while (numbered_.columns.size() < width)
      numbered_.columns.push_back(PositionalName(numbered_.columns.size()));
  }
  return AddPieces(context, record, numbered_);
}

bool FieldCensus::AddPieces(Context& context, std::string_view record, const InputSource& source) {
  padded_.assign(record).append(kTextPadding, '\0');
  const bool fits = parser_->Parse(context, {padded_.data(), record.size()}, &source);
  if (parser_->names_version() != names_version_ &&
      (fits || parser_->fields() != RecordParser::Fields::kVarying))
    AddNames();
  if (!fits) return false;
  parser_->DropNulls(source.dialect);
  for (size_t i = 0; i < piece_nodes_.size(); ++i) {
    const std::string_view text = parser_->pieces()[i];
    if (text.data() == nullptr || piece_nodes_[i] == nullptr) continue;
    AddValue(*piece_nodes_[i], text);
    if (has_cells_) piece_nodes_[i]->decimal_signs.Add(text);
    if (finds_types_ && !parser_->KindOf(i))
      WidenSampledType(piece_nodes_[i]->field, TypeOfText(TrimCsvSpace(text)), "string");
  }
  return true;
}

void FieldCensus::AddValue(Node& node, std::string_view text) {
  ++node.field.present;
  if (IsPlaceholder(text)) return;
  if (node.field.example.empty()) node.field.example = text.substr(0, kLongestExample);
  node.field.order_signs.Add(text);
}

// A number with a leading zero is a code, a long one with a plus is a telephone's, and one too long
// for an int is an id.
std::string_view FieldCensus::TypeOfText(std::string_view text) {
  if (IsPlaceholder(text)) return "";
  const bool is_whole = text.find_first_not_of("+-0123456789") == std::string_view::npos;
  const bool is_code = (text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1])) ||
                       (text.size() > 8 && text[0] == '+' && is_whole);
  const bool is_numeral = text.find_first_not_of("+-0123456789.eE") == std::string_view::npos;
  if (!is_code && is_numeral && ParseScalar(is_whole ? Kind::kInt : Kind::kFloat, text, utc_))
    return is_whole ? "int" : "float";
  const absl::string_view word(text.data(), text.size());
  if (absl::EqualsIgnoreCase(word, "true") || absl::EqualsIgnoreCase(word, "false")) return "bool";
  return ParseTime(text, utc_) ? "time" : "string";
}

void FieldCensus::AddJson(Node& node, JsonDocument::Token value) {
  using Token = JsonDocument::Token;
  const JsonNode json = document_.Node(value);
  if (json.kind == JsonKind::kNull) return;
  std::string buffer;
  AddValue(node, json.is_string() ? json.Unescaped(buffer) : json.text);
  const Shape shape = json.kind == JsonKind::kObject  ? Shape::kObject
                      : json.kind == JsonKind::kArray ? Shape::kArray
                                                      : Shape::kValue;
  if (node.field.shape == Shape::kValue) node.field.shape = shape;
  if (shape == Shape::kObject && node.field.shape == shape) {
    size_t place = 0;
    document_.ForEachMember(value, [&](Token name, Token member) {
      const std::string_view key = document_.Scalar(name).Unescaped(buffer);
      if (!key.empty() && (&node == &root_ || node.members.size() < kMostNestedMembers))
        AddJson(node.Member(key, place++), member);
      return true;
    });
  } else if (shape == Shape::kArray && node.field.shape == shape) {
    Node& elements = node.Member("", 0);
    document_.ForEachElement(value, [&](Token element) {
      AddJson(elements, element);
      return true;
    });
  } else if (finds_types_ && shape == Shape::kValue) {
    const std::string_view type =
        json.kind == JsonKind::kBool ? "bool"
        : json.kind == JsonKind::kInteger
            ? (ParseScalar(Kind::kInt, json.text, utc_) ? "int" : "verbatim")
        : json.is_number()                ? "float"
        : IsPlaceholder(json.content())   ? ""
        : ParseTime(json.content(), utc_) ? "time"
                                          : "string";
    const bool was_text = node.field.sampled_type == "time" || node.field.sampled_type == "string";
    WidenSampledType(node.field, type, was_text && json.is_string() ? "string" : "verbatim");
  }
}

void FieldCensus::Report(Schema& schema, std::optional<DecimalMark> decimal_mark) const {
  std::vector<DecimalSigns> signs;
  for (const std::unique_ptr<Node>& node : root_.members) signs.push_back(node->decimal_signs);
  const TableDecimalSigns table(signs, tables_with_semicolons_ != 0);
  // Files may come from different locales, so one's decimal comma settles the others' numbers only
  // if all of them are separated by semicolons, and its decimal point only if none is.
  const bool may_mix_locales = tables_ > 1 && tables_with_semicolons_ < tables_;
  const auto mark_of = [&](const DecimalSigns& column) {
    const DecimalMark mark = table.MarkOf(column);
    const bool is_in_doubt =
        may_mix_locales && (mark == DecimalMark::kComma || tables_with_semicolons_ != 0);
    return is_in_doubt ? DecimalMark::kUnclear : mark;
  };
  for (const std::unique_ptr<Node>& node : root_.members) {
    const bool is_unseen = node->is_rare && node->field.present == 0;
    SchemaField& field =
        (is_unseen ? schema.rare_fields : schema.fields).emplace_back(node->Field());
    if (has_cells_ && node->decimal_signs.is_numeric())
      field.decimal_mark = decimal_mark.value_or(mark_of(node->decimal_signs));
    // Declared as a float, 1.400 would be read as 1.4 where it means 1400.
    if (field.decimal_mark != DecimalMark::kPlain && field.sampled_type == "float")
      field.sampled_type = "string";
    if (schema.time_field.empty() && node->field.type == "time")
      schema.time_field = node->field.name;
  }
  schema.is_positional |= is_words_;
  schema.records_name_fields = parser_ == nullptr
                                   ? !schema.converter->columnar
                                   : parser_->fields() == RecordParser::Fields::kVarying;
  schema.is_closed =
      parser_ != nullptr && parser_->fields() == RecordParser::Fields::kFixed && !is_words_;
}

}  // namespace szl
