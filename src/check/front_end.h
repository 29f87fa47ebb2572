// From source text to a checked program.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "check/tree.h"
#include "intrinsics/call_site.h"
#include "syntax/diagnostics.h"
#include "syntax/source.h"

namespace szl {

struct FrontEndOptions {
  std::vector<std::string> include_paths;
  LibraryOptions library;
  // By name, the text of new initial values for top-level statics: what --set gives.
  std::map<std::string, std::string> settings;
  bool may_include = true;  // Whether `include` and `proto` clauses may read their files.
};

// Completes the registry of intrinsics. CheckProgram calls it.
void LoadIntrinsics();

struct CheckedProgram {
  Sources sources;
  std::vector<Diagnostic> diagnostics;  // In source order.
  bool ok = false;                      // No diagnostic is an error, and `tree` is whole.
  tree::Program tree;

  std::vector<std::string> files_read;  // The program's files, includes and protos, as opened.
  std::string printed_source;           // All of them as one tidy text.
  std::map<std::string, std::string> settings;  // Those of the options.
  std::map<std::string, const tree::Variable*> settable_statics;
  // The places where the tree has the constant value of a variable, and not the variable.
  std::vector<std::pair<Span, const tree::Variable*>> folded_uses;
  std::vector<const Type*> named_tuples;  // In the order that their declarations end.
  const Type* input_proto = nullptr;      // The first of those that `input` is decoded as.
};

// The files are one program, read in order.
std::unique_ptr<CheckedProgram> CheckProgram(const std::vector<SourceFile>& files,
                                             const FrontEndOptions& options);

}  // namespace szl
