// The aggregates. MakeAggregate has checked their parameters and inputs.
#pragma once

#include <span>

#include "tables/group/aggregate.h"

namespace szl {

using AggregateParameters = std::span<const double>;

Aggregate MakeCount(const SzlType& input, AggregateParameters);
Aggregate MakeSum(const SzlType& input, AggregateParameters);
Aggregate MakeMean(const SzlType& input, AggregateParameters);
Aggregate MakeStddev(const SzlType& input, AggregateParameters);

Aggregate MakeMin(const SzlType& input, AggregateParameters);
Aggregate MakeMax(const SzlType& input, AggregateParameters);
Aggregate MakeFirst(const SzlType& input, AggregateParameters);
Aggregate MakeLast(const SzlType& input, AggregateParameters);
Aggregate MakeArgmin(const SzlType& input, AggregateParameters);
Aggregate MakeArgmax(const SzlType& input, AggregateParameters);

Aggregate MakeDistinct(const SzlType& input, AggregateParameters);
Aggregate MakeApproxDistinct(const SzlType& input, AggregateParameters exact_limit);

Aggregate MakePercentile(const SzlType& input, AggregateParameters percents);
Aggregate MakeApproxPercentile(const SzlType& input, AggregateParameters percents);

}  // namespace szl
