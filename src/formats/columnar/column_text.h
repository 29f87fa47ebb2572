// Copies the cells that a program reads as text into the text of its block. There they are padded,
// are checked as UTF-8 all at once, and can be emitted without another copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "arrow/row_stream.h"
#include "formats/framing/buffer.h"

namespace szl {

// For ranges of one stream. A dictionary is copied once, and stays at the start of the text for as
// long as the ranges use it.
class ColumnTexts {
 public:
  // `columns` are those to copy, by their places in the stream's schema.
  explicit ColumnTexts(std::vector<size_t> columns) : columns_(std::move(columns)) {}

  // Gives RowRange::texts. `text` must start as the last call left it. A column that would make it
  // too large gets no pieces.
  std::span<const std::vector<TextPiece>> Copy(const RowRange& rows, Buffer<char>& text);

 private:
  struct Dictionary {
    const ArrowArray* values = nullptr;
    std::vector<TextPiece> entries;
  };

  void CopyDictionaries(const RowRange& rows, Buffer<char>& text);

  const std::vector<size_t> columns_;
  std::vector<std::vector<TextPiece>> pieces_;

  std::vector<Dictionary> dictionaries_;  // One for each of `columns_`.
  std::shared_ptr<const void> their_batch_;
  size_t their_end_ = 0;
};

}  // namespace szl
