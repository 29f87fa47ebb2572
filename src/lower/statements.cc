#include "lower/function_lowerer.h"
#include "lower/value_routines.h"

namespace szl::lower {

void FunctionLowerer::Lower(const tree::Block& block) {
  const ir::Site outer = builder_.site();
  for (const Stmt* stmt : block) {
    builder_.set_site(NewSite(stmt->span));
    const Temporaries::Mark mark = temporaries_.mark();
    std::visit([&](const auto& node) { Lower(*stmt, node); }, stmt->node);
    temporaries_.PopTo(mark);
  }
  builder_.set_site(outer);
}

// For a statement that an undefined value ends as a whole.
void FunctionLowerer::LowerSimple(const Stmt& stmt, const tree::Variable* assigned,
                                  const Action& body) {
  const Label after = builder_.NewLabel();
  TryOrReport(stmt.span, after, assigned, body);
  builder_.Bind(after);
}

void FunctionLowerer::Lower(const Stmt& stmt, const tree::Evaluate& node) {
  LowerSimple(stmt, nullptr, [&] { Lower(*node.expr); });
}

void FunctionLowerer::Lower(const Stmt&, const tree::If& node) {
  const Label otherwise = builder_.NewLabel();
  const Label done = builder_.NewLabel();
  TryOrReport(node.condition->span, done, nullptr,
              [&] { JumpWhen(false, *node.condition, otherwise); });
  Lower(node.then);
  builder_.Jump(done);
  builder_.Bind(otherwise);
  Lower(node.otherwise);
  builder_.Bind(done);
}

void FunctionLowerer::Lower(const Stmt& stmt, const tree::Loop& node) {
  const Label head = builder_.NewLabel();
  const JumpTarget target = {builder_.NewLabel(), builder_.NewLabel(), temporaries_.mark()};
  jump_targets_[&stmt] = target;
  const auto test = [&] {
    if (node.condition == nullptr) return;
    TryOrReport(node.condition->span, target.exit, nullptr,
                [&] { JumpWhen(false, *node.condition, target.exit); });
  };

  ++loop_depth_;
  builder_.Bind(head);
  if (node.tests_first) test();
  Lower(node.body);
  builder_.Bind(target.next);
  Lower(node.step);
  if (!node.tests_first) test();
  builder_.Emit({.op = Op::kRepeat, .target = head});
  builder_.Bind(target.exit);
  --loop_depth_;
}

namespace {

// The labels of a long switch on text, if all are constant. Empty for any other.
std::vector<std::string_view> ConstantTexts(const tree::Switch& node) {
  constexpr size_t kFewestLabels = 12;
  std::vector<std::string_view> texts;
  if (!node.tag->type->is_text()) return texts;
  for (const tree::Case& option : node.cases) {
    for (const tree::Expr* label : option.labels) {
      const auto* literal = std::get_if<tree::Literal>(&label->node);
      if (literal == nullptr) return {};
      texts.push_back(literal->value.text);
    }
  }
  return texts.size() < kFewestLabels ? std::vector<std::string_view>() : texts;
}

}  // namespace

// A binary search. `index` is that of one of `targets`, which are numbered from `first`.
void FunctionLowerer::JumpToCase(Reg index, std::span<const Label> targets, size_t first) {
  if (targets.size() == 1) return builder_.Jump(targets[0]);
  const size_t half = targets.size() / 2;
  const Label upper = builder_.NewLabel();
  const Temporaries::Mark mark = temporaries_.mark();
  builder_.Branch(Op::kJumpUnless,
                  Compare(tree::BinaryOp::kLess, *BasicType(Kind::kInt), index, Word(first + half)),
                  upper);
  temporaries_.PopTo(mark);
  JumpToCase(index, targets.first(half), first);
  builder_.Bind(upper);
  JumpToCase(index, targets.subspan(half), first + half);
}

void FunctionLowerer::Lower(const Stmt& stmt, const tree::Switch& node) {
  const Type& type = *node.tag->type;
  const Label done = builder_.NewLabel();
  const Temporaries::Mark mark = temporaries_.mark();
  jump_targets_[&stmt] = {.exit = done, .mark = mark};

  const Reg tag = NewTemporary(type);
  TryOrReport(node.tag->span, done, nullptr, [&] { LowerInto(tag, *node.tag); });
  Own(tag, type);

  // All the tests come first, so that the tag is not held while a case runs.
  const std::vector<std::string_view> texts = ConstantTexts(node);
  std::vector<Label> bodies;
  std::vector<Label> targets;  // For each of the texts.
  for (const tree::Case& option : node.cases) {
    bodies.push_back(builder_.NewLabel());
    if (!texts.empty()) {
      targets.insert(targets.end(), option.labels.size(), bodies.back());
      continue;
    }
    for (const Expr* label : option.labels) {
      const Label next = builder_.NewLabel();
      Reg matches = Reg::kNone;
      TryOrReport(label->span, next, nullptr,
                  [&] { matches = Compare(tree::BinaryOp::kEqual, type, tag, Lower(*label).reg); });
      builder_.Branch(Op::kJumpUnless, matches, next);
      temporaries_.ReleaseTo(mark);
      builder_.Jump(bodies.back());
      builder_.Bind(next);
    }
  }
  if (!texts.empty()) {
    targets.push_back(builder_.NewLabel());
    const Reg index = Call(*BasicType(Kind::kInt), FindText(texts), {tag}).reg;
    temporaries_.ReleaseTo(mark);
    JumpToCase(index, targets, 0);
    builder_.Bind(targets.back());
  }
  temporaries_.PopTo(mark);

  Lower(node.otherwise);
  for (size_t i = 0; i < bodies.size(); ++i) {
    builder_.Jump(done);
    builder_.Bind(bodies[i]);
    Lower(node.cases[i].body);
  }
  builder_.Bind(done);
}

void FunctionLowerer::Lower(const Stmt& stmt, const tree::Scope& node) {
  const Label done = builder_.NewLabel();
  jump_targets_[&stmt] = {.exit = done, .mark = temporaries_.mark()};
  Lower(node.body);
  builder_.Bind(done);
}

void FunctionLowerer::Lower(const Stmt&, const tree::Break& node) {
  const JumpTarget& target = jump_targets_.at(node.target);
  temporaries_.ReleaseTo(target.mark);
  builder_.Jump(target.exit);
}

void FunctionLowerer::Lower(const Stmt&, const tree::Continue& node) {
  const JumpTarget& target = jump_targets_.at(node.target);
  temporaries_.ReleaseTo(target.mark);
  builder_.Jump(target.next);
}

void FunctionLowerer::Lower(const Stmt&, const tree::Return& node) {
  if (node.value != nullptr) {
    Handler handler{undefined_exit_};
    Handler* outer = std::exchange(handler_, &handler);
    LowerInto(result_, *node.value);
    handler_ = outer;
  }
  temporaries_.ReleaseTo({});
  builder_.Jump(exit_);
}

// An undefined result makes the whole block undefined.
void FunctionLowerer::Lower(const Stmt&, const tree::Yield& node) {
  const OpenBlockExpr block = block_exprs_.back();
  Handler* outer = std::exchange(handler_, block.handler);
  LowerInto(block.result, *node.value);
  handler_ = outer;
  temporaries_.ReleaseTo(block.end.mark);
  builder_.Jump(block.end.exit);
}

}  // namespace szl::lower
