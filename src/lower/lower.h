#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>

#include "check/tree.h"
#include "intrinsics/call_site.h"
#include "ir/module.h"
#include "lower/facts.h"

namespace szl::lower {

struct Options {
  LibraryOptions library;
  bool ignore_undefs = false;
  // Normally main leaves what it makes outside loops to the reset of the heap.
  bool release_everything = false;
};

// The slot of each static that has one and cannot be undefined.
using StaticSlots = std::unordered_map<const tree::Variable*, uint32_t>;

// The module refers to the program's types and names. It must be run with a Host.
std::unique_ptr<ir::Module> Lower(const tree::Program& program, const Facts& facts,
                                  const Options& options, StaticSlots* static_slots = nullptr);

}  // namespace szl::lower
