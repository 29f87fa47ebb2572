#include "driver/description.h"

#include "driver/compile.h"
#include "driver/log_summary.h"
#include "input/infer_schema.h"

namespace szl {

Result<Description> DescribeInputs(const JobSpec& spec) {
  SZL_RETURN_IF_ERROR(CheckSpec(spec, /*infers_format=*/true));
  InputOptions options = InputOptionsOf(spec);
  const SchemaRequest request = {.has_format = HasFormat(spec),
                                 .pattern = spec.pattern,
                                 .library = LibraryOptionsOf(spec),
                                 .needs_examples = true};
  SZL_ASSIGN_OR_RETURN(const Schema schema, InferSchema(PathsOf(spec), options, request));
  return Description{DescribeSchema(schema, SummarizeLog(spec, options, schema)),
                     std::string(schema.format->name), DescribeFields(schema)};
}

}  // namespace szl
