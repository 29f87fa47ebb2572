// Results that a routine has made ahead for the next records of the block, each a row of cells.
// Native code and the routine itself take them from here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/context.h"

namespace szl::kernels {

struct MadeRows {
  static constexpr size_t kMost = 128;

  struct Row {
    static constexpr uint32_t kNotMade = UINT32_MAX;

    // The record that the result is for. The routine finds rows by itself, and so may disagree with
    // the format's framer, which has the last word.
    const char* text;
    uint32_t size;  // Or kNotMade.
    // The array or tuple, which has no owner.
    uint32_t extent;
    Value* values;
  };

  // The row that starts where the current record does, if there is one.
  const Row* Find(const Context& context, const Value& record) const {
    const uint64_t index = context.position - first_position;
    if (index >= count || context.block.id() != block_id) return nullptr;
    return rows[index].text == record.pointer<char>() ? &rows[index] : nullptr;
  }

  [[gnu::always_inline]] bool Take(const Context& context, const Value& record, Value& result) {
    const Row* const row = Find(context, record);
    if (row == nullptr || row->size != record.size()) return false;
    ++taken;
    result = Value::View(row->values, row->extent);
    return true;
  }

  uint64_t block_id = 0;
  uint64_t first_position = 0;
  size_t count = 0;
  size_t taken = 0;
  std::array<Row, kMost> rows = {};
};

}  // namespace szl::kernels
