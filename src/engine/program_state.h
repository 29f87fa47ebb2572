// The inside of a Program, which Machines share.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "check/front_end.h"
#include "engine/machine.h"
#include "engine/native_tier.h"
#include "engine/program.h"
#include "ir/module.h"
#include "lower/lower.h"

namespace szl {

struct Program::State {
  State(std::unique_ptr<CheckedProgram> checked_program, LibraryOptions library_options,
        const EngineOptions& engine_options);

  const std::unique_ptr<CheckedProgram> checked;
  const LibraryOptions library;
  const EngineOptions options;
  const lower::Facts facts;
  lower::StaticSlots static_slots;
  const std::unique_ptr<ir::Module> module;
  NativeTier native_tier;

  // The first Machine writes these, and then they are read-only.
  std::mutex initialization_mutex;
  bool is_initialized = false;
  std::optional<Fault> initialization_fault;
  std::vector<TableDeclaration> tables;
  std::vector<Value> statics;
  Heap statics_heap;
  std::vector<std::shared_ptr<void>> statics_routine_states;  // Statics may view their data.
};

}  // namespace szl
