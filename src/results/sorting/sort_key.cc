#include "results/sorting/sort_key.h"

#include <cmath>

#include "codec/placeholders.h"
#include "results/columns.h"
#include "tables/number_encoding.h"

namespace szl {
namespace {

constexpr char kValueRank = 0;
constexpr char kPlaceholderRank = 1;
constexpr char kAbsentRank = 2;

bool IsEncodedPlaceholder(std::string_view verbatim) {
  constexpr size_t kLongerThanAny = 16;
  std::string scratch;
  return verbatim.size() < kLongerThanAny &&
         IsPlaceholder(SzlDecoder(verbatim).GetVerbatim(scratch));
}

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
    if (!(type.is_optional() ? in.GetPresent() : in.GetNext())) return void(key += kAbsentRank);
    encoded = in.rest();
  }
  const bool is_verbatim = PresentType(type).kind == SzlType::Kind::kVerbatim;
  if (is_verbatim || MayBeAbsent(type))
    key += is_verbatim && IsEncodedPlaceholder(encoded) ? kPlaceholderRank : kValueRank;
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
