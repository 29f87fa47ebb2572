#include <fmt/ranges.h>

#include <algorithm>

#include "base/suggest.h"
#include "codec/json/pointer.h"
#include "formats/format.h"
#include "formats/framing/multiline_framer.h"

namespace szl {

// A file is taken for the first of these that it fits.
#define SZL_FORMATS(X)     \
  X(kZeekFormat)           \
  X(kW3cFormat)            \
  X(kDockerFormat)         \
  X(kCriFormat)            \
  X(kJournaldFormat)       \
  X(kJsonFormat)           \
  X(kAlbFormat)            \
  X(kCombinedFormat)       \
  X(kHaproxyFormat)        \
  X(kSyslogFormat)         \
  X(kLogfmtFormat)         \
  X(kVpcFlowFormat)        \
  X(kNginxErrorFormat)     \
  X(kApacheErrorFormat)    \
  X(kPostgresFormat)       \
  X(kMysqlSlowFormat)      \
  X(kApplicationLogFormat) \
  X(kCsvFormat)            \
  X(kTsvFormat)            \
  X(kLinesFormat)          \
  X(kRegexFormat)          \
  X(kWordsFormat)          \
  X(kParquetFormat)        \
  X(kArrowFormat)          \
  X(kRecordioFormat)       \
  X(kBe32Format)           \
  X(kGrpcFormat)           \
  X(kTfrecordFormat)       \
  X(kFileFormat)

#define SZL_DECLARE(format) extern const Format format;
SZL_FORMATS(SZL_DECLARE)
#undef SZL_DECLARE

std::span<const Format* const> AllFormats() {
#define SZL_ADDRESS(format) &(format),
  static constexpr const Format* kAll[] = {SZL_FORMATS(SZL_ADDRESS)};
#undef SZL_ADDRESS
  return kAll;
}

const Format* FindFormat(std::string_view name) {
  const auto found = std::ranges::find(AllFormats(), name, &Format::name);
  return found == AllFormats().end() ? nullptr : *found;
}

Result<const Format*> FindFileFormat(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Format* format : AllFormats()) {
    if (format->open == nullptr && !format->columnar) continue;
    if (format->name == name) return format;
    names.push_back(format->name);
  }
  std::ranges::sort(names);
  if (const auto nearest = NearestName(name, names)) {
    return Error("there is no format `{}`; did you mean `{}`?", name, *nearest);
  }
  return Error("there is no format `{}`; the formats are {}", name, fmt::join(names, ", "));
}

Status CheckFormatOptions(const Format& format, const FormatOptions& options) {
  const auto misplaced = [&](std::string_view flag) {
    return Error("--{} means nothing to the format `{}`", flag, format.name);
  };
  if (!options.record_start.empty()) {
    if (&format != &kLinesFormat && format.open != OpenLogLines && format.open != OpenIndentedLog &&
        !format.finds_own_starts)
      return misplaced("record_start");
    SZL_RETURN_IF_ERROR(NewMultilineFramer(options.record_start).status());
  }
  if (!options.json_root.empty()) {
    if (!JsonPointer::Parse(options.json_root))
      return Error("--json_root takes a path such as /Records");
    if (&format != &kJsonFormat) return misplaced("json_root");
  }
  if (!options.comment.empty() && (!format.is_text || !options.record_start.empty()))
    return format.is_text ? Error("--comment cannot be given with --record_start")
                          : misplaced("comment");
  if (&format == &kCsvFormat) return {};
  if (&format == &kTsvFormat) {
    if (options.quote != '"' && options.quote != '\0')
      return Error("the format `tsv` takes only --quote=none");
    return options.escape.value_or('\0') == '\0' || options.escape == '\\'
               ? Status()
               : Error("the format `tsv` takes only --escape='\\' or --escape=none");
  }
  if (!options.has_header) return misplaced("noheader");
  if (options.quote != '"') return misplaced("quote");
  return options.escape ? misplaced("escape") : Status();
}

}  // namespace szl
