// What a job records of itself, and what it checks of the results that it resumes.
#pragma once

#include <string>
#include <vector>

#include "engine/program.h"
#include "input/logs/ledger.h"
#include "job/options.h"
#include "results/lineage.h"

namespace szl {

// The program without its comments and layout, and the settings that change what it counts.
std::string DescribeProgram(const Program& program, const JobOptions& options);

// A job that resumes another goes on under its id, and with its counts.
JobRecord StartJobRecord(const Program& program, const JobOptions& options);

// What the results of the job say of themselves, as far as it has come.
Lineage LineageOf(const Program& program, const JobOptions& options, JobRecord record);

std::vector<JobRecord::Input> InputsOf(const Ledger& ledger);

// Fails, with the difference, unless `options.resumed` was counted by this program in this zone.
Status CheckCanResume(const Program& program, const JobOptions& options, bool accepts_changes);

}  // namespace szl
