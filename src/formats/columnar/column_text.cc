#include "formats/columnar/column_text.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstring>

#include "base/copy_text.h"
#include "runtime/strings.h"

namespace szl {
namespace {

constexpr size_t kMostColumnText = size_t{64} << 20;
// A frame's dictionary may have far more entries than there are rows to use them.
constexpr int64_t kMostDictionaryEntries = 1 << 17;

// Sets the character counts of the pieces in `text` from `start` on. For ASCII they already equal
// the sizes.
void CountPieceCharacters(std::string_view text, size_t start, std::span<TextPiece> pieces) {
  BlockText copied;
  copied.Reset(text.substr(start));
  copied.Classify();
  if (copied.IsAscii(copied.text().data())) return;
  const bool is_utf8 = copied.IsUtf8(copied.text().data());
  for (TextPiece& piece : pieces) {
    if (piece.offset == TextPiece::kNull || piece.size == 0) continue;
    piece.characters = is_utf8 ? CountPaddedCharacters(text.substr(piece.offset, piece.size))
                               : TextPiece::kNotUtf8;
  }
}

// Appends each cell's text and a line end, and a piece for it. False if there is no room.
bool AppendStrings(const CellRange& cells, Buffer<char>& text, TextPiece* pieces) {
  size_t total = 0;
  cells.ForEachText([&](size_t, const ColumnCell& cell) {
    if (!cell.is_null()) total += cell.text().size();
  });
  total += cells.size();
  if (text.size() + total > kMostColumnText) return false;

  text.Spare(total + Column::kLongestInView);
  char* const base = text.data();
  auto at = static_cast<uint32_t>(text.size());
  const bool has_views = cells.column.width == Column::kViews;
  cells.ForEachText([&](size_t i, const ColumnCell& cell) {
    if (cell.is_null()) [[unlikely]] {
      pieces[i] = {TextPiece::kNull};
      return;
    }
    const std::string_view string = cell.text();
    const auto size = static_cast<uint32_t>(string.size());
    // An Arrow string view always has this many inline bytes, so a fixed-size copy is safe.
    if (has_views && size <= Column::kLongestInView) {
      std::memcpy(base + at, string.data(), Column::kLongestInView);
    } else {
      CopyText(string, base + at);
    }
    pieces[i] = {at, size, size};
    at += size + 1;
    base[at - 1] = '\n';
  });
  text.Resize(at);
  return true;
}

// The same for dates, of which a range has few, so each is spelt once.
void AppendDates(const CellRange& cells, Buffer<char>& text, TextPiece* pieces) {
  absl::flat_hash_map<int64_t, TextPiece> spelt;
  for (size_t i = 0; i < cells.size(); ++i) {
    const ColumnCell cell = cells[i];
    pieces[i] = {TextPiece::kNull};
    if (cell.is_null()) continue;
    const auto [known, is_new] = spelt.try_emplace(cell.integer());
    if (is_new) {
      const std::string date = CellText(cell);
      const auto size = static_cast<uint32_t>(date.size());
      known->second = {static_cast<uint32_t>(text.size()), size, size};
      text.Append(date);
      text.Push('\n');
    }
    pieces[i] = known->second;
  }
}

void LookUpCodes(const CellRange& codes, std::span<const TextPiece> entries, TextPiece* pieces) {
  codes.WithIntegers([&](auto stored) {
    // A null's code may be anything.
    const uint64_t last = entries.size() - 1;
    for (size_t i = 0; i < codes.size(); ++i)
      pieces[i] = entries[std::min<uint64_t>(stored[codes.picks[i]], last)];
  });
  codes.ForEachNull([&](size_t i) { pieces[i] = {TextPiece::kNull}; });
}

bool HasStrings(const Column& column) {
  return column.decoded().kind == Column::Kind::kString ||
         column.decoded().kind == Column::Kind::kBytes;
}

}  // namespace

void ColumnTexts::CopyDictionaries(const RowRange& rows, Buffer<char>& text) {
  dictionaries_.assign(columns_.size(), {});
  their_batch_ = rows.batch;
  text.Resize(0);
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = rows.schema->children[columns_[i]];
    const ArrowArray* const values = rows.batch->children[columns_[i]]->dictionary;
    auto& [copied, entries] = dictionaries_[i];
    copied = values;
    if (values == nullptr || !HasStrings(column) || values->length > kMostDictionaryEntries)
      continue;
    const size_t start = text.size();
    entries.resize(values->length);
    for (int64_t first = 0; first < std::ssize(entries); first += kRowsPerRange) {
      const auto picks = ConsecutivePicks().first(std::min(kRowsPerRange, values->length - first));
      if (!AppendStrings({column.decoded(), *values, first, picks}, text, &entries[first]))
        entries.clear();
    }
    CountPieceCharacters(View(text), start, entries);
  }
  their_end_ = text.size();
}

std::span<const std::vector<TextPiece>> ColumnTexts::Copy(const RowRange& rows,
                                                          Buffer<char>& text) {
  bool has_dictionaries = their_batch_ != nullptr;
  for (size_t i = 0; has_dictionaries && i < columns_.size(); ++i) {
    has_dictionaries =
        IsSameDictionary(dictionaries_[i].values, rows.batch->children[columns_[i]]->dictionary);
  }
  if (!has_dictionaries) CopyDictionaries(rows, text);
  text.Resize(their_end_);

  pieces_.resize(rows.schema->children.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    const CellRange cells = rows.Cells(columns_[i], 0, rows.size);
    std::vector<TextPiece>& pieces = pieces_[columns_[i]];
    pieces.resize(rows.size);
    const size_t start = text.size();
    if (!dictionaries_[i].entries.empty()) {
      LookUpCodes(cells, dictionaries_[i].entries, pieces.data());
    } else if (cells.column.is_date()) {
      AppendDates(cells, text, pieces.data());
    } else if (HasStrings(cells.column) && AppendStrings(cells, text, pieces.data())) {
      CountPieceCharacters(View(text), start, pieces);
    } else {
      pieces.clear();
    }
  }
  return pieces_;
}

}  // namespace szl
