#pragma once

#include <cstdint>

#include "types/type.h"

namespace szl {

// A bit for each Kind.
using KindSet = uint32_t;

constexpr KindSet Kinds(auto... kinds) { return ((KindSet{1} << static_cast<int>(kinds)) | ...); }

constexpr bool Includes(KindSet set, Kind kind) { return (set & Kinds(kind)) != 0; }

}  // namespace szl
