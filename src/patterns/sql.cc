#include "patterns/sql.h"

#include <algorithm>
#include <array>

#include "patterns/characters.h"

namespace szl::patterns {
namespace {

// A statement has the first word, and the second within so many bytes after it.
struct Opening {
  std::string_view first;
  std::string_view second;
  size_t reach;
};

constexpr size_t kNextWord = 12;
constexpr size_t kFar = 1 << 16;
constexpr auto kOpenings = std::to_array<Opening>({{"SELECT", "FROM", kFar},
                                                   {"INSERT", "INTO", kNextWord},
                                                   {"UPDATE", "SET", 128},
                                                   {"DELETE", "FROM", kNextWord},
                                                   {"WITH", "SELECT", 256},
                                                   {"select", "from", kFar},
                                                   {"insert", "into", kNextWord},
                                                   {"update", "set", 128},
                                                   {"delete", "from", kNextWord},
                                                   {"with", "select", 256}});

bool IsWholeWord(std::string_view text, size_t start, size_t size) {
  return (start == 0 || !Is(text[start - 1], kInWord)) &&
         (start + size == text.size() || !Is(text[start + size], kInWord));
}

size_t FindWord(std::string_view text, std::string_view word) {
  size_t at = text.find(word);
  while (at != std::string_view::npos && !IsWholeWord(text, at, word.size()))
    at = text.find(word, at + 1);
  return at;
}

}  // namespace

size_t FindSql(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  size_t start = std::string_view::npos;
  for (const Opening& opening : kOpenings) {
    const size_t at = FindWord(line, opening.first);
    if (at >= start) continue;
    // In lower case these are English too, unless they open the message or follow a label.
    if (opening.first[0] >= 'a' && at != 0 && !line.substr(0, at).ends_with(": ")) continue;
    const std::string_view rest = text.substr(at + opening.first.size(), opening.reach);
    if (FindWord(rest, opening.second) != std::string_view::npos) start = at;
  }
  return start;
}

}  // namespace szl::patterns
