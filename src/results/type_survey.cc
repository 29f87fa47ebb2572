// Each value gives a set of bits, one for each claim that it bears out, such as "is an int". A
// column's type follows from the bits that all of its values have, so their order cannot matter.
//
// Floats need care, since "1.10" and "1.1" are different texts with one value. If all of a column
// is in one style, such as two decimals, no value can have two texts. Only a column of mixed styles
// needs a second pass, which looks for such a pair.
#include "results/type_survey.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <deque>
#include <mutex>

#include "runtime/utf8.h"

namespace szl {
namespace {

enum Claim : uint32_t {
  kIsBool = 1 << 0,
  kIsInt = 1 << 1,
  kIsUint = 1 << 2,
  kIsWhole = 1 << 3,
  kIsFloat = 1 << 4,   // It reads as a float with no loss of digits.
  kIsUnseen = 1 << 5,  // No value bears this out, so it shows that there were none.
  kIsUtf8 = 1 << 6,
  kHasShortestStyle = 1 << 7,  // 5 and 5.25
  kHasPointedStyle = 1 << 8,   // 5.0 and 5.25
  kHasOneDecimal = 1 << 9,     // The bits above it are for two decimals, three, and so on.
};
constexpr uint32_t kStyleClaims = ~(kHasShortestStyle - 1);
constexpr size_t kMostStyledDecimals = 23;

size_t CountLeadingDigits(std::string_view text) {
  return std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
}

template <class Number>
std::optional<Number> ParseExactly(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

bool IsShortestFloat(std::string_view text, std::chars_format notation) {
  const std::optional<double> value = ParseExactly<double>(text);
  std::array<char, 32> shortest;
  if (!value) return false;
  const auto [end, error] = std::to_chars(shortest.begin(), shortest.end(), *value, notation);
  return error == std::errc() && text == std::string_view(shortest.data(), end);
}

// `text` is digits, with perhaps a sign and a point, and has no zeros at the end of a fraction.
bool FitsFloat(std::string_view text) {
  constexpr size_t kDigitsThatAlwaysFit = 15;
  return text.size() <= kDigitsThatAlwaysFit || IsShortestFloat(text, std::chars_format::fixed);
}

uint32_t ClaimsOfWhole(std::string_view text) {
  constexpr size_t kDigitsThatAlwaysFit = 18;
  if (text == "-0") return 0;
  const bool is_short = text.size() <= kDigitsThatAlwaysFit;
  uint32_t claims = FitsFloat(text) ? kIsFloat | kHasShortestStyle : 0;
  if (is_short || ParseExactly<int64_t>(text)) claims |= kIsInt;
  if (text[0] != '-' && (is_short || ParseExactly<uint64_t>(text))) claims |= kIsUint;
  return claims;
}

uint32_t ClaimsOfText(std::string_view text) {
  const size_t sign = text.starts_with('-') ? 1 : 0;
  const size_t digits = CountLeadingDigits(text.substr(sign));
  if (digits == 0) return text == "true" || text == "false" ? kIsBool : 0;
  if (digits > 1 && text[sign] == '0') return 0;
  const size_t point = sign + digits;
  if (point == text.size()) return ClaimsOfWhole(text);

  const size_t decimals = CountLeadingDigits(text.substr(point + 1));
  if (text[point] != '.' || decimals == 0 || point + 1 + decimals != text.size()) {
    // "1e-05" is a float, but "1e5" may be a hexadecimal id.
    if (digits != 1 || !IsShortestFloat(text, std::chars_format::scientific)) return 0;
    const double size = std::abs(*ParseExactly<double>(text));
    const bool is_beyond_fixed = size != 0 && (size < 1e-4 || size >= 1e16);
    return is_beyond_fixed ? kIsFloat : 0;
  }
  const size_t last = text.find_last_not_of('0');
  if (!FitsFloat(text.substr(0, last == point ? point : last + 1))) return 0;
  uint32_t claims = kIsFloat;
  if (decimals <= kMostStyledDecimals) claims |= kHasOneDecimal << (decimals - 1);
  if (text.back() != '0') claims |= kHasShortestStyle;
  if (text.back() != '0' || decimals == 1) claims |= kHasPointedStyle;
  return claims;
}

uint32_t ClaimsOfNumber(Number number) {
  constexpr Int128 kLargestExactFloat = Int128{1} << 53;
  if (!number.is_whole()) return kIsFloat;
  const Int128 whole = number.as_whole();
  const bool is_float = whole >= -kLargestExactFloat && whole <= kLargestExactFloat;
  return kIsWhole | (number.is_int() ? kIsInt : 0) | (whole >> 64 == 0 ? kIsUint : 0) |
         (is_float ? kIsFloat : 0);
}

bool IsUtf8OrNul(std::string_view text) {
  if (IsPlainAscii(text)) return true;
  while (!text.empty()) {
    const size_t size = text[0] == '\0' ? 1 : ValidSequenceLength(text);
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

SzlType::Kind KindOfClaims(uint32_t claims, SzlType::Kind otherwise) {
  using enum SzlType::Kind;
  if ((claims & kIsBool) != 0) return kBool;
  if ((claims & kIsInt) != 0) return kInt;
  if ((claims & kIsUint) != 0) return kUint;
  return (claims & kIsFloat) != 0 ? kFloat : otherwise;
}

// What has been seen of one verbatim or number in a column's type. Any threads may add to it.
class Evidence {
 public:
  Evidence(bool is_number, Survey survey)
      : is_number_(is_number), needs_utf8_(survey == Survey::kVerbatimAndNumbers) {}

  void Add(const Value& cell) {
    const uint32_t before = claims_.load(std::memory_order_relaxed);
    if (before == 0) return;
    uint32_t claims = 0;
    if (before != kIsUtf8)
      claims = is_number_ ? ClaimsOfNumber(NumberOf(cell)) : ClaimsOfText(cell.text());
    if (needs_utf8_ && !is_number_ && IsUtf8OrNul(cell.text())) claims |= kIsUtf8;
    if ((before & claims) != before) claims_ &= claims;
  }

  bool is_settled() const { return claims_.load(std::memory_order_relaxed) == 0; }
  bool has_mixed_styles() const { return !is_number_ && Has(kIsFloat) && !Has(kStyleClaims); }

  // For the second pass. The texts of one float differ in length, so a length stands for a text.
  // With too many values to compare, the column stays text.
  void AddSpelling(std::string_view text) {
    constexpr size_t kMostValues = size_t{1} << 22;
    const double value = ParseExactly<double>(text).value_or(0);
    const std::lock_guard lock(mutex_);
    const size_t length = lengths_.try_emplace(value, text.size()).first->second;
    if (length != text.size() || lengths_.size() > kMostValues) claims_ &= kIsUtf8;
  }

  SzlType::Kind ShownKind() const {
    using enum SzlType::Kind;
    if (Has(kIsUnseen)) return is_number_ ? kInt : kString;
    if (is_number_) return KindOfClaims(claims_, Has(kIsWhole) ? kNumber : kString);
    return KindOfClaims(claims_, needs_utf8_ && !Has(kIsUtf8) ? kBytes : kString);
  }

 private:
  bool Has(uint32_t claims) const { return (claims_ & claims) != 0; }

  const bool is_number_;
  const bool needs_utf8_;
  std::atomic<uint32_t> claims_ = UINT32_MAX;
  std::mutex mutex_;
  absl::flat_hash_map<double, size_t> lengths_;
};

// A column's type, or a part of it.
struct SurveyedType {
  SurveyedType(const SzlType& declared, Survey survey, std::deque<Evidence>& all)
      : type(&declared), may_be_absent(MayBeAbsent(declared)) {
    using enum SzlType::Kind;
    const SzlType& present = PresentType(declared);
    if (present.kind == kVerbatim || (present.kind == kNumber && survey != Survey::kVerbatim)) {
      evidence = &all.emplace_back(present.kind == kNumber, survey);
      return;
    }
    const size_t before = all.size();
    for (const SzlField& field : present.fields) parts.emplace_back(field.type, survey, all);
    if (all.size() == before) parts.clear();
  }

  template <class VisitLeaf>
  [[gnu::always_inline]] void Visit(const Value& cell, const VisitLeaf& visit_leaf) const {
    if (may_be_absent && cell.is_absent()) return;
    if (evidence != nullptr) return visit_leaf(*evidence, cell);
    if (!parts.empty()) VisitParts(cell, visit_leaf);
  }

  template <class VisitLeaf>
  void VisitParts(const Value& cell, const VisitLeaf& visit_leaf) const {
    ForEachPart(PresentType(*type), cell,
                [&](size_t field, const Value& part) { parts[field].Visit(part, visit_leaf); });
  }

  SzlType Shown() const {
    SzlType shown = *type;
    SzlType& present = MayBeAbsent(shown) ? shown.fields[0].type : shown;
    if (evidence != nullptr) present.kind = evidence->ShownKind();
    for (size_t i = 0; i < parts.size(); ++i) present.fields[i].type = parts[i].Shown();
    return shown;
  }

  const SzlType* type;
  bool may_be_absent;
  Evidence* evidence = nullptr;
  std::vector<SurveyedType> parts;  // Those of the present type, or none if none has evidence.
};

}  // namespace

Result<SzlType> ShownRowType(const Rows& rows, Survey survey) {
  std::deque<Evidence> all;
  std::vector<SurveyedType> columns;
  for (const SzlColumn& column : rows.columns().all) columns.emplace_back(column.type, survey, all);

  const auto visit_leaves = [&](const auto& visit_leaf) {
    return rows.ForEachRow([&](Cells row) {
      for (size_t i = 0; i < row.size(); ++i) columns[i].Visit(row[i], visit_leaf);
      return !std::ranges::all_of(all, &Evidence::is_settled);
    });
  };
  if (!all.empty()) {
    SZL_RETURN_IF_ERROR(
        visit_leaves([](Evidence& evidence, const Value& cell) { evidence.Add(cell); }));
  }
  if (std::ranges::any_of(all, &Evidence::has_mixed_styles)) {
    SZL_RETURN_IF_ERROR(visit_leaves([](Evidence& evidence, const Value& cell) {
      if (evidence.has_mixed_styles()) evidence.AddSpelling(cell.text());
    }));
  }
  SzlType row = rows.columns().RowType();
  for (size_t i = 0; i < columns.size(); ++i) row.fields[i].type = columns[i].Shown();
  return row;
}

bool HoldsVerbatim(const SzlType& type) {
  return type.kind == SzlType::Kind::kVerbatim ||
         std::ranges::any_of(type.fields, HoldsVerbatim, &SzlField::type);
}

SzlType::Kind ShownKind(std::string_view verbatim) {
  return KindOfClaims(ClaimsOfText(verbatim), SzlType::Kind::kString);
}

Value ShownCell(SzlType::Kind declared, SzlType::Kind shown, const Value& cell) {
  using enum SzlType::Kind;
  // The word of a whole number is its low 64 bits, as an int or a uint has them.
  if (declared == kNumber)
    return shown == kFloat ? Value::Float(NumberOf(cell).ToFloat()) : NumberOf(cell).value();
  if (declared != kVerbatim) return cell;
  switch (shown) {
      // clang-format off
    case kBool:  return Value::Bool(cell.text() == "true");
    case kInt:   return Value::Int(ParseExactly<int64_t>(cell.text()).value_or(0));
    case kUint:  return Value::Uint(ParseExactly<uint64_t>(cell.text()).value_or(0));
    case kFloat: return Value::Float(ParseExactly<double>(cell.text()).value_or(0));
    default:     return cell;
      // clang-format on
  }
}

}  // namespace szl
