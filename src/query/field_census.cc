#include "query/field_census.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "codec/csv_cells.h"
#include "formats/field_names.h"
#include "formats/scalars.h"
#include "runtime/names.h"
#include "types/spelling.h"

namespace szl {
namespace {

constexpr size_t kMostFields = 1000;
constexpr size_t kLongestExample = 200;

// Such as "12", "-0.5" or "250 ms".
bool IsQuantity(std::string_view text) {
  constexpr size_t kLongestUnit = 3;
  const size_t end = std::min(text.find_first_not_of("-.0123456789"), text.size());
  const std::string_view number = text.substr(0, end);
  const std::string_view unit = TrimCsvSpace(text.substr(end));
  return std::ranges::any_of(number, absl::ascii_isdigit) && std::ranges::count(number, '.') <= 1 &&
         number.find('-', 1) == std::string_view::npos && unit.size() <= kLongestUnit &&
         std::ranges::none_of(unit, absl::ascii_isdigit);
}

bool IsOldPlaceholder(std::string_view text) {
  static constexpr std::string_view kWords[] = {"", "-", "n/a", "na", "nan", "none", "null"};
  return text.size() <= 4 &&
         std::ranges::count(kWords, absl::AsciiStrToLower(std::string(text))) != 0;
}

// A number with a leading zero is a code, a long one with a plus is a telephone's, and one too long
// for an int is an id.
std::string_view TypeOfText(std::string_view text, TimeZone& zone) {
  const bool is_whole = text.find_first_not_of("+-0123456789") == std::string_view::npos;
  const bool is_code = (text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1])) ||
                       (text.size() > 8 && text[0] == '+' && is_whole);
  const bool is_numeral = text.find_first_not_of("+-0123456789.eE") == std::string_view::npos;
  if (!is_code && is_numeral && ParseScalar(is_whole ? Kind::kInt : Kind::kFloat, text, zone))
    return is_whole ? "int" : "float";
  const std::string word = absl::AsciiStrToLower(std::string(text.substr(0, 6)));
  if (word == "true" || word == "false") return "bool";
  return ParseTime(text, zone) ? "time" : "string";
}

std::string CommonType(std::string_view a, std::string_view b) {
  constexpr std::string_view kArray = "array of ";
  if (a.empty() || b.empty() || a == b) return std::string(a.empty() ? b : a);
  if (a.starts_with(kArray) && b.starts_with(kArray))
    return std::string(kArray) + CommonType(a.substr(kArray.size()), b.substr(kArray.size()));
  return (a == "int" || a == "float") && (b == "int" || b == "float") ? "float" : "string";
}

}  // namespace

SampledField* OldCensus::FindOrAdd(const std::string& name) {
  if (const auto found = places_.find(name); found != places_.end()) return &fields_[found->second];
  if (fields_.size() == kMostFields) return nullptr;
  places_[name] = fields_.size();
  return &fields_.emplace_back(SampledField{name});
}

void OldCensus::Add(const std::string& name, std::string_view type, std::string_view example) {
  SampledField* const field = FindOrAdd(name);
  if (field == nullptr) return;
  field->type = CommonType(field->type, type);
  ++field->present;
  field->excess_of_numbers += IsQuantity(example) ? 1 : IsOldPlaceholder(example) ? 0 : -1;
  field->varies_in_width |= !field->example.empty() && example.size() != field->example.size();
  if (field->example.empty()) field->example = example.substr(0, kLongestExample);
}

std::vector<SampledField> OldCensus::Fields() const {
  std::vector<SampledField> fields = fields_;
  for (SampledField& field : fields) {
    if (field.type.ends_with(' ')) field.type += "string";  // Its arrays were all empty.
  }
  return fields;
}

const std::vector<std::string>& OldCensus::PieceNames(const RecordParser& parser) {
  if (std::exchange(named_version_, parser.names_version()) == parser.names_version())
    return piece_names_;
  // Names that come and go, as the keys of logfmt do, are matched as they are written.
  const bool varies = parser.fields() == RecordParser::Fields::kVarying;
  piece_names_.clear();
  for (const std::string& column : parser.names()) {
    const std::string name = varies ? AsIdentifier(column) : FieldNameFor(column);
    piece_names_.push_back(IsName(name) ? name : "");
  }
  return piece_names_;
}

void OldCensus::AddNames(const RecordParser& parser) {
  for (size_t i = 0; i < parser.names().size(); ++i) {
    const std::string& name = PieceNames(parser)[i];
    SampledField* const field = name.empty() ? nullptr : FindOrAdd(name);
    if (const std::optional<Kind> kind = parser.KindOf(i); field != nullptr && kind)
      field->type = Spell(*BasicType(*kind));
  }
}

bool OldCensus::AddRecord(Context& context, RecordParser& parser, std::string_view record,
                          const InputSource& source) {
  const std::string padded = std::string(record).append(kTextPadding, '\0');
  const uint64_t version = parser.names_version();
  const bool fits =
      parser.Parse(context, std::string_view(padded).substr(0, record.size()), &source);
  if (parser.names_version() != version &&
      (fits || parser.fields() == RecordParser::Fields::kFromHeader))
    AddNames(parser);
  for (size_t i = 0; fits && i < parser.names().size(); ++i) {
    const std::string& name = PieceNames(parser)[i];
    const std::string_view text = parser.pieces()[i];
    if (text.data() == nullptr || name.empty()) continue;
    const std::string_view trimmed = TrimCsvSpace(text);
    const bool is_telling = !parser.KindOf(i) && !trimmed.empty() && trimmed != "-";
    Add(name, is_telling ? TypeOfText(trimmed, utc_) : "", text);
  }
  return fits;
}

bool OldCensus::AddJson(Context& context, std::string_view record) {
  if (!document_.Parse(record, context.cause)) return false;
  if (document_.KindOf(JsonDocument::kRoot) != JsonKind::kObject)
    return context.Undefined("{text} is not a JSON object", record);
  AddMembers(JsonDocument::kRoot, "");
  return true;
}

void OldCensus::AddMembers(JsonDocument::Token object, const std::string& prefix) {
  std::string buffer;
  document_.ForEachMember(object, [&](JsonDocument::Token member, JsonDocument::Token value) {
    const std::string name = AsIdentifier(document_.Scalar(member).Unescaped(buffer));
    if (!IsName(name) || document_.KindOf(value) == JsonKind::kNull) return true;
    const JsonNode node = document_.Node(value);
    if (node.kind == JsonKind::kObject) {
      AddMembers(value, prefix + name + '.');
    } else {
      Add(prefix + name, TypeOfJson(value), node.is_string() ? node.content() : node.text);
    }
    return true;
  });
}

// What is not a basic value or an array of them is a string, which holds its JSON.
std::string OldCensus::TypeOfJson(JsonDocument::Token value) {
  const JsonNode node = document_.Node(value);
  if (node.kind == JsonKind::kBool) return "bool";
  if (node.kind == JsonKind::kInteger)
    return ParseScalar(Kind::kInt, node.text, utc_) ? "int" : "string";
  if (node.is_number()) return "float";
  if (node.is_string())
    return node.content().empty() || node.content() == "-" ? ""
           : ParseRfc3339(node.content(), utc_)            ? "time"
                                                           : "string";
  if (node.kind != JsonKind::kArray) return "string";
  std::string element;
  document_.ForEachElement(value, [&](JsonDocument::Token item) {
    element =
        CommonType(element, document_.Node(item).is_container() ? "string" : TypeOfJson(item));
    return true;
  });
  return "array of " + element;
}

}  // namespace szl
