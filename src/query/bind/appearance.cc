#include "query/bind/appearance.h"

#include "codec/duration.h"
#include "codec/time/parse.h"
#include "formats/text_order.h"
#include "runtime/number.h"

namespace szl::query {

Appearance AppearanceOf(const SchemaField* sampled) {
  if (sampled == nullptr) return Appearance::kUnsettled;
  if (sampled->sampled_type == "time") return Appearance::kTime;
  if (sampled->decimal_mark == DecimalMark::kPoint) return Appearance::kPointNumber;
  if (sampled->decimal_mark == DecimalMark::kComma) return Appearance::kCommaNumber;
  if (sampled->decimal_mark == DecimalMark::kUnclear) return Appearance::kUnclearNumber;
  if (sampled->example.empty() || sampled->has_text_after_numbers) return Appearance::kUnsettled;
  if (ParseNumber(sampled->example)) return Appearance::kUnknown;
  TimeZone utc = TimeZone::Utc();
  if (ParseTime(sampled->example, utc)) return Appearance::kTime;
  if (!TimeFormatsOf(sampled->example).empty()) return Appearance::kAmbiguousDate;
  if (ReadDuration(sampled->example)) return Appearance::kDuration;
  return UnitOf(sampled->example).empty() ? Appearance::kUnknown : Appearance::kAmount;
}

}  // namespace szl::query
