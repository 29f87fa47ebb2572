// The state of the checker. It makes one pass over the syntax tree, since everything is declared
// before it is used. A faulty expression gets ErrorType(), which all later checks pass in silence.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "check/builder.h"
#include "check/front_end.h"
#include "check/tree.h"
#include "syntax/ast.h"
#include "syntax/diagnostics.h"

namespace szl::check {

struct Symbol;

// What owns variables: the main program, a function, or the initializer of a static.
struct Frame {
  Frame* outer = nullptr;
  int level = 1;
  const tree::Function* function = nullptr;
  // Of the outer variables that are used within this frame, the one that is declared furthest in.
  const Symbol* captured = nullptr;
};

// What a name stands for.
struct Symbol {
  enum class Role : uint8_t { kType, kVariable, kConstant, kField, kIntrinsic };

  Role role;
  std::string name;
  Span span;
  const Type* type = nullptr;  // Null until the declaration has said.

  const Intrinsic* intrinsic = nullptr;
  size_t field = 0;
  const tree::Expr* value = nullptr;  // If not null, what each use is replaced by.

  tree::Variable* variable = nullptr;
  const Frame* frame = nullptr;  // Null if it is the same for all records.
  int static_depth = 0;
  int repeat_depth = 0;
  int assignments = 0;  // Those seen so far.
  bool starts_undefined = false;
  bool is_quantifier = false;
  bool is_unbound = false;  // An `all` quantifier, in the body of its `when`.
};

struct Scope {
  std::map<std::string_view, Symbol*> symbols;
  const Type* tuple = nullptr;  // If these are its members.
};

// The parts of a table type that are code.
struct TableCode {
  const tree::Expr* parameter = nullptr;
  const Symbol* destination = nullptr;
  const Symbol* format = nullptr;
};

struct Signature {
  const Type* function;
  size_t required;
  bool is_variadic;
};

// Where the checker is. Constructs change it for their parts, with a Detour.
struct Position {
  Frame* frame = nullptr;
  tree::Block* block = nullptr;  // Receives statements.
  int static_depth = 0;          // How many initializers of statics are around.
  int repeat_depth = 0;          // How many loops and functions are around.
  const tree::Stmt* break_target = nullptr;
  const tree::Stmt* continue_target = nullptr;
  const Type** block_expr_type = nullptr;  // The first `result` sets it.
  const Type* subscripted = nullptr;       // What `$` measures.
  bool expects_undefined = false;
  bool is_in_place = false;  // In what is assigned to, outside its subscripts.
  bool is_in_finally = false;
};

struct CheckContext {
  CheckContext(CheckedProgram& output, const FrontEndOptions& options, Diagnostics& diagnostics)
      : output(output), options(options), diagnostics(diagnostics), build(output.tree) {}

  // Reports an error, and returns an expression to stand for what was wrong.
  template <class... Args>
  const tree::Expr* Error(Span span, fmt::format_string<const Args&...> pattern,
                          const Args&... args) {
    diagnostics.Error(span, pattern, args...);
    return build.Error(span);
  }

  std::string_view Text(Span span) const { return output.sources.Text(span); }
  std::string Quote(Span span) const { return Excerpt(Text(span)); }
  bool IsPredeclaring() const { return scopes.size() == 1; }
  bool IsAtTopLevel() const { return scopes.size() == 2; }
  // Whether it is one of the variables that the main program has for each record.
  bool IsOfRecord(const Symbol& symbol) const { return symbol.frame == &frames.front(); }
  TypePool& types() { return output.tree.types; }

  void Append(const tree::Stmt* stmt) const { at.block->push_back(stmt); }
  void Append(Span span, decltype(tree::Stmt::node) node) {
    Append(build.Stmt(span, std::move(node)));
  }

  CheckedProgram& output;
  const FrontEndOptions& options;
  Diagnostics& diagnostics;
  Builder build;
  const ast::Program* syntax = nullptr;

  Position at;
  std::vector<Scope*> scopes;  // The first holds the predeclared names, apart from intrinsics.

  // Comparing these before and after checking some code tells what it does.
  int record_uses = 0;  // Of what may differ between records: variables that are not static.
  int calls = 0;        // Of the program's own functions.
  int broken_statements = 0;

  std::deque<Frame> frames;
  std::deque<Symbol> symbols;
  std::unordered_map<const tree::Variable*, Symbol*> variable_symbols;
  std::unordered_map<const Type*, Scope> members;
  std::unordered_map<const Type*, int> type_heights;
  std::unordered_map<const ast::TypeExpr*, Type*> announced_tuples;
  std::unordered_map<const Type*, TableCode> table_code;
  std::unordered_map<std::string_view, Span> table_names;
  std::unordered_map<const tree::Variable*, size_t> table_numbers;  // In tree::Program::tables.
  std::vector<std::pair<const Type*, Span>> flattened_columns;
  std::unordered_map<const Intrinsic*, std::vector<Signature>> signatures;
};

// Puts the position and the scopes back as they were, when it ends.
class Detour {
 public:
  explicit Detour(CheckContext& context)
      : context_(context), position_(context.at), scope_count_(context.scopes.size()) {}
  Detour(const Detour&) = delete;
  ~Detour() {
    context_.at = position_;
    context_.scopes.resize(scope_count_);
  }

  void OpenScope() { context_.scopes.push_back(&scope_); }

  // No jump leaves a frame, and `$` does not reach into one.
  Frame& OpenFrame(const tree::Function* function) {
    Frame& frame = context_.frames.emplace_back(
        Frame{.outer = position_.frame, .level = position_.frame->level + 1, .function = function});
    context_.at = {.frame = &frame,
                   .block = position_.block,
                   .static_depth = position_.static_depth,
                   .repeat_depth = position_.repeat_depth + 1,
                   .is_in_finally = position_.is_in_finally};
    return frame;
  }

  // For code that runs once, before any record.
  void EnterStaticInitializer() {
    OpenFrame(nullptr);
    ++context_.at.static_depth;
    context_.at.is_in_finally = false;
  }

 private:
  CheckContext& context_;
  const Position position_;
  const size_t scope_count_;
  Scope scope_;
};

}  // namespace szl::check
