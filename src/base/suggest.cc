#include "base/suggest.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace szl {
namespace {

bool SameLetter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

// Counts insertions, deletions, substitutions and swaps of neighbours, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution = previous[j - 1] + (SameLetter(a[i - 1], b[j - 1]) ? 0 : 1);
      row[j] = std::min({substitution, previous[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && SameLetter(a[i - 1], b[j - 2]) && SameLetter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> NearestName(std::string_view name,
                                            std::span<const std::string_view> candidates) {
  constexpr size_t kLongestName = 100;  // The distance takes quadratic time.
  if (name.size() > kLongestName) return std::nullopt;

  std::optional<std::string_view> nearest;
  size_t limit = (name.size() + 1) / 3 + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() >= name.size() + limit || name.size() >= candidate.size() + limit)
      continue;
    if (const size_t distance = EditDistance(name, candidate); distance < limit) {
      nearest = candidate;
      limit = distance;
    }
  }
  return nearest;
}

}  // namespace szl
