#include "formats/record_json.h"

#include <algorithm>

#include "codec/json/pointer.h"
#include "codec/json/text.h"
#include "formats/piece_reader.h"
#include "results/type_survey.h"
#include "runtime/strings.h"

namespace szl {
namespace {

struct CompactJsonRecord {
  bool operator()(Context& context, const Value* args, Value& result) const {
    const JsonDocument* const document = JsonCache::Of(context).Parse(context, args[0]);
    if (document == nullptr) return false;
    if (document->KindOf(JsonDocument::kRoot) != JsonKind::kObject)
      return context.Undefined("{text} is not a JSON object", args[0].text());
    std::string json;
    document->AppendCompact(JsonDocument::kRoot, json);
    result = CopyString(context.heap, json);
    return true;
  }
};

class PiecesToJson {
 public:
  PiecesToJson(const Format& format, const CallSite& site) : reader_(format, site, nullptr) {}

  bool operator()(Context& context, const Value* args, Value& result) {
    if (!reader_.Parse(context, args[0])) return false;
    const std::span<const std::string> names = reader_.parser().names();
    std::string json = "{";
    for (size_t i = 0; i < names.size(); ++i) {
      // Of two fields with one name, the later counts.
      if (std::ranges::count(names.subspan(i + 1), names[i]) != 0) continue;
      AppendJsonString(names[i], json += json.size() > 1 ? "," : "");
      AppendPiece(reader_.parser().pieces()[i], json += ':');
    }
    result = CopyString(context.heap, json += '}');
    return true;
  }

 private:
  static void AppendPiece(std::string_view text, std::string& json) {
    if (text.data() == nullptr) {
      json += "null";
    } else if (ShownKind(text) == SzlType::Kind::kString) {
      AppendJsonString(text, json);
    } else {
      json += text;
    }
  }

  PieceReader reader_;
};

// Null unless the format's name is a constant, and it finds fields in a text.
const Format* FormatOfRecordJson(const CallSite& site) {
  const std::optional<Constant>& name = site.arguments[1].constant;
  const Format* const format = name ? FindFormat(name->text) : nullptr;
  const bool has_parser = format != nullptr && format->new_parser != nullptr;
  return format == &kJsonFormat || (has_parser && !format->takes_pattern) ? format : nullptr;
}

Status ValidateRecordJson(const CallSite& site) {
  const Format* const format = FormatOfRecordJson(site);
  if (format == nullptr)
    return Error("recordjson() needs the name of a format, such as \"logfmt\"");
  return format == &kJsonFormat ? Status()
                                : format->new_parser(ParserOptionsOf(site, nullptr)).status();
}

Routine BindRecordJson(const CallSite& site) {
  const Format& format = *FormatOfRecordJson(site);
  if (&format == &kJsonFormat) return MakeRoutine(CompactJsonRecord());
  return MakeRoutine(PiecesToJson(format, site));
}

}  // namespace

Intrinsic RecordJsonIntrinsic() {
  return {.name = "recordjson",
          .signatures = "(record: bytes, format_name: string): string",
          .doc =
              "All the fields of a record, as a JSON object on one line. Text that is plainly a "
              "number or a bool becomes one, unless the record is JSON already.",
          .bind = BindRecordJson,
          .validate = ValidateRecordJson};
}

}  // namespace szl
