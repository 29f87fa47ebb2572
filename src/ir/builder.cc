#include "ir/builder.h"

#include <algorithm>

#include "ir/prune.h"

namespace szl::ir {

Reg Builder::NewRegister(RegClass reg_class) {
  function_.registers.push_back(reg_class);
  return static_cast<Reg>(function_.registers.size() - 1);
}

Reg Builder::Temporary(RegClass reg_class) {
  std::vector<Reg>& free = free_registers_[static_cast<size_t>(reg_class)];
  if (free.empty()) return NewRegister(reg_class);
  const Reg reg = free.back();
  free.pop_back();
  return reg;
}

void Builder::Free(Reg reg) { free_registers_[static_cast<size_t>(ClassOf(reg))].push_back(reg); }

Label Builder::NewLabel() {
  labels_.push_back({Section::kPrologue, 0});
  return static_cast<Label>(labels_.size() - 1);
}

void Builder::Bind(Label label) {
  labels_[Index(label)] = {section_, static_cast<uint32_t>(code().size())};
}

void Builder::Emit(Instruction instruction, std::span<const Reg> arguments) {
  instruction.site = site_;
  EmitWithoutSite(instruction, arguments);
}

void Builder::EmitWithoutSite(Instruction instruction, std::span<const Reg> arguments) {
  instruction.first_argument = function_.arguments.size();
  instruction.argument_count = arguments.size();
  function_.arguments.insert(function_.arguments.end(), arguments.begin(), arguments.end());
  function_.most_arguments = std::max(function_.most_arguments, instruction.argument_count);
  code().push_back(instruction);
}

void Builder::Finish() {
  std::array<uint32_t, 3> starts = {};
  for (size_t i = 0; i < sections_.size(); ++i) {
    starts[i] = function_.code.size();
    function_.code.insert(function_.code.end(), sections_[i].begin(), sections_[i].end());
  }
  function_.cold = NewLabel();
  labels_.back().section = Section::kCold;
  for (const Position& label : labels_) {
    function_.labels.push_back(starts[static_cast<size_t>(label.section)] + label.offset);
  }
  Prune(function_);
}

}  // namespace szl::ir
