// Reads the start of some inputs, for their format to infer a schema from.
#pragma once

#include <span>
#include <string>

#include "formats/schema.h"
#include "input/options.h"
#include "intrinsics/call_site.h"

namespace szl {

struct SchemaRequest {
  bool has_format = false;  // The user has named the format. If not, it is inferred.
  std::string pattern;      // If not empty, its named groups are the fields.
  LibraryOptions library;
  std::optional<DecimalMark> decimal_mark;  // If the user has given it.
  // If not, no records are read when the fields are known without them.
  bool needs_examples = false;
  bool reads_all = false;     // Every record is looked at, so that the schema is closed.
  bool may_be_empty = false;  // Whether a folder may have no files yet.
};

// Settles the format and its dialect in `options`. If the input is a pipe, they also keep the bytes
// that were taken from it, and may be given to a second call. With no paths, the schema has the
// fields that the format always has.
Result<Schema> InferSchema(std::span<const std::string> paths, InputOptions& options,
                           const SchemaRequest& request);

}  // namespace szl
