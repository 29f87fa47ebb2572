#include "formats/scanning.h"

#include <absl/strings/ascii.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "codec/json/text.h"
#include "runtime/utf8.h"

namespace szl {

std::string_view UndoBackslashes(std::string_view text, std::string& out) {
  const auto is_hex = [&](size_t at, size_t size) {
    return at + size <= text.size() &&
           std::ranges::all_of(text.substr(at, size), absl::ascii_isxdigit);
  };
  constexpr uint32_t kLastCodePoint = 0x10FFFF;
  std::string buffer;
  for (size_t at = 0; at < text.size();) {
    const char letter = text[at] == '\\' && at + 1 < text.size() ? text[at + 1] : '\0';
    if (const size_t which = std::string_view("\"\\nrtabfv").find(letter);
        which != std::string_view::npos) {
      out += "\"\\\n\r\t\a\b\f\v"[which];
      at += 2;
    } else if (uint8_t byte = 0; letter == 'x' && is_hex(at + 2, 2)) {
      std::from_chars(&text[at + 2], &text[at + 2] + 2, byte, 16);
      out += static_cast<char>(byte);
      at += 4;
    } else if (uint32_t code = 0; letter == 'U' && is_hex(at + 2, 8)) {
      std::from_chars(&text[at + 2], &text[at + 2] + 8, code, 16);
      if (code > kLastCodePoint) return text;
      AppendCharacter(code, out);
      at += 10;
    } else if (letter == 'u' && is_hex(at + 2, 4)) {
      size_t end = at;  // A character may take two such escapes.
      while (text.substr(end).starts_with("\\u") && is_hex(end + 2, 4)) end += 6;
      out += UnescapeJson(text.substr(at, end - at), buffer);
      at = end;
    } else {
      out += text[at++];
    }
  }
  return simdjson::validate_utf8(out) && out.find('\0') == std::string::npos ? out : text;
}

bool Misfit(Context& context, std::string_view format, std::string_view field,
            std::string_view record, const char* place) {
  const auto offset = static_cast<size_t>(place - record.data());
  const std::string note = fmt::format("`{}` of the format `{}`", field, format);
  if (offset >= record.size()) return context.Undefined("the line ends before {note}", "", note);
  return context.Undefined("{note} does not fit at byte {0}: {text}", record.substr(offset), note,
                           static_cast<int64_t>(offset + 1));
}

RequestLine::RequestLine(std::string_view request) {
  size_t space = 0;
  while (space < request.size() &&
         (absl::ascii_isupper(request[space]) || request[space] == '-' || request[space] == '_'))
    ++space;
  if (space == 0 || space + 1 >= request.size() || request[space] != ' ') return;
  method = UnlessDash(request.substr(0, space));
  target = request.substr(space + 1);
  constexpr size_t kUsualSize = std::string_view(" HTTP/1.1").size();
  const bool is_usual =
      target.size() > kUsualSize && target.substr(target.size() - kUsualSize).starts_with(" HTTP/");
  const size_t last_space = is_usual ? target.size() - kUsualSize : target.rfind(' ');
  if (last_space == std::string_view::npos) return;
  protocol = UnlessDash(target.substr(last_space + 1));
  if (protocol.empty() || protocol.find('/') != std::string_view::npos) {
    target = target.substr(0, last_space);
  } else {
    protocol = {};
  }
}

}  // namespace szl
