// The part of a query's program that follows its grouping is saved with the results. Those may come
// from anyone, so it reaches nothing outside them unasked. The exception is a file that it joins,
// if the results hold the digest of that file: whoever wrote them then knew its content already.
#pragma once

#include <memory>
#include <string>

#include "check/front_end.h"
#include "query/query.h"
#include "results/lineage.h"

namespace szl {

// Comments to end the finisher with, which hold the digests of the files that it joins.
std::string ProofsOfFiles(const CheckedQuery& query);

std::unique_ptr<CheckedProgram> CheckFinisher(const QueryRecord& query, FrontEndOptions options);

// Whether the finisher of `query`, which is `program`, may run unasked.
bool IsConfined(const CheckedProgram& program, const QueryRecord& query);

}  // namespace szl
