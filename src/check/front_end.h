// From source text to a checked program.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/tree.h"
#include "intrinsics/call_site.h"
#include "syntax/source.h"

namespace szl {

struct SourceFile {
  std::string path;
  std::optional<std::string> text;  // If absent, it is read from the path.
};

struct FrontEndOptions {
  std::vector<std::string> include_paths;
  LibraryOptions library;
};

struct Diagnostic {
  enum class Severity : uint8_t { kError, kWarning } severity;
  Span span;
  std::string message;
  std::string rendered;  // Ready to print, with the source line and any notes.
};

struct CheckedProgram {
  Sources sources;
  std::vector<Diagnostic> diagnostics;  // In source order.
  bool ok = false;                      // No diagnostic is an error, and `tree` is whole.
  tree::Program tree;
};

// The files are one program, read in order.
std::unique_ptr<CheckedProgram> CheckProgram(const std::vector<SourceFile>& files,
                                             const FrontEndOptions& options);

}  // namespace szl
