// What a name in a program is made of: `_`, and the letters, marks and digits of any script.
#pragma once

#include <cstddef>
#include <string_view>

namespace szl {

// The size of the run of such characters that starts `bytes`.
size_t SizeOfWord(std::string_view bytes);

// Whether the first character can start a name, as a digit or a mark cannot.
bool StartsName(std::string_view bytes);

inline bool IsWord(std::string_view bytes) { return SizeOfWord(bytes) == bytes.size(); }
inline bool IsName(std::string_view bytes) { return StartsName(bytes) && IsWord(bytes); }

}  // namespace szl
