#include "query/partitions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <filesystem>

#include "codec/value_text.h"
#include "formats/field_names.h"

namespace szl {
namespace {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

void AddPartition(const std::string& key, const std::string& value,
                  std::vector<SampledField>& fields) {
  const std::string name = FieldNameFor(key);
  if (name.empty() || key.find('\\') != std::string::npos) return;
  auto field = std::ranges::find(fields, name, &SampledField::name);
  if (field == fields.end()) field = fields.insert(field, {.name = name, .partition = key});
  if (value == kNullPartition) return;
  int64_t number = 0;
  const bool is_int = absl::SimpleAtoi(value, &number) && absl::ascii_isdigit(value.back()) &&
                      (value[0] == '-' || absl::ascii_isdigit(value[0]));
  field->type = is_int && field->type != "string" ? "int" : "string";
  if (field->present++ == 0) field->example = value;
}

}  // namespace

std::vector<SampledField> OldPartitionsOf(std::span<const std::string> paths) {
  std::vector<SampledField> fields;
  for (const std::string& path : paths) {
    for (const std::filesystem::path& part : std::filesystem::path(path).parent_path()) {
      const std::string& folder = part.native();
      if (const size_t equals = folder.find('='); equals != std::string::npos)
        AddPartition(folder.substr(0, equals), folder.substr(equals + 1), fields);
    }
  }
  return fields;
}

std::string ReadPartition(const SampledField& field, const std::string& variable) {
  std::string pattern;
  AppendStringLiteral(
      fmt::format("(?:^|/)\\Q{}\\E=(?!{}/)([^/]*)/", field.partition, kNullPartition), pattern);
  // The writers escape as a URL's path does, in which `+` is itself.
  const std::string value =
      field.type == "int" ? "int(in_folder, 10)"
                          : fmt::format(R"({}(urldecode(strreplace(in_folder, "+", "%2B", true))))",
                                        field.type == "string" ? "" : field.type);
  return fmt::format(
      "{{ in_folder := matchstrs({}, input_file)[1]; if (def(in_folder)) {} = {}; }}", pattern,
      variable, value);
}

}  // namespace szl
