// The routines behind the language's operators and composites. Those that change a value take it
// over as their first argument, unless they fail, and return its successor.
#pragma once

#include <cstddef>
#include <string>

#include "check/tree.h"
#include "ir/module.h"
#include "types/type.h"

namespace szl::lower {

inline constexpr const char* kIndexOutOfRange = "index {0} is out of range: the length is {1}";

ir::NamedRoutine MakeComposite(const Type& type, size_t item_count);  // (items...)

ir::NamedRoutine Join(const Type& type);                   // (left, right)
ir::NamedRoutine AddFingerprints();                        // (left, right)
ir::NamedRoutine AreEqual(const Type& type);               // (left, right)
ir::NamedRoutine EqualsText(const std::string& constant);  // (text)
ir::NamedRoutine CompareText(
    const Type& type);  // (left, right): an int with the sign of their order

ir::NamedRoutine CharacterAt();              // (string, index)
ir::NamedRoutine SliceOf(const Type& type);  // (sequence, begin, end)
ir::NamedRoutine MapSize();                  // (map)
ir::NamedRoutine MapSlot(const Type& type);  // (map, key): the address of the key's value

ir::NamedRoutine Trim(
    const Type& type);  // (sequence): frees the room after it, if it is not shared

// These change a value.
ir::NamedRoutine Unshare(const Type& type);      // (value)
ir::NamedRoutine SetCharacter();                 // (string, index, character)
ir::NamedRoutine SetSlice(const Type& type);     // (sequence, begin, end, replacement)
ir::NamedRoutine SetMapValue(const Type& type);  // (map, key, value)

// The place of a string or bytes value among `texts`, or else their number. The first place counts.
ir::NamedRoutine FindText(std::span<const std::string_view> texts);

}  // namespace szl::lower
