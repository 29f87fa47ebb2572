#pragma once

#include <string>
#include <string_view>

namespace szl {

// Any bytes, made fit for a message: in quotes, cut short, and with nothing that a terminal obeys.
std::string QuotedExcerpt(std::string_view bytes);

}  // namespace szl
