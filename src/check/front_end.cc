#include "check/front_end.h"

#include "check/constructs.h"
#include "input/intrinsics.h"
#include "syntax/loader.h"
#include "syntax/parse.h"
#include "syntax/printer.h"

namespace szl {
namespace {

void Check(const ast::Program& syntax, const FrontEndOptions& options, Diagnostics& diagnostics,
           CheckedProgram& program) {
  check::CheckContext context(program, options, diagnostics);
  context.syntax = &syntax;
  context.at = {.frame = &context.frames.emplace_back(), .block = &program.tree.main};

  check::Scope predeclared;
  check::Scope outermost;
  context.scopes.push_back(&predeclared);
  Predeclare(context, outermost);
  context.scopes.push_back(&outermost);
  CheckStatements(context, syntax.body);
  CheckTableColumns(context);
  CheckSettingsAreUsed(context);
  CheckEscapes(context);
  CheckFinallyBlocks(context);
  CheckStaticOrder(context);
}

}  // namespace

void LoadIntrinsics() { AddBuiltInIntrinsics(InputIntrinsics()); }

std::unique_ptr<CheckedProgram> CheckProgram(const std::vector<SourceFile>& files,
                                             const FrontEndOptions& options) {
  LoadIntrinsics();
  auto program = std::make_unique<CheckedProgram>();
  program->settings = options.settings;
  Diagnostics diagnostics(program->sources);
  LoadedProgram loaded =
      Load(files, options.include_paths, program->sources, diagnostics, options.may_include);
  const ast::Program syntax = Parse(loaded.tokens, diagnostics);
  // With a file missing, each name from it would be one more error.
  if (loaded.is_whole) Check(syntax, options, diagnostics, *program);

  program->ok = diagnostics.error_count() == 0;
  program->diagnostics = diagnostics.Take();
  program->files_read = std::move(loaded.paths);
  program->printed_source =
      PrintSource(std::span(loaded.tokens).first(loaded.tokens.size() - 1), syntax.line_breaks);
  return program;
}

}  // namespace szl
