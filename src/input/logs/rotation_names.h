// What the names of files say of rotation. All of these work on the text of paths alone.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace szl {

// `logs/app.log.1.gz` gives `logs/app.log.1`.
std::string_view WithoutCompressionSuffix(std::string_view path);

// The path without the suffixes that only rotation adds: `app.log.1.gz`, `app.log.old` and
// `app.log-20250314` give `app.log`. `worker-2` stays as it is.
std::string_view UnrotatedPath(std::string_view path);

// The paths after which a copy or a rotated file at `path` may have been named, in its own folder
// and the one above. `app.log.bak`, `app-2.log` and `app20250314.log` may all come from `app.log`.
std::vector<std::string> PossibleOriginals(std::string_view path);

// With its last slash. Empty if `path` has none.
std::string_view FolderPart(std::string_view path);
std::string_view NamePart(std::string_view path);

}  // namespace szl
