// What the kinds ask of types, and how they name their columns.
#pragma once

#include <cstddef>
#include <string_view>

#include "tables/public_names.h"

namespace szl {

// How deep the types in a table may nest, and how many parts each may have in all.
inline constexpr int kMaxTypeDepth = 100;
inline constexpr size_t kMaxTypeParts = 100'000;

// A value that a program holds in one word.
bool IsScalar(const SzlType& type);

// A string, bytes or a verbatim.
bool IsText(const SzlType& type);

// A type with no array or map in it.
bool IsOrdered(const SzlType& type);

// What `max`, `maximum`, `quantile` and their kin can rank: an ordered type that is not optional,
// since an absent value would rank above all others.
bool IsRank(const SzlType& type);
inline constexpr std::string_view kRankNeeded = "a basic value or a tuple of them";

// An int, uint or float, or a tuple of numeric types.
bool IsNumeric(const SzlType& type);

// An int, uint, float, time or duration, or a tuple or map of addable types.
bool IsAddable(const SzlType& type);

// `type` with a float in place of each field that is not a tuple.
SzlType AsFloats(SzlType type);

// The error for a table whose element or weight is not what its kind `needs`.
Status BadElement(const SzlTableType& type, std::string_view needs);
Status BadWeight(const SzlTableType& type, std::string_view needs);

// For the kinds that make as many rows as their parameter says, however little is emitted.
Status CheckRowCount(const SzlTableType& type);

SzlColumn ElementColumn(const SzlTableType& type);
SzlColumn WeightColumn(const SzlTableType& type);

}  // namespace szl
