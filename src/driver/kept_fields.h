// The header of `*` needs the fields of all its rows before the first is printed. If a `limit`
// keeps only some records, it is far quicker to find those than to look at the fields of every
// record.
#pragma once

#include <optional>
#include <vector>

#include "driver/job_spec.h"
#include "formats/schema.h"
#include "query/query.h"

namespace szl {

// `lines` is the query as it would print the records' lines. Nothing if it fails, which is left for
// the job itself to report. A pipe is left in `input`, to be read again from its start.
Result<std::optional<std::vector<SchemaField>>> FieldsOfKeptRecords(const JobSpec& spec,
                                                                    const CheckedQuery& lines,
                                                                    const Schema& schema,
                                                                    InputOptions& input);

}  // namespace szl
