// A function refers to the variables around it, and they live only as long as their frame. So a
// function must not be returned from that frame, or stored in a variable that outlives it.
//
// We find the function literals that each variable and each function's result may hold, by walking
// the program until no set grows. An array, map or tuple holds whatever any part of it does.
#include <algorithm>
#include <set>

#include "check/constructs.h"
#include "check/walk.h"
#include "types/equality.h"
#include "types/search.h"

namespace szl::check {
namespace {

// Indices of CheckContext::frames, which keeps messages in a steady order.
using Functions = std::set<size_t>;

bool Encloses(const Frame* outer, const Frame* inner) {
  while (inner != nullptr && inner != outer) inner = inner->outer;
  return inner != nullptr;
}

struct Flow {
  std::unordered_map<const tree::Function*, size_t> frame_of;
  std::unordered_map<const tree::Variable*, Functions> held;
  std::unordered_map<size_t, Functions> returned;
  std::unordered_map<size_t, Functions> called;
};

// Finds the functions that an expression's value may hold.
class Origins : public tree::Walker {
 public:
  static Functions Of(const tree::Expr& expr, const CheckContext& context, Flow& flow) {
    Origins origins(context, flow);
    origins.Visit(expr);
    std::erase_if(origins.found_, [&](size_t frame) {
      const Type& type = *context.frames[frame].function->type;
      return !AnyPart(*expr.type,
                      [&](const Type& part) { return SameTypeIgnoringProto(part, type); });
    });
    return std::move(origins.found_);
  }

 private:
  Origins(const CheckContext& context, Flow& flow) : context_(context), flow_(flow) {}

  void Visit(const tree::Expr& expr) override {
    if (!AnyPart(*expr.type, [](const Type& part) { return part.kind == Kind::kFunction; })) return;
    if (const auto* literal = std::get_if<tree::FunctionLiteral>(&expr.node)) {
      found_.insert(flow_.frame_of.at(literal->function));
    } else if (const auto* reference = std::get_if<tree::VariableRef>(&expr.node)) {
      Add(flow_.held[reference->variable]);
    } else if (const auto* call = std::get_if<tree::Call>(&expr.node)) {
      for (const size_t callee : Of(*call->callee, context_, flow_)) Add(flow_.returned[callee]);
    } else {
      VisitParts(expr);
    }
  }

  // Within `?{ ... }`, only `result` gives a value.
  void Visit(const tree::Stmt& stmt) override {
    const bool stores = std::holds_alternative<tree::Declare>(stmt.node) ||
                        std::holds_alternative<tree::Assign>(stmt.node) ||
                        std::holds_alternative<tree::Evaluate>(stmt.node);
    if (!stores) VisitParts(stmt);
  }

  void Add(const Functions& functions) { found_.insert(functions.begin(), functions.end()); }

  const CheckContext& context_;
  Flow& flow_;
  Functions found_;
};

class EscapeChecker : public tree::Walker {
 public:
  explicit EscapeChecker(CheckContext& context) : context_(context) {
    for (size_t i = 0; i < context.frames.size(); ++i) {
      flow_.frame_of.emplace(context.frames[i].function, i);
    }
  }

  void Run() {
    while (std::exchange(has_grown_, false)) Walk(context_.output.tree);
    reports_ = true;
    Walk(context_.output.tree);
  }

 private:
  void Visit(const tree::Expr& expr) override {
    const size_t outer = frame_;
    if (const auto* literal = std::get_if<tree::FunctionLiteral>(&expr.node)) {
      frame_ = flow_.frame_of.at(literal->function);
    } else if (const auto* call = std::get_if<tree::Call>(&expr.node)) {
      PassArguments(*call);
    }
    if (const tree::Expr* callee = tree::CalleeOf(expr)) NoteCall(callee);
    VisitParts(expr);
    frame_ = outer;
  }

  void Visit(const tree::Stmt& stmt) override {
    if (const auto* declare = std::get_if<tree::Declare>(&stmt.node)) {
      Store(declare->variable, declare->initializer, stmt.span);
    } else if (const auto* assign = std::get_if<tree::Assign>(&stmt.node)) {
      const tree::Variable* root = tree::RootVariable(*assign->place);
      Store(root, assign->value, stmt.span);
      // A map keeps a new key too.
      if (const auto* element = std::get_if<tree::Index>(&assign->place->node)) {
        Store(root, element->index, stmt.span);
      }
    } else if (const auto* emit = std::get_if<tree::Emit>(&stmt.node)) {
      NoteCall(emit->destination);
      NoteCall(emit->format);
    } else if (const auto* exit = std::get_if<tree::Return>(&stmt.node)) {
      Return(exit->value, stmt.span);
    }
    VisitParts(stmt);
  }

  void NoteCall(const tree::Expr* callee) { flow_.called[frame_].merge(OriginsOf(callee)); }

  void PassArguments(const tree::Call& call) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Functions passed = OriginsOf(call.arguments[i]);
      if (passed.empty()) continue;
      for (const size_t callee : OriginsOf(call.callee)) {
        const auto& parameters = context_.frames[callee].function->parameters;
        if (i >= parameters.size()) continue;
        for (const size_t function : passed) Add(flow_.held[parameters[i]], function);
      }
    }
  }

  void Store(const tree::Variable* variable, const tree::Expr* value, Span span) {
    const auto symbol = context_.variable_symbols.find(variable);
    // Whatever is at hand outlives the variables of the current frame.
    const bool is_local = symbol == context_.variable_symbols.end() ||
                          symbol->second->frame == &context_.frames[frame_];
    for (const size_t function : OriginsOf(value)) {
      const Symbol* captured = context_.frames[function].captured;
      if (is_local || captured == nullptr || Outlives(captured->frame, symbol->second->frame)) {
        Add(flow_.held[variable], function);
      } else if (Report(span, function, fmt::format("be stored in `{}`", variable->name))) {
        return;
      }
    }
  }

  // Whether the `captured` frame of a function at hand lasts as long as `holder`, a frame around
  // the current one. If it recurses, a parameter can bring in a function from a later call of it.
  bool Outlives(const Frame* captured, const Frame* holder) {
    return Encloses(captured, holder) && !(ReceivesFunctions(holder) && Recurses(*captured));
  }

  // Whether one is passed to the current function, or to one between it and `outer`.
  bool ReceivesFunctions(const Frame* outer) {
    for (const Frame* at = &context_.frames[frame_]; at != nullptr && at != outer; at = at->outer) {
      if (at->function == nullptr) continue;
      for (const tree::Variable* parameter : at->function->parameters) {
        if (!flow_.held[parameter].empty()) return true;
      }
    }
    return false;
  }

  bool Recurses(const Frame& frame) {
    if (frame.function == nullptr) return false;
    const size_t start = flow_.frame_of.at(frame.function);
    Functions reached;
    for (std::vector<size_t> pending = {start}; !pending.empty();) {
      const size_t caller = pending.back();
      pending.pop_back();
      for (const size_t callee : flow_.called[caller]) {
        if (reached.insert(callee).second) pending.push_back(callee);
      }
    }
    return reached.contains(start);
  }

  void Return(const tree::Expr* value, Span span) {
    for (const size_t function : OriginsOf(value)) {
      const Symbol* captured = context_.frames[function].captured;
      if (captured == nullptr || !Encloses(&context_.frames[frame_], captured->frame)) {
        Add(flow_.returned[frame_], function);
      } else if (Report(span, function, "be returned")) {
        return;
      }
    }
  }

  bool Report(Span span, size_t function, std::string_view fate) {
    if (!reports_) return false;
    const Frame& frame = context_.frames[function];
    const std::string& name = frame.function->name;
    context_.Error(span, "{} may {} here, and so outlive the `{}` that it uses",
                   name.empty() ? "a function" : "function `" + name + "`", fate,
                   frame.captured->name);
    context_.diagnostics.Note(frame.function->span, "this is the function");
    return true;
  }

  Functions OriginsOf(const tree::Expr* expr) {
    return expr == nullptr ? Functions() : Origins::Of(*expr, context_, flow_);
  }

  void Add(Functions& functions, size_t function) {
    has_grown_ |= functions.insert(function).second;
  }

  CheckContext& context_;
  Flow flow_;
  size_t frame_ = 0;
  bool has_grown_ = true;
  bool reports_ = false;
};

}  // namespace

void CheckEscapes(CheckContext& context) {
  // The main program's variables outlive every function.
  const bool any_can_escape = std::ranges::any_of(context.frames, [](const Frame& frame) {
    return frame.captured != nullptr && frame.captured->frame->outer != nullptr;
  });
  if (any_can_escape) EscapeChecker(context).Run();
}

}  // namespace szl::check
