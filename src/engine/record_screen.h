// Many programs do nothing with a record unless it holds some text:
//
//   line := string(input);
//   if (contains(line, "timeout") || match(`error \d+`, line)) emit stdout <- line;
//
// One search through the block then rules out most records, and the program is not run for them.
#pragma once

#include <optional>
#include <string_view>

#include "check/tree.h"
#include "intrinsics/text/literal_search.h"
#include "runtime/block_text.h"
#include "runtime/utf8.h"

namespace szl {

// One thread may use it at a time.
class RecordScreen {
 public:
  // Nothing unless the program is sure to have no effect on a record that lacks some literals.
  static std::optional<RecordScreen> Of(const tree::Program& program);

  // Whether to call RulesOut for the records of this block.
  bool BeginBlock(BlockText& block, size_t records);

  bool RulesOut(const BlockText& block, std::string_view record) {
    const bool is_absent = search_.Find(block, record) == LiteralSearch::Answer::kAbsent;
    if (is_absent && (!checks_ends_ || IsWholeCharacters(record))) [[likely]]
      return true;
    ++passed_;
    return false;
  }

 private:
  RecordScreen(const Literals& literals, bool decodes)
      : search_(literals), ignores_case_(literals.ignores_case), decodes_(decodes) {}

  LiteralSearch search_;
  bool ignores_case_;
  bool decodes_;  // The program makes a string of the record, which may fail or change it.
  bool checks_ends_ = false;

  // Of the latest block. Where many records pass, screening is paused.
  size_t records_ = 0;
  size_t passed_ = 0;
  int paused_blocks_ = 0;
};

}  // namespace szl
