#include "lower/sort_routines.h"

#include <algorithm>
#include <array>
#include <new>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/arrays.h"

namespace szl::lower {
namespace {

// Each pass merges pairs of sorted runs of indices from one buffer into the other.
class MergeSort {
 public:
  // There must be room for two buffers of `size` words after the object.
  explicit MergeSort(size_t size)
      : size_(size), from_(reinterpret_cast<uint64_t*>(this + 1)), to_(from_ + size) {
    std::iota(from_, from_ + size, 0);
  }

  bool Advance(int64_t order) {
    if (left_ < left_end_) to_[out_++] = from_[order <= 0 ? left_++ : right_++];
    while (left_ == left_end_ || right_ == right_end_) {
      std::copy(from_ + right_, from_ + right_end_,
                std::copy(from_ + left_, from_ + left_end_, to_ + out_));
      if (!BeginNextMerge()) return false;
    }
    pair_ = {from_[left_], from_[right_]};
    return true;
  }

  std::span<const uint64_t> sorted() const { return {from_, size_}; }

 private:
  // False if the sort is complete.
  bool BeginNextMerge() {
    out_ = right_end_;
    if (out_ == size_) {
      std::swap(from_, to_);
      out_ = 0;
      run_size_ *= 2;
      if (run_size_ >= size_) return false;
    }
    left_ = out_;
    right_ = left_end_ = std::min(left_ + run_size_, size_);
    right_end_ = std::min(right_ + run_size_, size_);
    return true;
  }

  [[maybe_unused]] std::array<uint64_t, 2> pair_ = {};  // Generated code reads it, so it is first.
  size_t size_;
  uint64_t* from_;
  uint64_t* to_;
  size_t run_size_ = 1;
  // What remains of the two runs that are being merged, and where their next index goes.
  size_t left_ = 0;
  size_t left_end_ = 0;
  size_t right_ = 0;
  size_t right_end_ = 0;
  size_t out_ = 0;
};

}  // namespace

ir::NamedRoutine BeginSort() {
  return {"begin_sort", MakeRoutine([](Context& context, const Value* args, Value& result) {
            const size_t size = args[0].size();
            Object* owner = context.heap.Allocate(Object::Contents::kPlain,
                                                  sizeof(MergeSort) + 2 * size * sizeof(uint64_t));
            result = Value::View(new (owner->data()) MergeSort(size), 0, owner);
          })};
}

ir::NamedRoutine AdvanceSort() {
  return {"advance_sort", MakeRoutine([](Context&, const Value* args, Value& result) {
            result = Value::Bool(args[0].pointer<MergeSort>()->Advance(args[1].as_int()));
          })};
}

ir::NamedRoutine SortedIndices() {
  return {"sorted_indices", MakeRoutine([](Context& context, const Value* args, Value& result) {
            result = NewScalarArray(context.heap, args[1].size());
            std::ranges::copy(args[0].pointer<MergeSort>()->sorted(), result.scalars().begin());
          })};
}

ir::NamedRoutine SortedElements(const Type& array) {
  return {"sorted_elements", MakeRoutine([&element = *array.element.type](
                                             Context& context, const Value* args, Value& result) {
            result = NewArray(context.heap, element, args[1].size());
            for (size_t i = 0; const uint64_t index : args[0].pointer<MergeSort>()->sorted())
              InitElement(result, element, i++, Retain(ElementAt(args[1], element, index)));
          })};
}

}  // namespace szl::lower
