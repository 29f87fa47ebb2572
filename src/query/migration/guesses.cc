#include "query/migration/guesses.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "sawzall/encoding.h"

namespace szl::migration {
namespace {

SchemaField& FindOrAddField(std::vector<SchemaField>& fields, const std::string& name) {
  if (const SchemaField* found = FindField(fields, name)) return fields[found - fields.data()];
  return *fields.insert(std::ranges::find_if(fields, &SchemaField::is_partition), {.name = name});
}

void DeclareField(SchemaField& field, std::string_view type) {
  constexpr std::string_view kArray = "array of ";
  if (type.find_first_of("{[") != std::string_view::npos) return;
  field.members.clear();
  field.shape = type.starts_with(kArray) ? SchemaField::Shape::kArray : SchemaField::Shape::kValue;
  field.type = type.starts_with(kArray) ? "" : type;
  if (type.starts_with(kArray)) field.members = {{.type = std::string(type.substr(kArray.size()))}};
}

// The conversion that 1.1 used, which takes a JSON number for a string, and the reverse.
const Format& LenientJson() {
  static const Format lenient = [] {
    Format json = *FindFormat("json");
    json.name = "lenientjson";
    return json;
  }();
  return lenient;
}

}  // namespace

Result<Guesses> Guesses::Of(const QueryRecord& record) {
  sawzall::SzlDecoder in(record.guesses);
  Guesses guesses;
  guesses.format_ = in.GetBytes();
  guesses.json_root_ = in.GetBytes();
  guesses.has_pattern_ = !in.GetBytes().empty();
  in.GetBytes();  // The value of --log_format, which each run gives anew.
  guesses.has_header_ = in.GetBool();
  while (in.GetNext()) {
    Field field = {in.GetBytes(), in.GetBytes()};
    // A field that the sample had no value of was a string for want of anything better.
    const bool is_unseen = (record.unseen + ' ').find(' ' + field.path + ' ') != std::string::npos;
    if (!field.type.empty() && !(is_unseen && field.type == "string"))
      guesses.fields_.push_back(std::move(field));
  }
  if (!in.Finish().ok()) return Error("the record of its fields is damaged");
  return guesses;
}

std::vector<std::string> Guesses::InputFlags() const {
  if (format_.empty() || has_pattern_) return {};
  std::vector<std::string> flags = {"--format=" + format_};
  if (!json_root_.empty()) flags.push_back("--json_root=" + json_root_);
  if (!has_header_) flags.emplace_back("--noheader");
  return flags;
}

void Guesses::Declare(Schema& schema) const {
  if (schema.converter == FindFormat("json")) schema.converter = &LenientJson();
  for (const auto& [path, type] : fields_) {
    SchemaField* field = nullptr;
    for (const std::string& name : std::vector<std::string>(absl::StrSplit(path, '.'))) {
      if (field != nullptr) field->shape = SchemaField::Shape::kObject;
      field = &FindOrAddField(field == nullptr ? schema.fields : field->members, name);
    }
    DeclareField(*field, type);
  }
}

}  // namespace szl::migration
