// Tells from its first bytes how a file was saved. Its name is no guide: logs are rotated to names
// like `access.log.2`, and pipes have none.
#pragma once

#include <memory>

#include "base/status.h"
#include "input/options.h"
#include "input/stream.h"

namespace szl {

struct Content {
  std::unique_ptr<PeekableStream> stream;  // Past any byte order mark.
  bool is_decoded = false;                 // If not, the stream's positions are the file's.
};

// Undoes compression and --encoding. Fails for a form that would be misread as records.
Result<Content> Recognize(std::unique_ptr<Stream> file, const InputOptions& options);

}  // namespace szl
