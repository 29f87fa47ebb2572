#include "types/find_part.h"

#include <set>
#include <vector>

namespace szl {

const Type* FindPart(const Type& type, const std::function<bool(const Type&)>& test) {
  std::set<const Type*> seen;
  std::vector<const Type*> pending = {&type};
  while (!pending.empty()) {
    const Type* part = pending.back();
    pending.pop_back();
    if (part == nullptr || !seen.insert(part).second) continue;
    if (test(*part)) return part;
    if (!part->is_counted()) continue;
    pending.push_back(part->element.type);
    pending.push_back(part->key.type);
    for (const Field& field : part->fields) pending.push_back(field.type);
  }
  return nullptr;
}

}  // namespace szl
