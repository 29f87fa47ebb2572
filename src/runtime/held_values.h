#pragma once

#include <span>

#include "runtime/maps.h"
#include "runtime/value.h"

namespace szl {

// Calls visit(Value&) for each value to which `object` may hold a reference.
template <class Visit>
void ForEachHeldValue(Object& object, Visit visit) {
  if (object.contents == Object::Contents::kValues) {
    const std::span values(reinterpret_cast<Value*>(object.data()), object.used / sizeof(Value));
    for (Value& value : values) visit(value);
  } else if (object.contents == Object::Contents::kMap) {
    for (MapEntry& entry : MapEntries(Value::View(object.data(), 0))) {
      visit(entry.key);
      visit(entry.value);
    }
  }
}

}  // namespace szl
