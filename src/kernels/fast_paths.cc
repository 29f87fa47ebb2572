#include "kernels/fast_paths.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace szl::kernels {

FastPath EmitPath(std::span<const LeafKind> kinds) {
  FastPath path;
  Append(path, BeginRow{});
  uint32_t leaf = 0;
  for (const LeafKind kind : kinds) {
    if (kind == LeafKind::kScalar) {
      Append(path, PutScalar{leaf++});
    } else if (kind == LeafKind::kTwoWords) {
      Append(path, PutTwoWords{leaf++});
    } else {
      Append(path, PutText{leaf++, kind == LeafKind::kOptionalText});
    }
  }
  Append(path, EndRow{leaf});
  return path;
}

FastPath ComparisonPath(size_t argument, std::string_view constant, Placement placement) {
  constexpr size_t kLongestConstant = 64;
  FastPath path;
  if (constant.size() > kLongestConstant) return path;
  const auto size = static_cast<uint32_t>(constant.size());
  Append(path, RequireSize{static_cast<uint32_t>(argument), size, placement != Placement::kWhole,
                           placement == Placement::kEnd});
  // Words of one width, the last of which may overlap the one before: no load goes past the text.
  const uint32_t width = std::min(std::bit_floor(size), 8U);
  for (uint32_t at = 0; at < size; at += width) {
    const uint32_t offset = std::min(at, size - width);
    Append(path, RequireBytes{ShortLiteralOf(constant.substr(offset, width)).bytes, offset, width});
  }
  return path;
}

FastPath PiecesPath(FindBoundaries boundaries, TakePiece piece, std::span<const size_t> indices) {
  constexpr size_t kMostPieces = 128;
  FastPath path;
  const size_t pieces = indices.empty() ? 1 : indices.back() + 1;
  if (pieces > kMostPieces) return path;
  boundaries.pieces = piece.pieces = pieces;
  piece.argument = boundaries.argument;
  piece.takes_runs = boundaries.takes_runs;
  Append(path, boundaries);
  for (const size_t index : indices) {
    piece.index = index;
    Append(path, piece);
  }
  // The array, and then the boundaries: two for each piece, and one chunk's worth too many.
  path.memory_size = pieces * sizeof(Value) + (2 * pieces + 64) * sizeof(uint32_t);
  return path;
}

ShortLiteral ShortLiteralOf(std::string_view text) {
  ShortLiteral literal{.size = static_cast<uint32_t>(std::min(text.size(), sizeof(uint64_t)))};
  text.copy(reinterpret_cast<char*>(&literal.bytes), literal.size);
  std::memset(&literal.mask, 0xFF, literal.size);
  return literal;
}

}  // namespace szl::kernels
