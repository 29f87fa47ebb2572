#include "ir/prune.h"

#include <vector>

namespace szl::ir {
namespace {

// Cannot loop, since every cycle contains a kRepeat.
void ThreadJumps(Function& function) {
  // Backwards, so that a chain of forward jumps is followed once.
  for (size_t at = function.code.size(); at-- > 0;) {
    Label& target = function.code[at].target;
    if (target == Label::kNone) continue;
    while (function.code[function.labels[Index(target)]].op == Op::kJump) {
      target = function.code[function.labels[Index(target)]].target;
    }
  }
}

std::vector<bool> FindReachable(const Function& function) {
  std::vector<bool> reachable(function.code.size());
  std::vector<uint32_t> pending = {0};
  while (!pending.empty()) {
    uint32_t at = pending.back();
    pending.pop_back();
    for (; !reachable[at]; ++at) {
      reachable[at] = true;
      const Instruction& instruction = function.code[at];
      if (instruction.target != Label::kNone) {
        pending.push_back(function.labels[Index(instruction.target)]);
      }
      if (IsTerminator(instruction.op)) break;
    }
  }
  return reachable;
}

}  // namespace

void Prune(Function& function) {
  ThreadJumps(function);
  std::vector<bool> keep = FindReachable(function);

  size_t next = function.code.size();
  for (size_t at = next; at-- > 0;) {
    const Instruction& instruction = function.code[at];
    if (instruction.op == Op::kJump && function.labels[Index(instruction.target)] == next) {
      keep[at] = false;
    }
    if (keep[at]) next = at;
  }

  std::vector<uint32_t> new_offsets(function.code.size() + 1);
  uint32_t kept = 0;
  for (size_t at = 0; at < function.code.size(); ++at) {
    new_offsets[at] = kept;
    if (keep[at]) function.code[kept++] = function.code[at];
  }
  function.code.resize(kept);
  for (uint32_t& offset : function.labels) offset = new_offsets[offset];
}

}  // namespace szl::ir
