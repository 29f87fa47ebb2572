// The command line, in the syntax of Google's szl: -flag or --flag, --noflag, `=value` or a
// separate value, anywhere among the operands until `--`. The flags are listed in
// driver/options.def and flags.def.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "driver/job_spec.h"

namespace szl {

struct Flags : JobSpec {
#define SZL_OPTION(group, type, name, initial, value_name, help) type name = initial;
#define SZL_IGNORED_FLAG(name, takes_value)
#include "cli/flags.def"
#undef SZL_OPTION
#undef SZL_IGNORED_FLAG
};

using FlagInfo = OptionInfo<Flags>;

std::span<const FlagInfo> AllFlags();

struct CommandLine {
  struct GivenFlag {
    const FlagInfo* info;
    std::string value;  // "true" or "false" for a bare switch.
    // The value was a separate argument and an operand follows, as when a shell glob supplied both.
    bool leads_operands = false;
  };

  Flags flags;
  std::vector<GivenFlag> given;  // In order, to pass on to another szl. Ignored flags are left out.
  std::vector<std::string> operands;
  // The first operand follows -e or --program, so it names an input even if it is "run".
  bool starts_with_program = false;
};

// `arguments` does not include the name of the executable.
Result<CommandLine> ParseCommandLine(std::span<const std::string_view> arguments);

}  // namespace szl
