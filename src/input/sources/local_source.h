#pragma once

#include <memory>

#include "input/sources/source.h"

namespace szl {

// This machine's files and pipes. The path "-" is standard input.
const Source& LocalSource();

// Takes the rest of `file`, from its offset on, and leaves that offset at the end.
std::shared_ptr<StoredFile> AsStoredFile(File file);

}  // namespace szl
