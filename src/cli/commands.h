// What `szl` can be asked to do. To add a command, write its function and a line in commands.cc;
// to add a flag, a line in driver/options.def or flags.def.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "cli/flags.h"
#include "os/standard_streams.h"

namespace szl {

struct Command {
  std::string_view name;  // Empty for plain `szl`.
  std::string_view operands;
  std::string_view summary;
  OptionGroups flags;  // Besides kGeneral.
  // The operands no longer hold the command's name. A failure is printed as "szl: error: ...".
  Status (*run)(const CommandLine& line);
};

std::span<const Command> AllCommands();

// "szl run"
std::string FullName(const Command& command);

// Runs szl, and returns its exit status. `arguments` does not include the executable's name.
int Main(std::span<const std::string_view> arguments);

}  // namespace szl
