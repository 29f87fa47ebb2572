// What the commands that run a program share: they hand a JobSpec to a Driver, and print what it
// has to say.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/status.h"
#include "cli/flags.h"
#include "driver/driver.h"

namespace szl {

// The program is that of -e or --program, or else the first operand. The other operands are inputs.
Result<JobSpec> SpecOfProgram(const CommandLine& line);

// Prints the compiler's warnings and errors, and what the --print_... flags ask for.
Result<std::unique_ptr<Driver>> PrepareJob(const Flags& flags, JobSpec spec,
                                           bool shows_warnings = true);

// Prints the job's failure, if it has one. The report belongs to the driver.
Result<const JobReport*> AwaitReport(Driver& driver);

void PrintNotices(std::span<const std::string> notices);

}  // namespace szl
