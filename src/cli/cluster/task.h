// Which part of a job's input `szl map` has, by its flags or else by Hadoop Streaming's
// environment.
#pragma once

#include <cstdint>
#include <string>

#include "cli/flags.h"
#include "engine/program.h"
#include "job/options.h"

namespace szl {

Task TaskOf(const Flags& flags);

// What a task needs if it is to start in the middle of a file. The names are those of
// JobOptions.java.
enum class Splitting : uint8_t {
  kLines,   // Nothing more than its own lines.
  kRunOn,   // The lines after them too, since a record may have several.
  kHeader,  // Those, and the start of the file.
  // The file cannot be split: a task could not find or interpret its records, or number them.
  kNone,
};
Splitting SplittingOf(const InputOptions& input, const Program& program);

// Whether the flags give a task that starts in the middle of a file all that it needs.
bool CanReadPart(const Flags& flags, Splitting splitting);

// Files are ordered by --task_index. Without it, their names are used instead, both to sort their
// output and to give each a different seed for sampling.
std::string PlaceAmongTasks(const Flags& flags, const Task& task, const std::string& first_input);
uint64_t SeedOfTask(const Flags& flags, const Task& task);

}  // namespace szl
