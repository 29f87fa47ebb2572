#include "results/sorting/sort_key.h"

#include <cmath>

#include "results/columns.h"
#include "tables/number_encoding.h"

namespace szl {
namespace {

bool IsEncodedNan(SzlType::Kind kind, std::string_view encoded) {
  SzlDecoder in(encoded);
  if (kind == SzlType::Kind::kFloat) return std::isnan(in.GetFloat());
  return kind == SzlType::Kind::kNumber && std::isnan(GetNumber(in).ToFloat());
}

}  // namespace

void AppendSortKey(const SzlType& type, std::string_view encoded, bool is_descending,
                   std::string& key) {
  if (MayBeAbsent(type)) {
    SzlDecoder in(encoded);
    const bool is_present = type.is_optional() ? in.GetPresent() : in.GetNext();
    key += is_present ? '\0' : '\1';
    if (!is_present) return;
    encoded = in.rest();
  }
  const size_t start = key.size();
  if (!is_descending) {
    key += encoded;
  } else if (IsEncodedNan(PresentType(type).kind, encoded)) {
    key.append(sizeof(double) + 2, '\xff');  // It follows the inverse of every number.
  } else {
    key += encoded;
    for (size_t i = start; i < key.size(); ++i) key[i] = static_cast<char>(~key[i]);
  }
}

}  // namespace szl
