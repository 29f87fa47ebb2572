#pragma once

#include <memory>
#include <vector>

#include "api/shared_destinations.h"
#include "engine/program.h"
#include "sawzall/executable.h"

namespace szl {

struct ExecutableState {
  std::vector<sawzall::Diagnostic> diagnostics;
  std::vector<sawzall::TableInfo> tables;
  std::unique_ptr<Program> program;  // Null if a diagnostic is an error.
  mutable SharedDestinations destinations;
};

}  // namespace szl
