#include "tables/stores/natural_keys.h"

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
  encoded_.clear();
  const char* uncopied = key.data();
  SzlDecoder in(key);
  for (const SzlType& leaf : leaves_) {
    if (!IsVerbatim(leaf)) {
      in.GetEncoded(leaf);
    } else if (!leaf.is_optional() || in.GetPresent()) {
      const std::string_view start = in.rest();
      const std::string_view escaped = in.GetString();
      if (IsSurelyEncodedAsBytes(escaped)) continue;
      encoded_.append(uncopied, start.data());
      if (escaped.find(kEscape) == std::string_view::npos) {
        SzlEncoder(encoded_).PutVerbatim(escaped);
      } else {
        SzlEncoder(encoded_).PutVerbatim(SzlDecoder(start).GetBytes());
      }
      uncopied = in.rest().data();
    }
  }
  if (uncopied == key.data()) return key;
  return encoded_.append(uncopied, key.data() + key.size());
}

}  // namespace szl
