#include "tables/states/integer_sum.h"

#include <string_view>

#include "tables/number_encoding.h"

namespace szl {
namespace {

// Precedes a total that does not fit. No integer starts so.
constexpr std::string_view kWideTotalMark("\xf8\0", 2);

constexpr size_t kWideTotalBytes = 32;  // With what malloc adds.

}  // namespace

size_t IntegerSum::AddWide(Int128 term) {
  if (is_wide()) {
    *wide() += term;
    return 0;
  }
  const Int128 sum = total() + term;
  const bool stays_small = sum >= -Int128{kLimit} && sum < Int128{kLimit};
  word_ =
      stays_small ? static_cast<uint64_t>(sum) : kLimit + std::bit_cast<uint64_t>(new Int128(sum));
  return stays_small ? 0 : kWideTotalBytes;
}

size_t IntegerSum::Merge(SzlDecoder& state) {
  if (!state.rest().starts_with(kWideTotalMark))
    return Add(is_signed_ ? static_cast<uint64_t>(state.GetInt()) : state.GetUint());
  state = SzlDecoder(state.rest().substr(kWideTotalMark.size()));
  const Number term = GetNumber(state);
  Int128 sum = 0;
  if (!term.is_whole() || __builtin_add_overflow(total(), term.as_whole(), &sum) ||
      !Number::Whole(sum))
    state.Fail();
  return state.ok() ? AddWide(term.as_whole()) : 0;
}

void IntegerSum::Flush(SzlEncoder& state) const {
  if (fits()) return PutWrapped(state);
  state.PutEncoded(kWideTotalMark);
  state.PutNumber(total());
}

bool IntegerSum::fits() const {
  return total() == (is_signed_ ? Int128{static_cast<int64_t>(total())}
                                : Int128{static_cast<uint64_t>(total())});
}

void IntegerSum::PutWrapped(SzlEncoder& out) const {
  is_signed_ ? out.PutInt(static_cast<int64_t>(total()))
             : out.PutUint(static_cast<uint64_t>(total()));
}

size_t IntegerSum::Release() {
  if (!is_wide()) return 0;
  delete wide();
  return kWideTotalBytes;
}

}  // namespace szl
