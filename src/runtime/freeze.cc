#include "runtime/freeze.h"

#include <utility>
#include <vector>

#include "runtime/held_values.h"

namespace szl {

void Freeze(std::span<Value> values) {
  std::vector<Object*> pending;
  const auto disown = [&](Value& value) {
    Object* owner = std::exchange(value.owner, nullptr);
    // A count of zero marks an object already seen.
    if (owner != nullptr && std::exchange(owner->references, 0) != 0) pending.push_back(owner);
  };
  for (Value& value : values) disown(value);
  while (!pending.empty()) {
    Object* object = pending.back();
    pending.pop_back();
    ForEachHeldValue(*object, disown);
  }
}

}  // namespace szl
