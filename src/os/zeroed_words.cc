#include "os/zeroed_words.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace szl {
namespace {

constexpr size_t kWordsInHugePage = ZeroedWords::kHugePageBytes / sizeof(uint64_t);

bool IsMapped(size_t words) { return words >= kWordsInHugePage; }

// The kernel aligns a mapping to a huge page only if its size is a multiple of one.
size_t MappedWords(size_t words) {
  return (words + kWordsInHugePage - 1) / kWordsInHugePage * kWordsInHugePage;
}
size_t MappedBytes(size_t words) { return MappedWords(words) * sizeof(uint64_t); }

}  // namespace

ZeroedWords::ZeroedWords(size_t size) : size_(size) {
  constexpr size_t kPageBytes = 4096;
  constexpr size_t kCacheLineBytes = 64;
  void* memory = nullptr;
  if (IsMapped(size)) {
    memory = mmap(nullptr, MappedBytes(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, MappedBytes(size), MADV_HUGEPAGE);
  } else if (bytes() < kPageBytes) {
    memory = std::calloc(std::max<size_t>(size, 1), sizeof(uint64_t));
  } else if (posix_memalign(&memory, kCacheLineBytes, bytes()) == 0) {
    std::fill_n(static_cast<uint64_t*>(memory), size, 0);
  }
  if (memory == nullptr) throw std::bad_alloc();
  words_ = static_cast<uint64_t*>(memory);
}

ZeroedWords::~ZeroedWords() {
  if (IsMapped(size_)) {
    munmap(words_, MappedBytes(size_));
  } else {
    std::free(words_);
  }
}

void ZeroedWords::Resize(size_t size) {
  if (!IsMapped(size_) || !IsMapped(size)) {
    ZeroedWords other(size);
    std::copy_n(words_, std::min(size_, size), other.words_);
    *this = std::move(other);
    return;
  }
  void* const moved = mremap(words_, MappedBytes(size_), MappedBytes(size), MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) throw std::bad_alloc();
  words_ = static_cast<uint64_t*>(moved);
  // The last page may still hold words of a time when the array was larger.
  if (size > size_) std::fill(words_ + size_, words_ + std::min(size, MappedWords(size_)), 0);
  size_ = size;
}

}  // namespace szl
