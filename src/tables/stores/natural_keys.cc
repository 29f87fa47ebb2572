#include "tables/stores/natural_keys.h"

#include <utility>

#include "base/copy_text.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/verbatim_encoding.h"

namespace szl {
namespace {

bool IsVerbatim(const SzlType& leaf) { return leaf.plain().kind == SzlType::Kind::kVerbatim; }

}  // namespace

std::vector<SzlField> WithVerbatimAsBytes(std::span<const SzlField> fields) {
  const SzlType bytes{SzlType::Kind::kBytes};
  std::vector<SzlField> leaves;
  for (SzlType& leaf : LeafTypes(fields)) {
    if (IsVerbatim(leaf)) leaf = leaf.is_optional() ? SzlType::OptionalOf(bytes) : bytes;
    leaves.push_back({"", std::move(leaf)});
  }
  return leaves;
}

NaturalKeys::NaturalKeys(std::span<const SzlField> indices) : leaves_(LeafTypes(indices)) {
  while (!leaves_.empty() && !IsVerbatim(leaves_.back())) leaves_.pop_back();
}

std::string_view NaturalKeys::Encode(std::string_view key) {
  size_t size = 0;
  const auto put = [&](std::string_view bytes) {
    // The room beyond is for the whole of a Packed.
    if (const size_t needed = size + bytes.size() + sizeof(Packed::bits); encoded_.size() < needed)
      encoded_.resize(2 * needed);
    if (!bytes.empty()) size = CopyText(bytes, &encoded_[size]) - encoded_.data();
  };
  const char* uncopied = key.data();
  std::string_view rest = key;
  for (const SzlType& leaf : leaves_) {
    if (!IsVerbatim(leaf)) {
      rest.remove_prefix(SzlDecoder(rest).GetEncoded(leaf).size());
      continue;
    }
    if (leaf.is_optional() && std::exchange(rest, rest.substr(1))[0] != '\0') continue;
    const char* const start = rest.data();
    std::string_view text;
    if (!TakeUnescaped(rest, text)) {
      SzlDecoder in(rest);
      text = unescaped_ = in.GetBytes();
      rest.remove_prefix(rest.size() - in.rest().size());
    }
    if (IsSurelyEncodedAsBytes(text)) continue;
    put({std::exchange(uncopied, rest.data()), start});
    if (const std::optional<Packed> digits = PackDigits(text)) {
      size += digits->Store(&encoded_[size]);
    } else {
      leaf_.clear();
      SzlEncoder(leaf_).PutVerbatim(text);
      put(leaf_);
    }
  }
  if (uncopied == key.data()) return key;
  put({uncopied, key.data() + key.size()});
  return {encoded_.data(), size};
}

}  // namespace szl
