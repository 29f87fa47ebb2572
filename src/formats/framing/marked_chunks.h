// Lists the places of some bytes in a window of text, in two passes that hardly branch.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "formats/framing/find_bytes.h"
#include "simd/select.h"

namespace szl {

// The chunks of a window that have a byte that is sought, with a bit for each such byte.
class MarkedChunks {
 public:
  // `test` is given each chunk of the padded window in turn, and returns its bits.
  template <class Chunk>
  [[gnu::always_inline]] void Mark(std::string_view window, auto test) {
    size_t size = 0;
    size_t total = 0;
    const auto add = [&](size_t base, uint64_t bits) SZL_SIMD_KERNEL {
      bits_[size] = bits;
      bases_[size] = base;
      size += bits != 0 ? 1 : 0;
      total += std::popcount(bits);
    };
    const size_t whole = window.size() / simd::kChunkSize * simd::kChunkSize;
    for (size_t base = 0; base < whole; base += simd::kChunkSize)
      add(base, test(Chunk(&window[base])));
    if (const size_t rest = window.size() - whole; rest != 0)
      add(whole, test(Chunk(&window[whole])) & simd::FirstBits(rest));
    size_ = size;
    total_ = total;
  }

  // Writes the offsets of the marked bytes, and returns how many. ListBits is unrolled according to
  // the density of matches, so that one round nearly always suffices and little is wasted.
  template <class Chunk>
  [[gnu::always_inline]] size_t List(uint16_t* out) const {
    if (16 * total_ <= 17 * size_) {
      ListInRounds<Chunk, 1>(out);
    } else if (2 * total_ <= 3 * size_) {
      ListInRounds<Chunk, 2>(out);
    } else if (total_ <= 3 * size_) {
      ListInRounds<Chunk, 4>(out);
    } else {
      ListInRounds<Chunk, 7>(out);
    }
    return total_;
  }

 private:
  static constexpr size_t kMostChunks = kFindWindow / simd::kChunkSize;

  template <class Chunk, int kRound>
  [[gnu::always_inline]] void ListInRounds(uint16_t* out) const {
    for (size_t i = 0; i < size_; ++i) {
      simd::ListBits<Chunk, kRound>(bits_[i], bases_[i], out);
      out += std::popcount(bits_[i]);
    }
  }

  std::array<uint64_t, kMostChunks> bits_;
  std::array<uint32_t, kMostChunks> bases_;
  size_t size_ = 0;
  size_t total_ = 0;  // Of bits.
};

}  // namespace szl
