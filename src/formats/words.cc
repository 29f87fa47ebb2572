// T(line, "words"): the runs of a line between white space, as `field0`, `field1` and so on, which
// `fields(line)` would give.
#include <algorithm>

#include "formats/field_names.h"
#include "formats/format.h"
#include "intrinsics/text/character_set.h"

namespace szl {
namespace {

class WordParser final : public RecordParser {
 public:
  explicit WordParser(const ParserOptions& options) {
    constexpr size_t kWordsDescribed = 30;
    word_count_ = options.tuple == nullptr ? kWordsDescribed : 0;
    for (size_t i = 0; options.tuple != nullptr && i < options.tuple->fields.size(); ++i) {
      if (const std::optional<size_t> place = PositionNamed(SourceName(options.tuple->fields[i])))
        word_count_ = std::max(word_count_, *place + 1);
    }
    std::vector<std::string> names;
    while (names.size() < word_count_) names.push_back(PositionalName(names.size()));
    if (options.tuple != nullptr) names.emplace_back(kAllPositions);
    SetNames(Fields::kFixed, std::move(names));
  }

  bool Parse(Context& /*context*/, std::string_view record,
             const InputSource* /*source*/) override {
    if (pieces_.size() > word_count_) pieces_.back() = record;
    const std::span<std::string_view> words = std::span(pieces_).first(word_count_);
    auto piece = words.begin();
    if (piece == words.end()) return true;
    (~kWhiteSpace).ForEachRun(record, [&](std::string_view word) {
      *piece = word;
      return ++piece != words.end();
    });
    std::fill(piece, words.end(), std::string_view());
    return true;
  }

  bool IsRare(size_t /*piece*/) const override { return true; }
  bool IsList(size_t piece) const override { return piece == word_count_; }

  void SplitList(size_t piece, std::vector<std::string_view>& items) override {
    (~kWhiteSpace).ForEachRun(pieces_[piece], [&](std::string_view word) {
      items.push_back(word);
      return true;
    });
  }

 private:
  size_t word_count_;
};

}  // namespace

extern const Format kWordsFormat = {.name = "words",
                                    .summary = "The words of a line",
                                    .new_parser = NewParser<WordParser>,
                                    .open = nullptr};

}  // namespace szl
