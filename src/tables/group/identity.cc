#include "tables/group/identity.h"

#include "tables/stores/equal_runs.h"

namespace szl {
namespace {

std::vector<SzlType> FieldTypes(const SzlType& tuple) {
  std::vector<SzlType> types;
  for (const SzlField& field : tuple.fields) types.push_back(field.type);
  return types;
}

}  // namespace

Identity::Identity(const SzlType& input)
    : leaves_(LeafTypes(std::array{SzlField{.type = input}})), type_{SzlType::Kind::kTuple} {
  for (const SzlType& leaf : leaves_) {
    const bool is_verbatim = leaf.plain().kind == SzlType::Kind::kVerbatim;
    type_.fields.push_back({"", is_verbatim ? SzlType{SzlType::Kind::kBytes} : leaf.plain()});
  }
}

bool Identity::Read(SzlDecoder& input, std::string& identity) const {
  identity.clear();
  SzlEncoder out(identity);
  std::string scratch;
  bool is_whole = true;
  for (const SzlType& leaf : leaves_) {
    if (leaf.is_optional() && !input.GetPresent()) {
      is_whole = false;
    } else if (leaf.plain().kind == SzlType::Kind::kVerbatim) {
      out.PutBytes(input.GetVerbatim(scratch));
    } else {
      out.PutEncoded(input.GetEncoded(leaf.plain()));
    }
  }
  return is_whole;
}

IdentityEncoder::IdentityEncoder(const Identity& identity)
    : encoder_(LeafEncoder::OfLeaves(FieldTypes(identity.type_))) {
  for (size_t i = 0; i < identity.leaves_.size(); ++i) {
    if (identity.leaves_[i].is_optional()) optional_leaves_.push_back(i);
  }
}

IdentityEncoder::Batch IdentityEncoder::Encode(const Updates& updates, size_t offset) {
  const std::span<const Value* const> rows = updates.rows;
  const size_t first = updates.first_value;
  uint64_t* const* const states = updates.states;
  bool all_are_whole = true;
  for (const size_t leaf : optional_leaves_) {
    for (const Value* row : rows) all_are_whole &= !row[first + leaf].is_absent();
  }
  const size_t leaves = encoder_.leaf_count();
  if (all_are_whole && !SeemToHaveRuns(rows, first, leaves)) {
    for (size_t i = 0; i < rows.size(); ++i) states_[i] = states[i] + offset;
    return {encoder_.EncodeAll(rows, first), states_.data()};
  }

  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Value* const input = rows[i] + first;
    bool is_wanted =
        i == 0 ||
        (states[i] != states[i - 1]) + !AreSurelyEqual(rows[i - 1] + first, input, leaves) != 0;
    if (!all_are_whole) {
      for (const size_t leaf : optional_leaves_) is_wanted &= !input[leaf].is_absent();
    }
    inputs_[count] = input;
    states_[count] = states[i] + offset;
    count += is_wanted ? 1 : 0;
  }
  return {encoder_.EncodeAll({inputs_.data(), count}), states_.data()};
}

}  // namespace szl
