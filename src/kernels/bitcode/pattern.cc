// Matches a pattern that never backtracks against ASCII text, with the cursor at the next byte.
#include <algorithm>
#include <utility>

#include "kernels/bitcode/kernel.h"

namespace szl::kernels {
namespace {

bool StartsWith(const char* next, const char* end, const ShortLiteral& literal) {
  if (end - next < literal.size) return false;
  if (literal.size == 1) return LoadWord<uint8_t>(next) == literal.bytes;
  return (LoadWord(next) & literal.mask) == literal.bytes;
}

}  // namespace

SZL_KERNEL(BeginMatch) {
  const Value& subject = args[self.argument];
  cursor.next = subject.pointer<char>();
  cursor.end = cursor.next + subject.size();
  return context.block.Holds(cursor.next) && subject.is_ascii() ? kNext : kGiveUp;
}

SZL_KERNEL(FindStart) {
  for (const char* base = cursor.next; base < cursor.end; base += Chunk::kSize) {
    for (uint64_t bits = Find<Chunk>(self.starters, base); bits != 0; bits &= bits - 1) {
      cursor.next = base + std::countr_zero(bits);
      if (cursor.next >= cursor.end) return self.if_none;
      if (self.literal.size <= 1 || StartsWith(cursor.next, cursor.end, self.literal)) return kNext;
    }
  }
  return self.if_none;
}

// These two move the cursor even if they fail, so that what follows need not wait for the test.
SZL_KERNEL(MatchLiteral) {
  const char* const start = std::exchange(cursor.next, cursor.next + self.literal.size);
  return StartsWith(start, cursor.end, self.literal) ? kNext : self.mismatch;
}

SZL_KERNEL(MatchRun) {
  const char* const start = cursor.next;
  const char* base = start;
  uint32_t others = Find<HalfChunk>(self.others, base);
  if (self.most > HalfChunk::kSize) {
    while (others == 0 && base + HalfChunk::kSize < cursor.end && base - start < self.most)
        [[unlikely]] {
      base += HalfChunk::kSize;
      others = Find<HalfChunk>(self.others, base);
    }
  }
  const char* end = base + std::countr_zero(others);
  if (self.most != UINT32_MAX) end = std::min(end, start + self.most);
  if (!self.precedes_literal) end = std::min(end, cursor.end);
  cursor.next = self.least == self.most ? start + self.least : end;
  return end - start >= self.least ? kNext : self.mismatch;
}

SZL_KERNEL(MatchEnd) { return cursor.next == cursor.end ? kNext : kGiveUp; }

SZL_KERNEL(MarkGroup) {
  Value& group = memory[self.group];
  const uintptr_t place = reinterpret_cast<uintptr_t>(cursor.next) + self.offset;
  if (self.is_end) {
    const size_t size = place - group.word;
    group.extent = size | size << 32;
    group.owner = nullptr;
  } else {
    group.word = place;
  }
  return kNext;
}

SZL_KERNEL(EndMatch) {
  result = self.groups == 0 ? Value::Bool(true) : Value::View(memory, self.groups);
  return kDone;
}

}  // namespace szl::kernels
