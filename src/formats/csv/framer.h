#pragma once

#include <memory>

#include "formats/format.h"

namespace szl {

// For CSV and TSV. `source` has the separator, the dialect and any header.
std::unique_ptr<Framer> NewCsvFramer(const InputSource& source, const FormatOptions& options);

}  // namespace szl
