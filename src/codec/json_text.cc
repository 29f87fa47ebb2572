#include "codec/json_text.h"

#include <absl/strings/escaping.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace szl {
namespace {

bool NeedsEscape(char c) { return static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\'; }

void AppendEscape(char c, std::string& out) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  constexpr std::string_view kNames = "\"\\bfnrt";
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  if (const size_t index = kNamed.find(c); index != std::string_view::npos) {
    out += {'\\', kNames[index]};
  } else {
    out += {'\\', 'u', '0', '0', kHexDigits[c / 16], kHexDigits[c % 16]};
  }
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!NeedsEscape(text[i])) continue;
    out += text.substr(copied, i - copied);
    AppendEscape(text[i], out);
    copied = i + 1;
  }
  out += text.substr(copied);
  out += '"';
}

void AppendJsonBytes(std::string_view bytes, std::string& out) {
  out += '"';
  out += absl::Base64Escape({bytes.data(), bytes.size()});
  out += '"';
}

void AppendJsonFloat(double value, std::string& out) {
  if (std::isnan(value)) {
    out += "\"NaN\"";
  } else if (std::isinf(value)) {
    out += value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  } else {
    std::array<char, 32> digits;
    out.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  }
}

}  // namespace szl
