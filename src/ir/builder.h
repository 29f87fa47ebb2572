#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "ir/module.h"

namespace szl::ir {

// Appends instructions to a Function, in sections that Finish() joins.
class Builder {
 public:
  enum class Section : uint8_t { kPrologue, kBody, kCold };

  explicit Builder(Function& function) : function_(function) {}

  // A register that nothing has used. Free() lets Temporary() hand it out again.
  Reg NewRegister(RegClass reg_class);
  Reg Temporary(RegClass reg_class);
  void Free(Reg reg);
  RegClass ClassOf(Reg reg) const { return function_.ClassOf(reg); }

  Label NewLabel();
  void Bind(Label label);

  // Given to each instruction that Emit() appends.
  Site site() const { return site_; }
  void set_site(Site site) { site_ = site; }

  void Emit(Instruction instruction, std::span<const Reg> arguments = {});
  void EmitWithoutSite(Instruction instruction, std::span<const Reg> arguments = {});
  void Jump(Label target) { Emit({.op = Op::kJump, .target = target}); }
  void Branch(Op op, Reg condition, Label target) {
    Emit({.op = op, .a = condition, .target = target});
  }

  // Runs `emit` with its instructions going to the end of another section.
  template <class Emitter>
  void In(Section section, Emitter emit) {
    const Section outer = std::exchange(section_, section);
    emit();
    section_ = outer;
  }

  // Lays the sections out, and drops what cannot be reached.
  void Finish();

 private:
  struct Position {
    Section section;
    uint32_t offset;
  };

  std::vector<Instruction>& code() { return sections_[static_cast<size_t>(section_)]; }

  Function& function_;
  std::array<std::vector<Instruction>, 3> sections_;
  Section section_ = Section::kBody;
  std::vector<Position> labels_;
  std::array<std::vector<Reg>, 3> free_registers_;
  Site site_ = Site::kNone;
};

}  // namespace szl::ir
