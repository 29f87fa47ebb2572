#include "results/sorting/sort_key.h"

#include <cmath>

#include "base/copy_text.h"
#include "codec/placeholders.h"
#include "tables/verbatim_encoding.h"

namespace szl {
namespace {

constexpr char kValueRank = 0;
constexpr char kPlaceholderRank = 1;
constexpr char kAbsentRank = 2;

bool IsEncodedPlaceholder(std::string_view verbatim) {
  constexpr size_t kLongerThanAny = 16;
  if (verbatim.size() >= kLongerThanAny) return false;
  std::string_view text;
  if (TakePlainText(verbatim, text)) return IsPlaceholder(text);
  if (int64_t value = 0; TakePlainInt(verbatim, value)) return false;
  std::string scratch;
  return IsPlaceholder(SzlDecoder(verbatim).GetVerbatim(scratch));
}

bool IsEncodedNan(SzlType::Kind kind, std::string_view encoded) {
  if (encoded.size() < sizeof(double)) return false;
  SzlDecoder in(encoded);
  if (kind == SzlType::Kind::kFloat) return std::isnan(in.GetFloat());
  return kind == SzlType::Kind::kNumber && std::isnan(GetNumber(in).ToFloat());
}

}  // namespace

SortKey::SortKey(const Columns& columns, std::span<const SortColumn> order) {
  for (const auto [column, is_descending] : order) {
    const SzlType& type = columns.all[column].type;
    columns_.push_back({PresentType(type).kind, MayBeAbsent(type), type.is_optional() ? '\1' : '\0',
                        is_descending});
  }
}

inline char* SortKey::Room(size_t size) {
  constexpr size_t kSlack = 32;  // For a rank, and for stores of more than is kept.
  if (buffer_.size() < size_ + size + kSlack) [[unlikely]]
    buffer_.resize(2 * (size_ + size + kSlack));
  return buffer_.data() + size_;
}

void SortKey::Append(std::string_view bytes) {
  CopyText(bytes, Room(bytes.size()));
  size_ += bytes.size();
}

void SortKey::AppendColumn(size_t place, std::string_view encoded) {
  const auto [kind, may_be_absent, absent_mark, is_descending] = columns_[place];
  char* out = Room(encoded.size());
  if (may_be_absent && encoded[0] == absent_mark) {
    *out = kAbsentRank;
    ++size_;
    return;
  }
  if (may_be_absent) encoded.remove_prefix(1);
  const bool is_verbatim = kind == SzlType::Kind::kVerbatim;
  if (is_verbatim || may_be_absent)
    *out++ = is_verbatim && IsEncodedPlaceholder(encoded) ? kPlaceholderRank : kValueRank;

  if (is_descending && IsEncodedNan(kind, encoded)) {
    out = std::fill_n(out, sizeof(double) + 2, '\xff');  // It follows the inverse of every number.
  } else {
    const __uint128_t flip = is_descending ? ~__uint128_t{0} : 0;
    while (!encoded.empty()) {
      const size_t size = std::min(encoded.size(), sizeof flip);
      out += Packed{LoadShort(encoded.data(), size) ^ flip, size}.Store(out);
      encoded.remove_prefix(size);
    }
  }
  size_ = out - buffer_.data();
}

}  // namespace szl
