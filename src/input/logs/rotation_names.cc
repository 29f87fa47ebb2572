#include "input/logs/rotation_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace szl {
namespace {

constexpr std::string_view kCompressionSuffixes[] = {".gz", ".zst", ".bz2",    ".xz",      ".lzma",
                                                     ".lz", ".lz4", ".snappy", ".deflate", ".Z"};

// A dot and a number, or a date after any separator.
bool IsRotationSuffix(std::string_view suffix) {
  if (suffix == ".old") return true;
  return suffix.find_first_not_of("0123456789._-T:") == std::string_view::npos &&
         std::ranges::count_if(suffix, absl::ascii_isdigit) >= (suffix.starts_with('.') ? 1 : 6);
}

// `app20250314.log` and `2025-03-14-app.log` give `app.log`.
std::string WithoutDate(std::string_view name) {
  constexpr ptrdiff_t kFewestDigits = 6;
  const size_t start = std::min(name.find_first_of("0123456789"), name.size());
  size_t end = std::min(name.find_first_not_of("0123456789._-", start), name.size());
  if (start != 0 && name[end - 1] == '.') --end;  // The extension keeps its dot.
  if (std::ranges::count_if(name.substr(start, end - start), absl::ascii_isdigit) < kFewestDigits)
    return std::string(name);
  return std::string(name.substr(0, start)).append(name.substr(end));
}

}  // namespace

std::string_view FolderPart(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }
std::string_view NamePart(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view WithoutCompressionSuffix(std::string_view path) {
  for (const std::string_view suffix : kCompressionSuffixes) {
    if (path.ends_with(suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

std::string_view UnrotatedPath(std::string_view path) {
  path = WithoutCompressionSuffix(path);
  for (size_t at = FolderPart(path).size();
       (at = path.find_first_of("._-", at + 1)) != std::string_view::npos;) {
    if (IsRotationSuffix(path.substr(at))) return path.substr(0, at);
  }
  return path;
}

std::vector<std::string> PossibleOriginals(std::string_view path) {
  const std::string folder(FolderPart(path));
  const std::string above(FolderPart(std::string_view(folder).substr(0, folder.size() - 1)));
  const std::string_view name = NamePart(path);
  const std::string_view stem = WithoutCompressionSuffix(name);
  const size_t extension = stem.rfind('.');

  std::vector<std::string> names;
  for (size_t at = 0; (at = name.find_first_of("._-~", at + 1)) != std::string_view::npos;) {
    names.emplace_back(name.substr(0, at));
    if (extension != std::string_view::npos && at < extension && absl::ascii_isdigit(name[at + 1]))
      names.push_back(names.back() + std::string(stem.substr(extension)));
  }
  if (const std::string undated = WithoutDate(stem);
      !undated.empty() && undated != stem && std::ranges::count(names, undated) == 0)
    names.insert(names.begin(), undated);
  std::vector<std::string> paths;
  for (const std::string* place : {&folder, &above}) {
    for (auto original = names.rbegin(); original != names.rend(); ++original)
      paths.push_back(*place + *original);
  }
  return paths;
}

}  // namespace szl
