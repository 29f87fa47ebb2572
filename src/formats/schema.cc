#include "formats/schema.h"

#include "codec/value_text.h"
#include "formats/field_names.h"
#include "formats/inference/census.h"

namespace szl {
namespace {

Result<Schema> SchemaWithoutRecords(const Format& converter, std::string_view pattern,
                                    const LibraryOptions& library) {
  Schema schema = {.converter = &converter, .pattern = std::string(pattern)};
  SZL_ASSIGN_OR_RETURN(const std::unique_ptr<FieldCensus> census,
                       FieldCensus::Of(schema, library, /*finds_types=*/false));
  census->Report(schema);
  return schema;
}

}  // namespace

const SchemaField* FindField(std::span<const SchemaField> fields, std::string_view name) {
  Type tuple = {.kind = Kind::kTuple};
  tuple.fields.push_back({std::string(name), BasicType(Kind::kVerbatim)});
  std::vector<std::string> names;
  for (const SchemaField& field : fields) {
    if (field.name == name) return &field;
    names.push_back(field.name);
  }
  const ColumnMatch match = MatchColumns(tuple, names);
  return match.status.ok() && !name.empty() ? &fields[match.columns[0]] : nullptr;
}

const SchemaField* Schema::Find(std::string_view name) const {
  const SchemaField* const field = FindField(fields, name);
  return field != nullptr ? field : FindField(rare_fields, name);
}

std::string Schema::Conversion(std::string_view type, std::string_view text) const {
  std::string call = fmt::format("{}({}, \"{}\"", type, text, converter->name);
  if (pattern.find_first_of("`\n") != std::string::npos) {
    AppendStringLiteral(pattern, call += ", ");
  } else if (!pattern.empty()) {
    call += fmt::format(", `{}`", pattern);
  }
  return call + ')';
}

const Format& ConverterOf(const Format& format, std::string_view pattern) {
  if (!pattern.empty()) return kRegexFormat;
  const bool has_fields =
      format.new_parser != nullptr || format.columnar || &format == &kJsonFormat;
  return has_fields ? format : kWordsFormat;
}

Result<Schema> SchemaOfFormat(std::string_view name, const LibraryOptions& library) {
  const Format* const format = FindFormat(name);
  if (format == nullptr) return FindFileFormat(name).status();
  if (format != &ConverterOf(*format, "") || format->columnar || format->takes_pattern)
    return Error("the format `{}` does not find fields in a text", name);
  if (format->new_parser != nullptr) {
    SZL_ASSIGN_OR_RETURN(const std::unique_ptr<RecordParser> parser,
                         format->new_parser({.log_format = library.log_format}));
    if (parser->fields() == RecordParser::Fields::kFromDirective)
      return Error("the format `{}` needs the header of a file to name its fields", name);
  }
  SZL_ASSIGN_OR_RETURN(Schema schema, SchemaWithoutRecords(*format, "", library));
  // Cells have no header here.
  if (format->cells) schema.is_positional = true;
  schema.is_closed &= !schema.is_positional;
  return schema;
}

Result<Schema> SchemaOfPattern(std::string_view pattern) {
  return SchemaWithoutRecords(kRegexFormat, pattern, {});
}

}  // namespace szl
