// Cuts text at separators, or into runs. One pass writes down where the boundaries are, and only
// the pieces that the program reads become values.
#include "kernels/bitcode/kernel.h"
#include "kernels/bitcode/quotes.h"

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

SZL_KERNEL(BeginCsvRecord) {
  if (args[0].word != context.input.word || args[0].size() != context.input.size()) return kGiveUp;
  if (context.source == nullptr) return kGiveUp;
  cursor.word = static_cast<uint8_t>(context.source->delimiter);
  return kNext;
}

SZL_KERNEL(FindBoundaries) {
  const std::string_view text = args[0].text();
  if (!context.block.Holds(text.data()) || text.empty()) return kGiveUp;
  const size_t needed = self.takes_runs ? 2 * self.pieces : self.pieces;
  uint32_t* const boundaries = BoundariesIn(memory, self.pieces);

  size_t count = 0;
  uint64_t in_run = 0;
  QuoteTracker quotes;
  for (size_t base = 0;; base += Chunk::kSize) {
    const size_t left = text.size() - base;
    const uint64_t end = left < Chunk::kSize ? uint64_t{1} << left : 0;
    const char* const chunk = text.data() + base;
    const uint64_t members =
        (self.is_csv ? FindByte(cursor.word, chunk) : Find<Chunk>(self.members, chunk)) & (end - 1);
    uint64_t bits = self.takes_runs ? members ^ (members << 1 | in_run) : members | end;
    const uint64_t faults =
        self.is_csv ? quotes.Pass(FindByte('"', chunk) & (end - 1), end, bits) : 0;
    in_run = members >> 63;
    if (!self.counts_all || count < needed) WriteOffsets(bits, base, needed, boundaries + count);
    count += std::popcount(bits);

    const bool is_finished = !self.counts_all && count >= needed;
    if (faults != 0 && (!is_finished || base + std::countr_zero(faults) <= boundaries[needed - 1]))
      return kGiveUp;
    if (is_finished) break;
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
  std::string_view piece(args[0].pointer<char>() + begin, boundaries[last] - begin);
  if (self.is_csv && !piece.empty()) {
    if (MayNeedTrimming(piece)) return kGiveUp;
    piece = Unquoted(piece);
  }
  size_t characters = self.is_string ? piece.size() : 0;
  if (self.is_string && !args[0].is_ascii()) {
    if (piece.size() >= Chunk::kSize) return kGiveUp;
    characters = CountShortText(piece);
  }
  memory[self.index] = Value::String(piece, characters);
  return kNext;
}

}  // namespace szl::kernels
