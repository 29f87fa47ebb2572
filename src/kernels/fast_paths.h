// Puts kernels together into the fast paths of routines.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "kernels/kernels.h"
#include "runtime/emit_buffer.h"
#include "runtime/routine.h"

namespace szl::kernels {

template <class Kernel>
void Append(FastPath& path, const Kernel& kernel) {
  path.steps.push_back({Kernel::kName, {reinterpret_cast<const char*>(&kernel), sizeof kernel}});
}

template <class Kernel>
Routine WithKernel(Routine routine, const Kernel& kernel) {
  Append(routine.fast_path, kernel);
  return routine;
}

FastPath EmitPath(std::span<const LeafKind> kinds);

enum class Placement : uint8_t { kWhole, kStart, kEnd };

// Whether the text of one argument is, starts with or ends with `constant`.
FastPath ComparisonPath(size_t argument, std::string_view constant, Placement placement);

// The pieces of an argument with these `indices`, which ascend. `piece` is the pattern for
// each TakePiece. This fills in the indices and counts.
FastPath PiecesPath(FindBoundaries boundaries, TakePiece piece, std::span<const size_t> indices);

// The first eight bytes of `text`, or all of it.
ShortLiteral ShortLiteralOf(std::string_view text);

}  // namespace szl::kernels
