#pragma once

#include <string>
#include <string_view>

namespace szl {

// Whether the path starts with http:// or https://.
bool IsWebUrl(std::string_view path);
// Whether it is such a URL, or starts with s3://, gs:// or az://.
bool IsUrl(std::string_view path);

// A URL as it may be shown or saved: without its password, query and fragment. Any other path is
// left as it is.
std::string WithoutSecrets(std::string_view path);

}  // namespace szl
