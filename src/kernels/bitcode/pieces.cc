// Cuts text at separators, or into runs. One pass writes down where the boundaries are, and only
// the pieces that the program reads become values.
#include "kernels/bitcode/kernel.h"

namespace szl::kernels {
namespace {

uint32_t* BoundariesIn(Value* memory, size_t pieces) {
  return reinterpret_cast<uint32_t*>(memory + pieces);
}

// Writes eight offsets for each round, whether or not there are so many bits. Those too many do no
// harm, and a round for each bit would be mispredicted.
[[gnu::always_inline]] inline void WriteOffsets(uint64_t bits, uint32_t base, size_t most,
                                                uint32_t* out) {
  constexpr size_t kRound = 8;
  do {
#pragma unroll
    for (size_t i = 0; i < kRound; ++i) {
      if (i >= most) return;
      out[i] = base + std::countr_zero(bits);
      bits &= bits - 1;
    }
    out += kRound;
  } while (most > kRound && bits != 0);
}

}  // namespace

SZL_KERNEL(FindBoundaries) {
  const std::string_view text = args[self.argument].text();
  if (!context.block.Holds(text.data()) || text.empty()) return kGiveUp;
  const size_t needed = self.takes_runs ? 2 * self.pieces : self.pieces;
  uint32_t* const boundaries = BoundariesIn(memory, self.pieces);

  size_t count = 0;
  uint64_t in_run = 0;
  for (size_t base = 0;; base += Chunk::kSize) {
    const size_t left = text.size() - base;
    const uint64_t end = left < Chunk::kSize ? uint64_t{1} << left : 0;
    const uint64_t members = Find<Chunk>(self.members, text.data() + base) & (end - 1);
    const uint64_t bits = self.takes_runs ? members ^ (members << 1 | in_run) : members | end;
    in_run = members >> 63;
    if (!self.counts_all || count < needed) WriteOffsets(bits, base, needed, boundaries + count);
    count += std::popcount(bits);

    if (!self.counts_all && count >= needed) break;
    if (end != 0) {
      if (count < needed) return kGiveUp;
      break;
    }
  }
  result = Value::View(memory, !self.counts_all  ? self.pieces
                               : self.takes_runs ? count / 2
                                                 : count);
  return kNext;
}

SZL_KERNEL(TakeElement) {
  const Value& array = args[0];
  const size_t index = args[1].word + (args[1].as_int() < 0 ? array.size() : 0);
  if (index >= array.size()) {
    result = Value::Absent();
  } else {
    result = self.is_scalar ? Value{array.scalars()[index]} : Retain(array.elements()[index]);
  }
  return kDone;
}

SZL_KERNEL(TakePiece) {
  const uint32_t* const boundaries = BoundariesIn(memory, self.pieces);
  const size_t last = self.takes_runs ? 2 * self.index + 1 : self.index;
  const uint32_t begin = last == 0 ? 0 : boundaries[last - 1] + (self.takes_runs ? 0 : 1);
  const Value& whole = args[self.argument];
  const std::string_view piece(whole.pointer<char>() + begin, boundaries[last] - begin);
  size_t characters = self.is_string ? piece.size() : 0;
  if (self.is_string && !whole.is_ascii()) {
    if (piece.size() >= Chunk::kSize) return kGiveUp;
    characters = CountShortText(piece);
  }
  memory[self.index] = Value::String(piece, characters);
  return kNext;
}

}  // namespace szl::kernels
