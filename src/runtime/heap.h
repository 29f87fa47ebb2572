// One thread's memory for values. Most records allocate a few small objects and drop them all at
// the end, so allocation bumps a pointer and Reset() takes everything back at once. Reference
// counts and free lists are for the other case, a long loop that makes garbage.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/value.h"

namespace szl {

// Throws FatalError for a value that would be larger than kMaxValueSize.
[[noreturn]] void ThrowTooLarge(size_t size);

class Heap {
 public:
  Heap() = default;
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // Allocating past this many bytes throws FatalError.
  void set_limit(size_t bytes) { limit_ = bytes; }
  size_t limit() const { return limit_; }

  // An object with one reference and `size` bytes that the caller must initialise.
  Object* Allocate(Object::Contents contents, size_t size) {
    return Allocate(contents, size, size);
  }

  // The same, with room to grow to at least `capacity` bytes.
  Object* Allocate(Object::Contents contents, size_t size, size_t capacity) {
    const auto size_class = static_cast<uint8_t>(std::bit_width(capacity + sizeof(Object) - 1));
    const size_t footprint = size_t{1} << size_class;
    void* memory = next_;
    if (!recycling_ && footprint <= static_cast<size_t>(end_ - next_)) [[likely]] {
      next_ += footprint;
    } else {
      memory = AllocateSlowly(size_class, size);
    }
    return new (memory) Object{1, size, contents, size_class};
  }

  // The bytes that the object's contents may grow to.
  static size_t Capacity(const Object& object) {
    return (size_t{1} << object.size_class) - sizeof(Object);
  }

  void Release(const Value& value) { Release(value.owner); }
  void Release(Object* owner) {
    if (owner != nullptr && --owner->references == 0) Free(owner);
  }

  // Frees an object that has no references left, and releases what it holds.
  void Free(Object* object);

  // Frees every object, whatever its count.
  void Reset() {
    if (!TryReset()) [[unlikely]]
      ResetSlowly();
  }

  // The part of Reset that calls nothing. False if the rest is needed.
  bool TryReset() {
    next_ = first_;
    abandoned_ = 0;
    return !recycling_;
  }

  // Frees nothing, but hands all memory to `target`, which must be new.
  void TransferTo(Heap& target);

  // The bytes in objects that have not been freed. It takes time: for tests and statistics.
  size_t BytesInUse() const;

 private:
  struct FreeBlock {
    FreeBlock* next;
  };
  struct LargeBlock;

  static constexpr uint8_t kLargestSmallClass = 16;
  static constexpr size_t kChunkSize = size_t{1} << kLargestSmallClass;

  void* AllocateSlowly(uint8_t size_class, size_t size);
  void* AllocateLarge(size_t footprint, size_t size);
  void FreeLarge(Object* object);
  void AddChunk();
  void Recycle(Object* object);
  void ResetSlowly();
  void Charge(size_t bytes);

  char* next_ = nullptr;
  char* end_ = nullptr;
  char* first_ = nullptr;
  // Set once a record has outgrown the first chunk. Until then, nothing freed is worth reusing.
  bool recycling_ = false;

  std::array<FreeBlock*, kLargestSmallClass + 1> free_lists_ = {};
  std::vector<std::unique_ptr<char[]>> chunks_;
  size_t chunks_in_use_ = 0;
  LargeBlock* large_blocks_ = nullptr;
  std::vector<Object*> dying_;  // Free's work list: values may nest too deep for recursion.
  size_t abandoned_ = 0;        // Bytes of chunks that are neither in use nor on a free list.
  size_t reserved_ = 0;
  size_t limit_ = SIZE_MAX;
};

}  // namespace szl
