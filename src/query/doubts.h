// The notices of a query: where what it guessed, or what it says, may not be what was meant.
#pragma once

#include <string>

#include "base/notices.h"
#include "query/plan.h"

namespace szl::query {

void NoteDoubts(Plan& plan, Notices& notices);

// `place` is where in the query's `text` two ints are divided.
void NoteIntDivision(const std::string& text, const Query& query, Span place, Notices& notices);

}  // namespace szl::query
