#include "check/analyses/provenance.h"

#include <algorithm>

#include "base/overloaded.h"
#include "check/walk.h"
#include "formats/format.h"
#include "intrinsics/intrinsic.h"

namespace szl {
namespace {

constexpr std::string_view kEditors[] = {"format",     "lowercase", "regexreplace",
                                         "strreplace", "trim",      "uppercase"};

bool IsInput(const tree::Expr& expr) {
  const auto* part = std::get_if<tree::RecordPart>(&expr.node);
  return part != nullptr && part->which == tree::RecordPart::kInput;
}

const tree::Expr& SubjectOf(const tree::Expr& conversion) {
  return *std::get<tree::Convert>(conversion.node).arguments[0];
}

// Empty unless it is a literal.
std::string_view FormatNameOf(const tree::Expr& conversion) {
  const tree::Expr& name = *std::get<tree::Convert>(conversion.node).arguments[1];
  const auto* literal = std::get_if<tree::Literal>(&name.node);
  return literal == nullptr ? std::string_view() : literal->value.text;
}

bool IsTextType(const Type& type) { return type.plain().is_text(); }

// The `text` of join(split(text, ...), ...), which is one more way to edit it. Null for any other.
const tree::Expr* TextSplitAndJoined(const tree::IntrinsicCall& call) {
  if (call.intrinsic->name != "join") return nullptr;
  const auto* split = std::get_if<tree::IntrinsicCall>(&call.arguments[0]->node);
  return split != nullptr && split->intrinsic->name == "split" ? split->arguments[0] : nullptr;
}

}  // namespace

// Builds the graph of which texts flow into which, and spreads their origins along it. A node is an
// expression, a variable, or a function, which stands for its result.
class ProvenanceAnalysis::Solver final : public tree::Walker {
 public:
  explicit Solver(ProvenanceAnalysis& analysis) : analysis_(analysis) {}

  void Solve(const tree::Program& program) {
    Walk(program);
    analysis_.uses_of_input_ = records_.size();
    for (const tree::Expr* call : calls_) LinkCall(*call);
    // A text that has the record in it is the record, whatever was joined to it. So the record is
    // spread first, and stops the other origin at such a join.
    Spread(std::move(records_), kFromRecord);
    Spread(std::move(others_), kFromElsewhere);
    for (const tree::Expr* text : texts_) analysis_.origins_[text] = nodes_[text].origins;
  }

 private:
  struct Node {
    std::vector<const void*> successors;
    unsigned origins = kNeither;
    bool joins = false;
  };

  void Link(const void* from, const void* to) { nodes_[from].successors.push_back(to); }

  void Spread(std::vector<const void*> pending, Origins origin) {
    while (!pending.empty()) {
      Node& node = nodes_[pending.back()];
      pending.pop_back();
      if ((node.origins & origin) != 0 || (node.joins && node.origins != kNeither)) continue;
      node.origins |= origin;
      pending.insert(pending.end(), node.successors.begin(), node.successors.end());
    }
  }

  void Visit(const tree::Expr& expr) override {
    const auto* literal = std::get_if<tree::FunctionLiteral>(&expr.node);
    const void* const outer_function =
        std::exchange(function_, literal != nullptr ? literal->function : function_);
    const void* const outer_block =
        std::exchange(block_, std::holds_alternative<tree::BlockExpr>(expr.node) ? &expr : block_);
    VisitParts(expr);
    function_ = outer_function;
    block_ = outer_block;

    if (literal != nullptr) functions_.push_back(literal->function);
    if (std::holds_alternative<tree::Call>(expr.node)) calls_.push_back(&expr);
    const auto* convert = std::get_if<tree::Convert>(&expr.node);
    if (convert != nullptr && convert->arguments.size() > 1 &&
        expr.type->plain().kind == Kind::kTuple)
      analysis_.conversions_.push_back(&expr);
    if (IsTextType(*expr.type)) LinkText(expr);
  }

  void LinkText(const tree::Expr& expr) {
    texts_.push_back(&expr);
    const auto join = [&](const tree::Exprs& parts) {
      nodes_[&expr].joins = true;
      for (const tree::Expr* part : parts) Link(part, &expr);
    };
    std::visit(Overloaded{
                   [](const tree::Literal&) {},
                   [](const tree::Absent&) {},
                   [](const tree::Call&) {},
                   [](const tree::BlockExpr&) {},
                   [&](const tree::RecordPart& node) {
                     (node.which == tree::RecordPart::kInput ? records_ : others_).push_back(&expr);
                   },
                   [&](const tree::VariableRef& node) { Link(node.variable, &expr); },
                   [&](const tree::Slice& node) { Link(node.base, &expr); },
                   [&](const tree::Binary& node) { join({node.left, node.right}); },
                   [&](const tree::Fallback& node) { join({node.value, node.fallback}); },
                   [&](const tree::Conditional& node) { join({node.then, node.otherwise}); },
                   [&](const tree::Lift& node) { Link(node.body, &expr); },
                   [&](const tree::Unwrap& node) { Link(node.operand, &expr); },
                   [&](const tree::Convert& node) {
                     if (IsTextType(*node.arguments[0]->type) && node.arguments.size() == 1)
                       return Link(node.arguments[0], &expr);
                     others_.push_back(&expr);
                   },
                   [&](const tree::IntrinsicCall& node) {
                     if (std::ranges::count(kEditors, node.intrinsic->name) != 0)
                       return join(node.arguments);
                     if (const tree::Expr* text = TextSplitAndJoined(node)) return join({text});
                     others_.push_back(&expr);
                   },
                   [&](const auto&) { others_.push_back(&expr); },
               },
               expr.node);
  }

  void Visit(const tree::Stmt& stmt) override {
    VisitParts(stmt);
    const auto assign = [&](const tree::Variable* variable, const tree::Expr* value) {
      if (variable == nullptr || value == nullptr) return;
      Link(value, variable);
      const auto* literal = std::get_if<tree::FunctionLiteral>(&value->node);
      const auto [callee, is_first] =
          callees_.emplace(variable, literal == nullptr ? nullptr : literal->function);
      if (!is_first) callee->second = nullptr;
    };
    std::visit(
        Overloaded{
            [&](const tree::Declare& node) { assign(node.variable, node.initializer); },
            [&](const tree::Assign& node) { assign(tree::VariableOf(node.place), node.value); },
            [&](const tree::Return& node) { Link(node.value, function_); },
            [&](const tree::Yield& node) { Link(node.value, block_); },
            [](const auto&) {},
        },
        stmt.node);
  }

  // A callee that is not known may be any function of its type.
  void LinkCall(const tree::Expr& expr) {
    const auto& call = std::get<tree::Call>(expr.node);
    const auto link = [&](const tree::Function* function) {
      Link(function, &expr);
      for (size_t i = 0; i < call.arguments.size(); ++i) {
        Link(call.arguments[i], function->parameters[i]);
        if (std::holds_alternative<tree::Literal>(call.arguments[i]->node))
          others_.push_back(function->parameters[i]);
      }
    };
    if (const tree::Function* known = callees_[tree::VariableOf(call.callee)]) return link(known);
    for (const tree::Function* function : functions_) {
      if (function->parameters.size() == call.arguments.size()) link(function);
    }
  }

  ProvenanceAnalysis& analysis_;
  std::unordered_map<const void*, Node> nodes_;
  std::unordered_map<const tree::Variable*, const tree::Function*> callees_;
  std::vector<const tree::Function*> functions_;
  tree::Exprs calls_;
  tree::Exprs texts_;
  std::vector<const void*> records_;
  std::vector<const void*> others_;
  const void* function_ = nullptr;
  const void* block_ = nullptr;
};

ProvenanceAnalysis::ProvenanceAnalysis(const tree::Program& program) {
  Solver(*this).Solve(program);
  FindRowHandles();
}

Provenance ProvenanceAnalysis::Of(const tree::Expr& text) const {
  const auto found = origins_.find(&text);
  if (found == origins_.end() || (found->second & kFromRecord) == 0) return Provenance::kOther;
  return found->second == kFromRecord ? Provenance::kRecord : Provenance::kEither;
}

std::vector<const Type*> ProvenanceAnalysis::RowTypes(std::string_view format) const {
  std::vector<const Type*> types;
  for (const tree::Expr* conversion : conversions_) {
    if (FormatNameOf(*conversion) == format && Of(SubjectOf(*conversion)) != Provenance::kOther)
      types.push_back(&conversion->type->plain());
  }
  return types;
}

bool ProvenanceAnalysis::IsOnlyConverted(std::span<const std::string_view> formats) const {
  const auto converts_input = [&](const tree::Expr* conversion) {
    return IsInput(SubjectOf(*conversion)) &&
           std::ranges::count(formats, FormatNameOf(*conversion)) != 0;
  };
  return static_cast<size_t>(std::ranges::count_if(conversions_, converts_input)) == uses_of_input_;
}

void ProvenanceAnalysis::FindRowHandles() {
  for (const tree::Expr* conversion : conversions_) {
    const Format* const format = FindFormat(FormatNameOf(*conversion));
    if (format != nullptr && !format->columnar) continue;
    if (format == nullptr || !IsInput(SubjectOf(*conversion))) return row_handles_.clear();
    row_handles_.insert(&SubjectOf(*conversion));
  }
}

}  // namespace szl
