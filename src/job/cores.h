#pragma once

namespace szl {

// How many threads can run at once, given the process's affinity and its control group's quota.
int AvailableCores();

}  // namespace szl
