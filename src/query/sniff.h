// Guesses a file's format from its first bytes.
#pragma once

#include "input/sampled_file.h"

namespace szl {

// Sets the format of `options`, and perhaps their `json_root`. Returns false if the file has no
// text to judge by.
Result<bool> SniffFormat(const SampledFile& file, InputOptions& options);

}  // namespace szl
