#include "base/url.h"

namespace szl {

bool IsWebUrl(std::string_view path) {
  return path.starts_with("http://") || path.starts_with("https://");
}

bool IsUrl(std::string_view path) {
  return path.starts_with("s3://") || path.starts_with("gs://") || path.starts_with("az://") ||
         IsWebUrl(path);
}

std::string WithoutSecrets(std::string_view path) {
  constexpr size_t kNone = std::string_view::npos;
  if (!IsUrl(path)) return std::string(path);
  const bool is_web = IsWebUrl(path);
  const std::string_view scheme = path.substr(0, path.find("//") + 2);
  std::string_view rest = path.substr(scheme.size());

  // In `user:pass/word@host`, the unescaped `/` makes `pass` look like a port. No port has letters,
  // so all up to the `@` is a secret.
  const std::string_view start = rest.substr(0, rest.find_first_of("/?#"));
  if (const size_t colon = start.rfind(':');
      is_web && colon != kNone && start.find_first_of("@]") == kNone &&
      start.find_first_not_of("0123456789", colon + 1) != kNone)
    rest.remove_prefix(rest.find('@') + 1);

  // In a bucket, `?` is a wildcard or a part of a key, unless a signature follows.
  const size_t query = rest.find_first_of(is_web ? "?#" : "?");
  if (is_web || rest.find("sig=", query) != kNone || rest.find("Signature=", query) != kNone)
    rest = rest.substr(0, query);

  // Azure's `container@account` has no secret. AWS's secret keys may have slashes.
  const std::string_view host = rest.substr(0, rest.find('/'));
  if (is_web) {
    rest.remove_prefix(host.rfind('@') + 1);
  } else if (host.find(':') != kNone) {
    rest.remove_prefix(rest.find('@') + 1);
  }
  return std::string(scheme).append(rest);
}

}  // namespace szl
