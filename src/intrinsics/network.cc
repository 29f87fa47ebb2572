// URLs and IP addresses.
#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "codec/percent_escapes.h"
#include "intrinsics/groups.h"
#include "runtime/strings.h"

namespace szl {
namespace {

// Everything before the `?` of a URL, or all of one that has none. A bare query has no such part.
size_t SizeBeforeQuery(std::string_view text) {
  const std::string_view head(text.begin(), std::ranges::find_if(text, [](char c) {
                                return c == '?' || c == '=' || c == '&';
                              }));
  if (text.substr(head.size()).starts_with('?')) return head.size();
  const bool is_url = text.starts_with('/') || head.find("://") != head.npos;
  return is_url ? std::min(text.find('?'), text.size()) : 0;
}

// `part` lies in the string `whole`.
Value DecodedPart(Heap& heap, const Value& whole, std::string_view part, size_t query) {
  std::string buffer;
  const std::string_view decoded = PercentDecode(part, query, buffer);
  if (decoded.data() == part.data()) return Substring(whole, part);
  const Value bytes = CopyBytes(heap, decoded);
  const Value string = DecodeUtf8(heap, bytes);
  heap.Release(bytes);
  return string;
}

void UrlDecode(Context& context, const Value* args, Value& result) {
  const std::string_view text = args[0].text();
  result = DecodedPart(context.heap, args[0], text, SizeBeforeQuery(text));
}

bool UrlParam(Context& context, const Value* args, Value& result) {
  std::string_view query = args[0].text();
  query = query.substr(0, query.find('#'));
  query.remove_prefix(SizeBeforeQuery(query));
  if (query.starts_with('?')) query.remove_prefix(1);
  std::string buffer;
  while (!query.empty()) {
    std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    const std::string_view name = pair.substr(0, pair.find('='));
    if (PercentDecode(name, 0, buffer) != args[1].text()) continue;
    pair.remove_prefix(std::min(name.size() + 1, pair.size()));
    result = DecodedPart(context.heap, args[0], pair, 0);
    return true;
  }
  return context.Undefined("the URL has no parameter {text}", args[1].text());
}

// An IPv4 address is held as IPv6 maps it, as ::ffff:a.b.c.d, so that the two spellings agree.
class IpAddress {
 public:
  static constexpr int64_t kBits = 128;
  static constexpr int64_t kBitsBeforeV4 = 96;

  static std::optional<IpAddress> Parse(std::string_view text) {
    const bool is_v6 = text.find(':') != text.npos;
    if (is_v6) text = text.substr(0, text.find('%'));  // The interface, as in fe80::1%eth0.
    std::array<char, INET6_ADDRSTRLEN> terminated = {};
    if (text.size() >= terminated.size()) return std::nullopt;
    std::ranges::copy(text, terminated.begin());
    IpAddress address;
    uint8_t* const bytes = &address.bytes_[is_v6 ? 0 : kBitsBeforeV4 / 8];
    if (inet_pton(is_v6 ? AF_INET6 : AF_INET, terminated.data(), bytes) != 1) return std::nullopt;
    return address;
  }

  bool operator==(const IpAddress&) const = default;
  bool is_v4() const { return Prefix(kBitsBeforeV4) == IpAddress(); }

  // With all but the first `bits` cleared.
  IpAddress Prefix(int64_t bits) const {
    IpAddress prefix = *this;
    for (uint8_t& byte : prefix.bytes_) {
      byte &= 0xFF00 >> std::clamp<int64_t>(bits, 0, 8);
      bits -= 8;
    }
    return prefix;
  }

  std::string ToString() const {
    std::array<char, INET6_ADDRSTRLEN> text;
    return inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes_[is_v4() ? kBitsBeforeV4 / 8 : 0],
                     text.data(), text.size());
  }

 private:
  std::array<uint8_t, 16> bytes_ = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
};

struct IpNetwork {
  // "10.0.0.0/8", "2001:db8::/32", or one address.
  static std::optional<IpNetwork> Parse(std::string_view text) {
    const size_t slash = text.find('/');
    const std::optional<IpAddress> address = IpAddress::Parse(text.substr(0, slash));
    if (!address) return std::nullopt;
    int64_t bits = IpAddress::kBits;
    if (slash != text.npos) {
      const char* const end = text.data() + text.size();
      uint8_t written = 0;
      const auto [stop, error] = std::from_chars(text.data() + slash + 1, end, written);
      bits = written + (text.find(':') == text.npos ? IpAddress::kBitsBeforeV4 : 0);
      if (error != std::errc() || stop != end || bits > IpAddress::kBits) return std::nullopt;
    }
    return IpNetwork{address->Prefix(bits), bits};
  }

  // "::/0" is all of IPv6, and none of IPv4.
  bool Holds(const IpAddress& address) const {
    return address.Prefix(bits) == prefix && (bits >= IpAddress::kBitsBeforeV4 || !address.is_v4());
  }

  IpAddress prefix;
  int64_t bits;
};

std::optional<IpAddress> ReadAddress(Context& context, const Value& text) {
  const std::optional<IpAddress> address = IpAddress::Parse(text.text());
  if (!address) context.Undefined("{text} is not an IP address", text.text());
  return address;
}

Status ValidateIpIn(const CallSite& site) {
  const std::optional<Constant>& network = site.arguments[1].constant;
  if (!network || IpNetwork::Parse(network->text)) return {};
  return Error("`{}` is not a network such as 10.0.0.0/8 or 2001:db8::/32", network->text);
}

Routine BindIpIn(const CallSite& site) {
  const auto constant = IpNetwork::Parse(site.arguments[1].constant.value_or(Constant()).text);
  return MakeRoutine([constant](Context& context, const Value* args, Value& result) {
    const std::optional<IpNetwork> network = constant ? constant : IpNetwork::Parse(args[1].text());
    if (!network) {
      return context.Undefined("{text} is not a network such as 10.0.0.0/8", args[1].text());
    }
    const std::optional<IpAddress> address = ReadAddress(context, args[0]);
    result = Value::Bool(address && network->Holds(*address));
    return address.has_value();
  });
}

Routine BindIpNet(const CallSite& site) {
  return MakeRoutine(
      [v6_index = site.arguments.size() - 1](Context& context, const Value* args, Value& result) {
        const std::optional<IpAddress> address = ReadAddress(context, args[0]);
        if (!address) return false;
        const int64_t skipped = address->is_v4() ? IpAddress::kBitsBeforeV4 : 0;
        const int64_t bits = args[address->is_v4() ? 1 : v6_index].as_int();
        if (bits < 0 || bits > IpAddress::kBits - skipped) {
          return context.Undefined("the address {text} has no prefix of {0} bits", args[0].text(),
                                   bits);
        }
        result = CopyString(
            context.heap, address->Prefix(skipped + bits).ToString() + '/' + std::to_string(bits));
        return true;
      });
}

}  // namespace

std::vector<Intrinsic> NetworkIntrinsics() {
  return {
      {.name = "urldecode",
       .signatures = "(s: string): string",
       .doc = "s with each `%XX` decoded, as UTF-8, and each `+` as a space unless it is in the "
              "path of a URL. A `%` without two hex digits stays.",
       .bind = Always<UrlDecode>},
      {.name = "urlparam",
       .signatures = "(url: string, name: string): string",
       .doc = "The first value of a parameter of a URL, or of a bare query such as \"a=1&b=2\", "
              "decoded. Undefined if there is no such parameter.",
       .bind = Always<UrlParam>},
      {.name = "ipin",
       .signatures = "(address: string, network: string): bool",
       .doc = "Whether an IPv4 or IPv6 address is in a network such as \"10.0.0.0/8\" or "
              "\"2001:db8::/32\". An address such as ::ffff:10.0.0.1 counts as IPv4. Undefined for "
              "text that is not an address.",
       .bind = BindIpIn,
       .validate = ValidateIpIn},
      {.name = "ipnet",
       .signatures = "(address: string, bits: int, ipv6_bits?: int): string",
       .doc =
           "The network of the address's first bits: \"10.1.2.0/24\" for \"10.1.2.3\" and 24. An "
           "IPv6 address keeps `ipv6_bits`, if that is given.",
       .bind = BindIpNet},
  };
}

}  // namespace szl
