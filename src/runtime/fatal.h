#pragma once

#include <string>

namespace szl {

// Thrown to stop a running program for good: a failed assert(), no memory, a table that cannot be
// written. Neither def() nor --ignore_undefs catches it. The engine does, and adds the place in the
// program. It is an exception so that generated code needs no test after each call.
struct FatalError {
  std::string message;
};

}  // namespace szl
