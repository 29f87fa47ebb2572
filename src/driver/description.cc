#include "driver/description.h"

#include <algorithm>

#include "driver/compile.h"
#include "query/describe.h"

namespace szl {

Result<Description> DescribeInputs(const JobSpec& spec) {
  SZL_RETURN_IF_ERROR(CheckSpec(spec, /*infers_format=*/true));
  InputOptions options = InputOptionsOf(spec);
  SZL_ASSIGN_OR_RETURN(const InputSample sample,
                       SampleInput(PathsOf(spec), options,
                                   {HasFormat(spec), spec.pattern, LibraryOptionsOf(spec),
                                    /*needs_examples=*/true}));
  Description description = {DescribeSample(sample), std::string(sample.format->name)};
  const auto records = static_cast<double>(std::max<uint64_t>(sample.records - sample.misfits, 1));
  for (const SampledField& field : sample.fields) {
    description.fields.push_back({field.name, field.type.empty() ? "string" : field.type,
                                  std::min(static_cast<double>(field.present) / records, 1.0),
                                  field.example});
  }
  return description;
}

}  // namespace szl
