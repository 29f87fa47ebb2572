#pragma once

#include <span>
#include <string>
#include <vector>

#include "syntax/diagnostics.h"
#include "syntax/source.h"
#include "syntax/token.h"

namespace szl {

struct LoadedProgram {
  std::vector<Token> tokens;       // The last, and only the last, is kEnd.
  std::vector<std::string> paths;  // Of the files that were read.
  bool is_whole = true;            // False if a file could not be.
};

// Reads `files` in order. An `include` or `proto` clause is replaced by the tokens that it stands
// for, or by nothing if its file has been read already. Without `may_include`, it is an error.
LoadedProgram Load(std::span<const SourceFile> files, const std::vector<std::string>& include_paths,
                   Sources& sources, Diagnostics& diagnostics, bool may_include = true);

}  // namespace szl
