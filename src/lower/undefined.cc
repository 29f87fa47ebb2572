// The edges that undefined values take.

#include "lower/function_lowerer.h"

namespace szl::lower {

// Where to jump from here when an operation has failed and set the cause.
ir::Label FunctionLowerer::Undefined() {
  handler_->is_used = true;
  if (handler_->is_fatal) return handler_->label;
  return temporaries_.CleanupTo(handler_->mark, handler_->label);
}

// The same for a test made in line, whose cause `blame` sets if anyone will ask.
ir::Label FunctionLowerer::UndefinedBecause(const std::function<ir::NamedRoutine()>& blame,
                                            const Regs& arguments) {
  const Label undefined = Undefined();
  if (!handler_->wants_cause) return undefined;
  const Label label = builder_.NewLabel();
  OnColdPath(label, [&] {
    CallInto(Reg::kNone, blame(), arguments);
    builder_.Jump(undefined);
  });
  return label;
}

// Lowers `body` under `handler`, and ends its temporaries. Returns whether it can fail.
bool FunctionLowerer::Try(Handler handler, const Action& body) {
  handler.mark = temporaries_.mark();
  Handler* outer = std::exchange(handler_, &handler);
  body();
  handler_ = outer;
  temporaries_.PopTo(handler.mark);
  return handler.is_used;
}

void FunctionLowerer::TryQuietly(Label otherwise, const Action& body) {
  Try({.label = otherwise, .wants_cause = false}, body);
}

// For where an undefined value is an error. If those are ignored, the variable being assigned
// becomes undefined, and the program goes on at `after`.
void FunctionLowerer::TryOrReport(Span span, Label after, const tree::Variable* assigned,
                                  const Action& body) {
  const bool is_fatal =
      !state_.options.ignore_undefs || facts_.index == Index(ir::FunctionId::kStatics);
  const Label label = builder_.NewLabel();
  if (!Try({.label = label, .is_fatal = is_fatal}, body)) return;
  OnColdPath(label, [&] {
    builder_.EmitWithoutSite(
        {.op = Op::kCall, .immediate = AddRoutine(ReportUndefined(NewSite(span)))});
    if (is_fatal) return builder_.Emit({Op::kReturnUndefined});  // Not reached.
    if (assigned != nullptr) SetFailed(*assigned);
    builder_.Jump(after);
  });
}

// `code` must end in a jump, and must not itself need the cold section.
void FunctionLowerer::OnColdPath(Label label, const Action& code) {
  builder_.In(ir::Builder::Section::kCold, [&] {
    const Temporaries::Mark mark = temporaries_.mark();
    builder_.Bind(label);
    code();
    temporaries_.PopTo(mark);
  });
}

}  // namespace szl::lower
