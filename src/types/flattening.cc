#include "types/flattening.h"

#include <vector>

#include "types/spelling.h"

namespace szl {

Status CheckFlattens(const Type& type) {
  constexpr size_t kMostFields = 100'000;
  size_t fields = 0;
  std::vector<const Type*> pending = {&type};
  while (!pending.empty()) {
    const Type& part = *pending.back();
    pending.pop_back();
    if (part.kind != Kind::kTuple) continue;
    for (const Field& field : part.fields) {
      if (field.proto.recursive) {
        return Error("type {} contains itself through the field `{}`", Spell(part), field.name);
      }
      if (++fields > kMostFields) {
        return Error("type {} has more than {} fields in all", Spell(type), kMostFields);
      }
      pending.push_back(field.type);
    }
  }
  return {};
}

}  // namespace szl
