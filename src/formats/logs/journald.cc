// What `journalctl -o json` writes. Each of an entry's fields keeps its name, and the usual ones
// also have the names that other logs give them.
#include <algorithm>
#include <array>
#include <charconv>

#include "codec/json/document.h"
#include "codec/time/unix_time.h"
#include "formats/field_names.h"
#include "formats/format.h"
#include "formats/scanning.h"

namespace szl {
namespace {

struct JournalAlias {
  std::string_view name;
  std::string_view field;
};

constexpr auto kJournalAliases = std::to_array<JournalAlias>({{"time", "__REALTIME_TIMESTAMP"},
                                                              {"level", "PRIORITY"},
                                                              {"host", "_HOSTNAME"},
                                                              {"unit", "_SYSTEMD_UNIT"},
                                                              {"program", "SYSLOG_IDENTIFIER"},
                                                              {"pid", "_PID"},
                                                              {"message", "MESSAGE"}});

class JournalParser final : public RecordParser {
 public:
  explicit JournalParser(const ParserOptions& options) : wants_all_(options.tuple == nullptr) {
    std::vector<std::string> names;
    for (size_t i = 0; !wants_all_ && i < options.tuple->fields.size(); ++i) {
      const std::string& name = SourceName(options.tuple->fields[i]);
      if (std::ranges::count(names, name) != 0) continue;
      const auto* alias = std::ranges::find(kJournalAliases, name, &JournalAlias::name);
      matcher_.Add(alias == kJournalAliases.end() ? name : alias->field, names.size());
      names.push_back(name);
    }
    SetNames(Fields::kVarying, std::move(names));
  }

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    DropTexts();
    if (!document_.Parse(record, context.cause)) return false;
    if (document_.KindOf(JsonDocument::kRoot) != JsonKind::kObject)
      return context.Undefined("{text} is not an entry of the journal", record);
    if (wants_all_) NameEveryField();
    std::ranges::fill(pieces_, std::string_view());
    document_.ForEachMember(JsonDocument::kRoot, [&](auto name, auto value) {
      matcher_.ForEachMatch(document_.Scalar(name).content(),
                            [&](uint32_t piece, Likeness likeness) {
                              if (likeness == Likeness::kExact || pieces_[piece].data() == nullptr)
                                Fill(piece, value);
                            });
      return true;
    });
    return true;
  }

  std::optional<uint64_t> ReadTime(const Context& /*context*/, size_t piece,
                                   TimeZone& zone) override {
    const std::optional<uint64_t> time = ParseUnixTime(pieces_[piece], UnixUnit::kMicrosecond);
    return time ? time : ParseTime(pieces_[piece], zone);
  }

  std::optional<Kind> KindOf(size_t piece) const override {
    return names()[piece] == "time" ? std::optional(Kind::kTime) : std::nullopt;
  }

 private:
  void NameEveryField() {
    std::vector<std::string> names;
    matcher_ = {};
    const auto add = [&](std::string_view name, std::string_view field) {
      matcher_.AddExact(field, names.size());
      names.emplace_back(name);
    };
    for (const auto& [name, field] : kJournalAliases) add(name, field);
    document_.ForEachMember(JsonDocument::kRoot, [&](auto name, auto /*value*/) {
      add(document_.Scalar(name).content(), document_.Scalar(name).content());
      return true;
    });
    SetNames(Fields::kVarying, std::move(names));
  }

  void Fill(size_t piece, JsonDocument::Token value) {
    const std::string_view text = pieces_[piece] = TextOf(value);
    if (text.size() == 1 && text[0] >= '0' && text[0] <= '7' && names()[piece] == "level")
      pieces_[piece] = kSyslogSeverities[text[0] - '0'];
  }

  // A field that is too long is null, and one that is not printable is an array of its bytes. One
  // that the entry has several times is an array of those values, and stays JSON.
  std::string_view TextOf(JsonDocument::Token value) {
    const JsonNode node = document_.Node(value);
    if (node.kind == JsonKind::kNull) return {};
    if (node.is_string()) return node.is_plain ? node.content() : node.Unescaped(NewText());
    if (node.kind != JsonKind::kArray) return node.text;
    std::string& bytes = NewText();
    const bool is_binary = document_.ForEachElement(value, [&](JsonDocument::Token element) {
      const std::string_view digits = document_.Node(element).text;
      uint8_t byte = 0;
      const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), byte);
      bytes += static_cast<char>(byte);
      return error == std::errc() && end == digits.data() + digits.size();
    });
    return is_binary ? bytes : node.text;
  }

  const bool wants_all_;
  NameMatcher matcher_;
  JsonDocument document_;
};

bool LooksLikeJournal(std::span<const std::string_view> lines) {
  return IsTrueOfMostEntries(lines, [](std::string_view line) {
    return line.starts_with('{') &&
           line.find(R"("__REALTIME_TIMESTAMP")") != std::string_view::npos &&
           line.find(R"("__CURSOR")") != std::string_view::npos;
  });
}

}  // namespace

extern const Format kJournaldFormat = {
    .name = "journald",
    .summary = "The systemd journal, from journalctl -o json",
    .new_parser = NewParser<JournalParser>,
    .recognize = LooksLikeJournal,
    .begins = [](std::string_view line) { return line.starts_with('{'); }};

}  // namespace szl
