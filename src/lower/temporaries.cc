#include "lower/temporaries.h"

namespace szl::lower {

ir::Reg Temporaries::New(ir::RegClass reg_class) {
  return registers_.emplace_back(builder_.Temporary(reg_class));
}

void Temporaries::Disown(ir::Reg reg) {
  for (size_t i = references_.size(); i-- > 0;) {
    if (references_[i].reg != reg) continue;
    references_.erase(references_.begin() + static_cast<ptrdiff_t>(i));
    for (; i < references_.size(); ++i) references_[i].cleanup_target = ir::Label::kNone;
    return;
  }
}

void Temporaries::ReleaseTo(Mark mark) {
  for (size_t i = references_.size(); i-- > mark.references;) {
    builder_.Emit({.op = ir::Op::kRelease, .a = references_[i].reg});
  }
}

void Temporaries::DropReferencesTo(Mark mark) {
  ReleaseTo(mark);
  references_.resize(mark.references);
}

void Temporaries::PopTo(Mark mark) {
  DropReferencesTo(mark);
  for (; registers_.size() > mark.registers; registers_.pop_back())
    builder_.Free(registers_.back());
}

ir::Label Temporaries::CleanupTo(Mark mark, ir::Label target) {
  size_t next = references_.size();
  while (next > mark.references && references_[next - 1].cleanup_target != target) --next;

  ir::Label below = next == mark.references ? target : references_[next - 1].cleanup;
  builder_.In(ir::Builder::Section::kCold, [&] {
    for (Reference& reference : std::span(references_).subspan(next)) {
      reference.cleanup = builder_.NewLabel();
      reference.cleanup_target = target;
      builder_.Bind(reference.cleanup);
      builder_.Emit({.op = ir::Op::kRelease, .a = reference.reg});
      builder_.Jump(std::exchange(below, reference.cleanup));
    }
  });
  return below;
}

}  // namespace szl::lower
