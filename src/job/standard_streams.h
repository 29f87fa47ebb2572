// Standard output and standard error, unbuffered, and a status line that gets out of their way.
// Any thread may call these.
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"

namespace szl {

Status PrintOut(std::string_view text);

// Returns false on failure, which matters only if the text was a program's output.
bool PrintErr(std::string_view text);

// The failure of a step that has already said why on standard error.
inline Status AlreadyReported() { return Status::Error(""); }

// "szl: error: ...\n", or nothing for AlreadyReported(). A message may quote a record, so its
// control characters are escaped.
std::string RenderError(const Status& failure);

// Shows `text` on the last line of the terminal that is standard error, until the next call or
// until something is printed there. Empty text clears it.
void ShowStatus(std::string_view text);

}  // namespace szl
