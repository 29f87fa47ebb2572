#include "types/search.h"

#include <unordered_set>
#include <vector>

namespace szl {

const Type* FindPart(const Type& type, const std::function<bool(const Type&)>& test) {
  if (HasNoParts(type.kind)) return test(type) ? &type : nullptr;
  std::unordered_set<const Type*> met = {nullptr};
  std::vector<const Type*> pending = {&type};
  while (!pending.empty()) {
    const Type* part = pending.back();
    pending.pop_back();
    if (!met.insert(part).second) continue;
    if (test(*part)) return part;
    if (part->kind == Kind::kFunction || part->kind == Kind::kTable) continue;
    pending.push_back(part->element.type);
    pending.push_back(part->key.type);
    for (const Field& field : part->fields) pending.push_back(field.type);
  }
  return nullptr;
}

}  // namespace szl
