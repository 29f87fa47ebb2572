#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "runtime/value.h"

namespace szl {

// A vector of plain data that leaves new elements uninitialised, since a read is about to fill
// them. Its contents are padded: see kTextPadding.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }

  T* data() const { return data_.get(); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](size_t index) const { return data_[index]; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }

  // Room for `count` more elements. Resize then keeps as many as were written.
  std::span<T> Spare(size_t count) {
    if (size_ + count > capacity_) Grow(size_ + count);
    return {end(), count};
  }
  // Within the capacity.
  void Resize(size_t size) { size_ = size; }

  void Push(const T& element) {
    Spare(1)[0] = element;
    ++size_;
  }
  void Append(std::span<const T> elements) {
    std::copy_n(elements.data(), elements.size(), Spare(elements.size()).data());
    size_ += elements.size();
  }
  void ReplaceFirst(std::span<const T> elements) {
    if (elements.size() != 1) {
      Spare(elements.size());
      std::memmove(data() + elements.size(), data() + 1, (size_ - 1) * sizeof(T));
      size_ += elements.size() - 1;
    }
    std::ranges::copy(elements, data());
  }

  void DropFront(size_t count) {
    if (count != 0) std::memmove(data(), data() + count, (size_ - count) * sizeof(T));
    size_ -= count;
  }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };

  // realloc moves a large buffer's pages rather than copying them, so a long record is held once. A
  // buffer of whole pages is page-aligned: on some processors read() is up to three times slower
  // into an address just after a page boundary, which is what malloc would return.
  [[gnu::noinline]] void Grow(size_t needed) {
    constexpr size_t kPageSize = 4096;
    const size_t capacity = std::max(needed, 2 * capacity_);
    const size_t bytes = capacity * sizeof(T);
    void* const grown = capacity_ == 0 && bytes % kPageSize == 0
                            ? std::aligned_alloc(kPageSize, bytes + kPageSize)
                            : std::realloc(static_cast<void*>(data()), bytes + kTextPadding);
    if (grown == nullptr) throw std::bad_alloc();
    std::ignore = data_.release();
    data_.reset(static_cast<T*>(grown));
    capacity_ = capacity;
  }

  std::unique_ptr<T[], Free> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

inline std::string_view View(const Buffer<char>& buffer) { return {buffer.data(), buffer.size()}; }

}  // namespace szl
