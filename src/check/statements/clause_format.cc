// A file() or proc() whose format is only "%s" is not guarded, since the program wrote no folder or
// command. But it did write one in `proc("%s", "cat > out/" + key)`, so that is taken to mean
// `proc("%s%s", "cat > out/", key)`; and likewise if the argument is a call of format().
#include <algorithm>

#include "check/constructs.h"
#include "check/walk.h"
#include "intrinsics/intrinsic.h"

namespace szl::check {
namespace {

class RecordUse : public tree::Walker {
 public:
  static bool IsIn(const tree::Expr* expr) {
    RecordUse use;
    use.Walk(expr);
    return use.found_;
  }

 private:
  void Visit(const tree::Expr& expr) final {
    const tree::Variable* variable = tree::VariableOf(&expr);
    found_ |= variable != nullptr && !variable->is_static;
    VisitParts(expr);
  }

  bool found_ = false;
};

// The parts of `expr`, if it joins strings or calls format(), whether or not it is lifted.
const tree::Binary* JoinOf(const tree::Expr* expr) {
  const tree::Expr& plain = tree::WithoutLifting(*expr);
  return plain.type->kind == Kind::kString ? std::get_if<tree::Binary>(&plain.node) : nullptr;
}

const tree::IntrinsicCall* FormatCallOf(const tree::Expr* expr) {
  const auto* call = std::get_if<tree::IntrinsicCall>(&tree::WithoutLifting(*expr).node);
  return call != nullptr && call->intrinsic->name == "format" ? call : nullptr;
}

// Appends the verbs that make `text` to `format`, and what they take to `arguments`.
void Unfold(CheckContext& context, const tree::Expr* text, std::string& format,
            tree::Exprs& arguments) {
  // A part is taken out of the Lift that it was in.
  const auto add = [&](const tree::Expr* part) {
    const tree::Expr* optional = tree::LiftedOperandOf(*part);
    arguments.push_back(optional == nullptr ? part : UndefinedIfAbsent(context, optional));
  };
  if (const tree::Binary* join = JoinOf(text)) {
    Unfold(context, join->left, format, arguments);
    Unfold(context, join->right, format, arguments);
  } else if (const tree::IntrinsicCall* call = FormatCallOf(text)) {
    format += ConstantOf(call->arguments[0])->text;
    std::for_each(call->arguments.begin() + 1, call->arguments.end(), add);
  } else {
    format += "%s";
    add(text);
  }
}

// Whether a branch of a `?:` joins a record's text to other text. One format cannot guard both
// branches.
bool JoinsInBranch(const tree::Expr* text) {
  const auto* choice = std::get_if<tree::Conditional>(&tree::WithoutLifting(*text).node);
  const auto joins = [](const tree::Expr* branch) {
    return JoinsInBranch(branch) ||
           ((JoinOf(branch) != nullptr || FormatCallOf(branch) != nullptr) &&
            RecordUse::IsIn(branch));
  };
  return choice != nullptr && (joins(choice->then) || joins(choice->otherwise));
}

}  // namespace

void MarkClauseArguments(CheckContext& context, tree::IntrinsicCall& call) {
  tree::Exprs& arguments = call.arguments;
  const Constant* written = ConstantOf(arguments[0]);
  if (written != nullptr && written->text == "%s" && arguments.size() == 2) {
    const tree::Expr* whole = arguments.back();
    arguments.pop_back();
    std::string format;
    Unfold(context, whole, format, arguments);
    if (JoinsInBranch(whole)) {
      context.Error(whole->span,
                    "a record's text cannot be guarded inside `?:`; write the rest in the format, "
                    "as in `(\"out/%s\", c ? a : b)`");
    }
    arguments[0] = context.build.Literal(arguments[0]->span, StringType(), {.text = format});
  }
  for (const tree::Expr* argument : arguments) {
    call.markers.push_back(RecordUse::IsIn(argument) ? Marker::kNone : Marker::kStatic);
  }
}

}  // namespace szl::check
