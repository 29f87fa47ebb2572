// A table that is indexed by pattern() holds masks, and so do its saved results, which therefore
// merge like any others. The masks become templates only when the table is read.
#pragma once

#include "base/status.h"
#include "results/options.h"
#include "results/results.h"

namespace szl {

// The table with each mask replaced by its template, and the states of keys that then agree merged.
// It is `table` itself if no index holds patterns.
Result<ResultTable> WithTemplates(const ResultTable& table, const ResultOptions& options);

// Aggregates such as `first` know the place in the input of what they keep. Other tables forget
// those places when a job ends, but here keys are still to be joined, so their states must stay
// comparable.
bool KeepsPlacesForEver(const SzlTabWriter& writer);

// For such tables of two jobs, which are about to merge: puts all of `later`'s places after those
// of `earlier`.
Status PlaceAfter(ResultTable& earlier, ResultTable& later, const ResultOptions& options);

}  // namespace szl
