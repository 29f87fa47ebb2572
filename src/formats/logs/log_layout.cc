#include "formats/logs/log_layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "formats/field_names.h"

namespace szl {
namespace {

// nginx's variables that `combined` has under other names.
constexpr std::pair<std::string_view, std::string_view> kUsualNames[] = {
    {"remote_addr", "address"},
    {"remote_user", "user"},
    {"time_local", "time"},
    {"time_iso8601", "time"},
    {"msec", "time"},
    {"request_method", "method"},
    {"uri", "path"},
    {"args", "query"},
    {"query_string", "query"},
    {"server_protocol", "protocol"},
    {"body_bytes_sent", "size"},
    {"http_referer", "referer"},
    {"http_user_agent", "agent"},
};

// Apache's directives, as nginx's variables where it has them.
constexpr std::pair<char, std::string_view> kApacheDirectives[] = {
    {'a', "remote_addr"},
    {'A', "server_addr"},
    {'b', "body_bytes_sent"},
    {'B', "body_bytes_sent"},
    {'D', "request_time_us"},
    {'f', "request_filename"},
    {'h', "remote_addr"},
    {'H', "server_protocol"},
    {'I', "request_length"},
    {'k', "connection_requests"},
    {'l', "ident"},
    {'L', "request_id"},
    {'m', "request_method"},
    {'O', "bytes_sent"},
    {'p', "server_port"},
    {'P', "pid"},
    {'q', "query_string"},
    {'r', "request"},
    {'R', "handler"},
    {'s', "status"},
    {'S', "bytes_transferred"},
    {'t', "time_local"},
    {'T', "request_time"},
    {'u', "remote_user"},
    {'U', "uri"},
    {'v', "server_name"},
    {'V', "host"},
    {'X', "connection_status"},
};

// Those to which an argument gives another meaning.
constexpr std::pair<std::string_view, std::string_view> kApacheArguments[] = {
    {"{c}a", "peer_addr"},      {"{c}h", "peer_host"},        {"{c}L", "connection_id"},
    {"{local}p", "local_port"}, {"{remote}p", "remote_port"}, {"{tid}P", "tid"},
    {"{hextid}P", "tid"},
};

LogLayout::Content ContentOf(std::string_view variable) {
  using enum LogLayout::Content;
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, variable) != 0;
  };
  if (is_any({"uri", "document_uri", "request_filename", "remote_user"})) return kSpaced;
  if (is_any({"server_protocol", "request_method", "scheme", "remote_addr"})) return kWord;
  return is_any({"status", "body_bytes_sent", "bytes_sent", "request_length", "server_port", "pid",
                 "request_time", "request_time_us"})
             ? kNumber
             : kAny;
}

void CompleteTime(LogLayout::Item& item) {
  const std::string& format = item.time_format;
  item.shape = absl::StrReplaceAll(
      format, {{"%D", "%m/%d/%y"}, {"%F", "%Y-%m-%d"}, {"%R", "%H:%M"}, {"%T", "%H:%M:%S"}});
  item.is_utc = format.ends_with("GMT") || format.ends_with("UTC") ||
                (format.ends_with('Z') && !format.ends_with("%Z"));
  // With no year it would be read as a time in 1970.
  const auto has = [&](const char* directive) { return absl::StrContains(item.shape, directive); };
  if (!has("%Y") && !has("%y") && !has("%s")) item.time_format.clear();
}

class LayoutReader {
 public:
  explicit LayoutReader(std::string_view format) : rest_(format) {}

  Result<LogLayout> Read() && {
    const char mark = rest_.find('$') == std::string_view::npos ? '%' : '$';
    while (!rest_.empty()) {
      if (Take("\\\"")) {
        literal() += '"';
      } else if (Take("\\t")) {
        literal() += '\t';
      } else if (mark == '%' && Take("%%")) {
        literal() += '%';
      } else if (Take({&mark, 1})) {
        SZL_RETURN_IF_ERROR(mark == '$' ? ReadNginxVariable() : ReadApacheDirective());
      } else {
        literal() += TakeFirst(1);
      }
    }
    if (layout_.items.empty()) return Error("it has no variable, such as $remote_addr or %h");
    if (!Has("size")) {
      for (LogLayout::Item& item : layout_.items)
        item.name = item.name == "bytes_sent" ? "size" : item.name;
    }
    for (LogLayout::Item& item : layout_.items) {
      if (!item.time_format.empty()) CompleteTime(item);
    }
    return std::move(layout_);
  }

 private:
  std::string& literal() {
    return layout_.items.empty() ? layout_.prefix : layout_.items.back().literal;
  }
  bool Has(std::string_view name) const {
    return std::ranges::count(layout_.items, name, &LogLayout::Item::name) != 0;
  }

  bool Take(std::string_view text) {
    return rest_.starts_with(text) && !TakeFirst(text.size()).empty();
  }

  std::string_view TakeFirst(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  Status ReadNginxVariable() {
    const bool is_braced = Take("{");
    const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    const std::string name(TakeFirst(std::ranges::find_if_not(rest_, is_word) - rest_.begin()));
    if (name.empty() || (is_braced && !Take("}"))) return Error("a `$` has no name after it");
    SZL_RETURN_IF_ERROR(Add(name));
    if (name == "time_local") layout_.items.back().shape = "14/Mar/2025:08:14:01 +0000";
    return {};
  }

  Status ReadApacheDirective() {
    const bool is_final = TakeFirst(rest_.find_first_not_of("<>!,0123456789")).ends_with('>');
    if (Take("^FB")) return Add("time_to_first_byte_us");
    std::string written;
    if (Take("{")) {
      written = TakeFirst(rest_.find('}'));
      Take("}");
    }
    const std::string argument = absl::AsciiStrToLower(AsIdentifier(written));
    const std::string_view letter = TakeFirst(1);
    if (letter == "i") return Add("http_" + argument);
    if (letter == "o") return Add("sent_http_" + argument);
    if (letter == "C") return Add("cookie_" + argument);
    if (letter == "e" || letter == "n" || letter == "x") return Add(argument);
    if (letter == "T" && !argument.empty() && argument != "s")
      return Add("request_time_" + argument);
    if (letter == "t" && !argument.empty()) return AddApacheTime(written);
    if (letter == "s" && !is_final && (Has("status") || rest_.find("%>s") != rest_.npos))
      return Add("original_status");
    for (const auto& [directive, name] : kApacheArguments) {
      if (directive == fmt::format("{{{}}}{}", argument, letter)) return Add(std::string(name));
    }
    const auto* known = std::ranges::find(kApacheDirectives, letter.empty() ? '\0' : letter[0],
                                          &std::pair<char, std::string_view>::first);
    if (known == std::end(kApacheDirectives)) return Error("Apache has no directive `%{}`", letter);
    if (letter == "t") literal() += '[';
    SZL_RETURN_IF_ERROR(Add(std::string(known->second)));
    if (letter == "t") literal() += ']';
    return {};
  }

  // One time may be written in several parts, as in `%{%F %T}t.%{msec_frac}t %{%z}t`.
  Status AddApacheTime(absl::string_view written) {
    const bool names_moment =
        absl::ConsumePrefix(&written, "begin:") || absl::ConsumePrefix(&written, "end:");
    const std::string format(written == "msec_frac" || written == "usec_frac" ? "%f" : written);
    if (format.find('%') == std::string::npos) return Add("time_local");  // It counts from 1970.
    const bool continues = !layout_.items.empty() && !layout_.items.back().time_format.empty() &&
                           (!names_moment || format == "%f" || format == "%z") &&
                           std::ranges::none_of(literal(), absl::ascii_isalpha);
    if (!continues) SZL_RETURN_IF_ERROR(Add("time_local"));
    LogLayout::Item& item = layout_.items.back();
    item.time_format += std::exchange(item.literal, {}) + format;
    return {};
  }

  Status Add(std::string name) {
    if (!layout_.items.empty() && literal().empty()) {
      std::string& last = layout_.items.back().name;
      // Apache's query starts with its question mark, which nginx has as $is_args.
      if ((last == "path" || last == "request_uri") &&
          (name == "query_string" || name == "is_args" || name == "args")) {
        last = "request_uri";
        return {};
      }
      if (name != "request_uri" && name != "uri")
        return Error("nothing separates `{}` from `{}`", last, name);
    }
    const LogLayout::Content content = ContentOf(name);
    const auto* usual =
        std::ranges::find(kUsualNames, name, &std::pair<std::string_view, std::string_view>::first);
    if (usual != std::end(kUsualNames) && !Has(usual->second)) name = usual->second;
    while (Has(name)) name += '2';
    const bool may_be_list = name.starts_with("upstream_") || name.ends_with("forwarded_for");
    layout_.items.push_back(
        {.name = std::move(name), .content = content, .may_be_list = may_be_list});
    return {};
  }

  std::string_view rest_;
  LogLayout layout_;
};

}  // namespace

Result<LogLayout> LogLayout::Parse(std::string_view format) {
  Result<LogLayout> layout = LayoutReader(format).Read();
  if (!layout.ok()) return Error("--log_format cannot be read: {}", layout.status().message());
  return layout;
}

}  // namespace szl
