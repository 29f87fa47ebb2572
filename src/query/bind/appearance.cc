#include "query/bind/appearance.h"

#include "codec/duration.h"
#include "codec/time/parse.h"
#include "runtime/number.h"

namespace szl::query {

Appearance AppearanceOf(const SchemaField* sampled) {
  if (sampled == nullptr) return Appearance::kUnsampled;
  if (sampled->sampled_type == "time") return Appearance::kTime;
  if (sampled->decimal_mark == DecimalMark::kPoint) return Appearance::kPointNumber;
  if (sampled->decimal_mark == DecimalMark::kComma) return Appearance::kCommaNumber;
  if (sampled->decimal_mark == DecimalMark::kUnclear) return Appearance::kUnclearNumber;
  if (sampled->example.empty()) return Appearance::kUnsampled;
  if (sampled->order_signs.sorts_falsely()) return Appearance::kFalseOrder;
  if (ParseNumber(sampled->example)) return Appearance::kUnknown;
  TimeZone utc = TimeZone::Utc();
  if (ParseTime(sampled->example, utc)) return Appearance::kTime;
  return ReadDuration(sampled->example) ? Appearance::kDuration : Appearance::kUnknown;
}

}  // namespace szl::query
