// The kinds that come with szl, a file each. See docs/tables.md and docs/table-states.md.
#pragma once

#include <memory>

#include "tables/public_names.h"

namespace szl {

using WriterOrError = Result<std::unique_ptr<SzlTabWriter>>;

WriterOrError CreateBootstrapSum(const SzlTableType& type);
WriterOrError CreateCollection(const SzlTableType& type);
WriterOrError CreateDistinctSample(const SzlTableType& type);
WriterOrError CreateGroup(const SzlTableType& type);
WriterOrError CreateInverseHistogram(const SzlTableType& type);
WriterOrError CreateMax(const SzlTableType& type);
WriterOrError CreateMaximum(const SzlTableType& type);
WriterOrError CreateMean(const SzlTableType& type);
WriterOrError CreateMin(const SzlTableType& type);
WriterOrError CreateMinimum(const SzlTableType& type);
WriterOrError CreateMrCounter(const SzlTableType& type);
WriterOrError CreateQuantile(const SzlTableType& type);
WriterOrError CreateRecordio(const SzlTableType& type);
WriterOrError CreateRows(const SzlTableType& type);
WriterOrError CreateSample(const SzlTableType& type);
WriterOrError CreateSet(const SzlTableType& type);
WriterOrError CreateStats(const SzlTableType& type);
WriterOrError CreateSum(const SzlTableType& type);
WriterOrError CreateText(const SzlTableType& type);
WriterOrError CreateTop(const SzlTableType& type);
WriterOrError CreateUnique(const SzlTableType& type);
WriterOrError CreateWeightedSample(const SzlTableType& type);

}  // namespace szl
