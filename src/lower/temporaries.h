// The registers that hold the parts of the expressions being lowered, and the references that they
// own. Both form a stack, so what must be released on any way out of an expression is known
// exactly.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/builder.h"

namespace szl::lower {

class Temporaries {
 public:
  struct Mark {
    size_t registers = 0;
    size_t references = 0;
  };

  explicit Temporaries(ir::Builder& builder) : builder_(builder) {}

  ir::Reg New(ir::RegClass reg_class);

  // `reg` now owns a reference, until Disown() or PopTo().
  void Own(ir::Reg reg) { references_.push_back({reg}); }
  void Disown(ir::Reg reg);

  Mark mark() const { return {registers_.size(), references_.size()}; }

  // Releases what has been made since `mark`, for a jump that leaves it behind.
  void ReleaseTo(Mark mark);
  // The same for the way straight on.
  void DropReferencesTo(Mark mark);
  // The same again, after which its registers are reused.
  void PopTo(Mark mark);

  // A label at which what has been made since `mark` is released, on the way to `target`.
  ir::Label CleanupTo(Mark mark, ir::Label target);

 private:
  struct Reference {
    ir::Reg reg;
    // Code that releases this and those below it on the way to `cleanup_target`. Sharing it keeps
    // the code for n failures with n references linear.
    ir::Label cleanup = ir::Label::kNone;
    ir::Label cleanup_target = ir::Label::kNone;
  };

  ir::Builder& builder_;
  std::vector<ir::Reg> registers_;
  std::vector<Reference> references_;
};

}  // namespace szl::lower
