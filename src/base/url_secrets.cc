#include "base/url_secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

#include "base/url.h"

namespace szl {
namespace {

// Replaces each password, with its user, and each query by `replace(secret, is_query)`.
std::string ReplaceUrlSecrets(std::string_view text, auto replace) {
  std::string out;
  for (size_t mark = 0; (mark = text.find("://")) != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(" \t\r\n\"'`", mark), text.size());
    size_t start = mark;
    while (start > 0 && mark - start < 5 && !IsUrl(text.substr(start))) --start;
    const std::string_view url = text.substr(start, end - start);
    const std::string plain = WithoutSecrets(url);
    const size_t host = mark + 3;
    const std::string_view kept = std::string_view(plain).substr(host - start);
    const std::string_view rest = text.substr(host, end - host);
    const size_t at = rest.starts_with(kept) ? 0 : rest.find('@' + std::string(kept)) + 1;
    out += text.substr(0, host);
    if (at != 0) out += replace(rest.substr(0, at - 1), false) + '@';
    out += kept;
    if (const std::string_view query = rest.substr(at + kept.size()); !query.empty())
      out += query[0] + replace(query.substr(1), true);
    text.remove_prefix(end);
  }
  return out.append(text);
}

bool IsSignedQuery(std::string_view query) {
  std::string lower(query);
  std::ranges::transform(lower, lower.begin(), [](uint8_t c) { return std::tolower(c); });
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"sig=", "signature=", "token=", "key="},
      [&](std::string_view name) { return lower.find(name) != std::string::npos; });
}

// FNV-1a, which is the same in every build.
uint64_t HashOfQuery(std::string_view query) {
  uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const uint8_t byte : query) hash = (hash ^ byte) * 0x100'0000'01b3;
  return hash;
}

}  // namespace

std::string MaskUrlSecrets(std::string_view text) {
  return ReplaceUrlSecrets(
      text, [](std::string_view secret, bool) { return std::string(secret.size(), '*'); });
}

std::string DigestUrlSecrets(std::string_view text) {
  return ReplaceUrlSecrets(text, [](std::string_view secret, bool is_query) {
    return !is_query || IsSignedQuery(secret) ? "" : fmt::format("{:016x}", HashOfQuery(secret));
  });
}

}  // namespace szl
