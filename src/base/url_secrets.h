// A program or a query may name a signed URL, and its text is shown in errors and saved.
#pragma once

#include <string>
#include <string_view>

namespace szl {

// The text with a star for each byte of the password and the query of any URL in it.
std::string MaskUrlSecrets(std::string_view text);

// For text that is kept only to be compared with a later one. A password or a signature is left
// out, so that it may be renewed, and any other query becomes its hash.
std::string DigestUrlSecrets(std::string_view text);

}  // namespace szl
