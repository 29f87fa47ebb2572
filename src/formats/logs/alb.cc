// The access logs of AWS load balancers. AWS adds fields at the end now and then, so a line may
// have fewer than these or more. A classic balancer's lines lack the first.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "formats/format.h"
#include "formats/scanning.h"

namespace szl {
namespace {

constexpr auto kAlbFields = std::to_array<std::pair<std::string_view, Kind>>({
    {"type", Kind::kString},
    {"time", Kind::kTime},
    {"elb", Kind::kString},
    {"client", Kind::kString},
    {"target", Kind::kString},
    {"request_processing_time", Kind::kFloat},
    {"target_processing_time", Kind::kFloat},
    {"response_processing_time", Kind::kFloat},
    {"elb_status_code", Kind::kInt},
    {"target_status_code", Kind::kInt},
    {"received_bytes", Kind::kInt},
    {"sent_bytes", Kind::kInt},
    {"request", Kind::kString},
    {"user_agent", Kind::kString},
    {"ssl_cipher", Kind::kString},
    {"ssl_protocol", Kind::kString},
    {"target_group_arn", Kind::kString},
    {"trace_id", Kind::kString},
    {"domain_name", Kind::kString},
    {"chosen_cert_arn", Kind::kString},
    {"matched_rule_priority", Kind::kInt},
    {"request_creation_time", Kind::kTime},
    {"actions_executed", Kind::kString},
    {"redirect_url", Kind::kString},
    {"error_reason", Kind::kString},
    {"target_port_list", Kind::kString},
    {"target_status_code_list", Kind::kString},
    {"classification", Kind::kString},
    {"classification_reason", Kind::kString},
    {"conn_trace_id", Kind::kString},
    {"transformed_host", Kind::kString},
    {"transformed_uri", Kind::kString},
    {"request_transform_status", Kind::kString},
    {"ip_address", Kind::kString},
    {"target_error_code", Kind::kString},
    {"elb_error_code", Kind::kString},
    // Parts of those above.
    {"client_ip", Kind::kString},
    {"client_port", Kind::kInt},
    {"target_ip", Kind::kString},
    {"target_port", Kind::kInt},
    {"method", Kind::kString},
    {"url", Kind::kString},
    {"protocol", Kind::kString},
});

class AlbParser final : public RecordParser {
 public:
  explicit AlbParser(const ParserOptions& /*options*/) {
    std::vector<std::string> names;
    for (const auto& [name, kind] : kAlbFields) names.emplace_back(name);
    SetNames(Fields::kFixed, std::move(names));
  }

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    DropTexts();
    std::ranges::fill(pieces_, std::string_view());
    std::string_view rest = record;
    size_t piece = !rest.empty() && absl::ascii_isdigit(rest[0]) ? kTime : 0;
    for (; piece < kClientIp && !rest.empty(); ++piece) {
      const char* const start = rest.data();
      const bool is_quoted = rest[0] == '"';
      const bool fits =
          is_quoted ? piece >= kRequest && TakeQuoted(rest, pieces_[piece]) : piece != kRequest;
      if (!is_quoted) pieces_[piece] = UnlessDash(TakeWord(rest));
      if (pieces_[piece] == "-1") pieces_[piece] = {};  // A step that never took place.
      if (!fits || (piece == kTime && !pieces_[kTime].ends_with('Z')))
        return Misfit(context, "alb", names()[piece], record, start);
    }
    if (piece <= kRequest) return Misfit(context, "alb", names()[piece], record, rest.data());
    SplitAddress(kClient, kClientIp);
    SplitAddress(kTarget, kTargetIp);
    const RequestLine request(pieces_[kRequest]);
    pieces_[kMethod] = request.method;
    pieces_[kUrl] = UnlessDash(request.target);
    pieces_[kProtocol] = request.protocol;
    return true;
  }

  std::optional<Kind> KindOf(size_t piece) const override { return kAlbFields[piece].second; }

 private:
  enum Piece : uint8_t {
    kTime = 1,
    kClient = 3,
    kTarget,
    kRequest = 12,
    kClientIp = 36,
    kTargetIp = 38,
    kMethod = 40,
    kUrl,
    kProtocol
  };
  static_assert(kAlbFields[kRequest].first == "request" &&
                kAlbFields[kClientIp].first == "client_ip" && kProtocol + 1 == kAlbFields.size());

  // Quotes within are not always escaped, so the closing one is that before a space.
  bool TakeQuoted(std::string_view& rest, std::string_view& piece) {
    bool has_escapes = false;
    size_t end = 0;
    do end = FindClosingQuote(rest, end + 1, has_escapes);
    while (end + 1 < rest.size() && rest[end + 1] != ' ');
    if (end == rest.size()) return false;
    const std::string_view text = rest.substr(1, end - 1);
    piece = has_escapes ? UndoBackslashes(text, NewText()) : UnlessDash(text);
    rest.remove_prefix(std::min(end + 2, rest.size()));
    return true;
  }

  // The port follows the address among the pieces.
  void SplitAddress(Piece whole, Piece address) {
    const size_t colon = pieces_[whole].rfind(':');
    if (colon == std::string_view::npos) return;
    pieces_[address] = pieces_[whole].substr(0, colon);
    pieces_[address + 1] = pieces_[whole].substr(colon + 1);
  }
};

// A line starts with a timestamp, or with one word and a timestamp.
bool BeginsAlb(std::string_view line) {
  if (!line.empty() && !absl::ascii_isdigit(line[0])) TakeWord(line);
  return line.size() > 10 && line[4] == '-' && line[10] == 'T';
}

}  // namespace

extern const Format kAlbFormat = {.name = "alb",
                                  .summary = "AWS load balancers",
                                  .new_parser = NewParser<AlbParser>,
                                  .begins = BeginsAlb};

}  // namespace szl
