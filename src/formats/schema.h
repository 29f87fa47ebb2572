// What inference has found out about some input: its format, and the fields of its records.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "formats/decimal_mark.h"
#include "formats/format.h"
#include "formats/text_order.h"
#include "intrinsics/call_site.h"

namespace szl {

struct SchemaField {
  enum class Shape : uint8_t { kValue, kObject, kArray, kMap };

  // As the file writes it. A flat name such as "id.orig_h" is one field.
  std::string name;

  // The language's name for the type that the format declares, such as "int" or "time". Empty if
  // the field is nested, or if the format declares none, as JSON and CSV do not.
  std::string type;

  // As declared, or as the sample saw it. A field that was seen both nested and not is nested.
  Shape shape = Shape::kValue;

  // An object's members, or one entry for an array's elements or a map's values.
  std::vector<SchemaField> members;
  std::string key_type;  // Of a map.

  // Its value is in the name of a folder, such as `day=7`, where partition(name) finds it.
  bool is_partition = false;
  // Records may have it, and a folder's name gives it to those that do not.
  bool falls_back_on_partition = false;

  // The format declares it, but only some of its layouts have it.
  bool may_be_lacking = false;

  // The rest describes the sample. It may suggest, but must never decide an answer.
  uint64_t present = 0;      // How many values were seen.
  std::string example;       // The first value that is not a placeholder such as `NA`.
  std::string sampled_type;  // The narrowest type that suits those values.
  OrderSigns order_signs;
  DecimalMark decimal_mark = DecimalMark::kPlain;
};

// Finds a field by the rule of codec/name_matcher.h. Null if none fits, or if several fit equally.
const SchemaField* FindField(std::span<const SchemaField> fields, std::string_view name);

struct Schema {
  const SchemaField* Find(std::string_view name) const;

  // The expression that converts `text` to the tuple `type`, such as `Record(input, "json")`.
  std::string Conversion(std::string_view type, std::string_view text) const;

  const Format* format = &kLinesFormat;  // How files are cut into records.
  const Format* converter = nullptr;     // How a record fills a tuple.
  std::string pattern;                   // If the converter takes one.

  // All that were seen or declared, in order. Partitions come last.
  std::vector<SchemaField> fields;
  // Fields that only some layouts of the format have, and that the sample lacks.
  std::vector<SchemaField> rare_fields;

  bool is_closed = false;      // No record of these inputs can have any other field.
  bool is_blank = false;       // There was no record to look at.
  bool has_lines = true;       // A record is text, which a query's `line` stands for.
  bool is_positional = false;  // Its fields are field0, field1...: words, or cells with no header.
  bool records_name_fields = false;  // Each has the names of its own fields, as in JSON.
  std::string time_field;            // The format's own, if it has one.

  // With these `szl run` reads the input just as a query does. Each is "--name" or "--name=value".
  std::vector<std::string> flags;

  // If not empty, the input has another plausible reading, with different records. A query that
  // names one of `fields` confirms this reading. Any other must fail with this message, which names
  // the flags that decide.
  std::string ambiguity;
  // Like `ambiguity`, but naming a field does not resolve it.
  std::string doubt;

  // What `szl describe` says of the sample.
  uint64_t records = 0;
  uint64_t misfits = 0;
  uint64_t foreign_lines = 0;
  std::vector<std::string> remarks;
};

// The format whose conversion fills a tuple from the records of `format`, or from their groups if
// there is a pattern.
const Format& ConverterOf(const Format& format, std::string_view pattern);

// The schema of any text that is converted by the format of this name, as one message of a log may
// be. It fails for a format that needs a file's header, or has no conversion.
Result<Schema> SchemaOfFormat(std::string_view name, const LibraryOptions& library = {});

// The same for the named groups of a regular expression.
Result<Schema> SchemaOfPattern(std::string_view pattern);

}  // namespace szl
