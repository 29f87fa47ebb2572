#include "query/doubts.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace szl::query {
namespace {

void NoteSmallEpoch(const FieldUse& use, Notices& notices) {
  constexpr size_t kDigitsOfMicroseconds = 16;
  if (use.field.type != "int" || !use.conversions.contains("time") || use.field.example.empty() ||
      use.field.example.size() >= kDigitsOfMicroseconds)
    return;
  notices.Raise("epoch",
                fmt::format("`time({0})` counts microseconds; for seconds or milliseconds since "
                            "1970, write `fromunix({0})`",
                            use.field.name));
}

void NoteHexadecimal(const FieldUse& use, Notices& notices) {
  if (!use.conversions.contains("int") || !use.field.example.starts_with("0x")) return;
  notices.Raise("base", fmt::format("`int({0})` reads decimal; for \"{1}\", write `int({0}, 16)`",
                                    use.field.name, use.field.example));
}

// Words do, and so do codes of one width and dates that start with the year.
bool SortsAsText(const SampledField& field) {
  const std::string_view example = field.example;
  const size_t digits = std::min(example.find_first_not_of("0123456789"), example.size());
  return std::ranges::none_of(example, absl::ascii_isdigit) ||
         (digits == 4 && example.substr(digits).starts_with('-')) ||
         (!field.varies_in_width && example.find_first_not_of(":0123456789") == example.npos);
}

void NoteUseAsText(const FieldUse& use, const InputSample& sample, Notices& notices) {
  const SampledField& field = use.field;
  if (field.type != "string") return;
  const auto raise = [&](std::string_view what) {
    notices.Raise("text " + field.name,
                  fmt::format("`{0}` {1}; convert it, as in `float({0})`, or write `string({0})` "
                              "if that is meant",
                              field.name, what));
  };
  const bool is_ordered = use.is_ranked || use.is_compared;
  if (field.is_unseen && sample.records > 0 && (is_ordered || use.is_added_or_indexed)) {
    raise("had no value in the first records, and was taken for text");
  } else if (use.is_ranked && sample.format->columnar && field.example.empty()) {
    raise("is text, and was ordered letter by letter");
  } else if (is_ordered &&
             (!SortsAsText(field) || (sample.conversion == "syslog" && field.name == "severity"))) {
    raise(fmt::format("is text such as \"{}\", and was ordered letter by letter", field.example));
  }
}

void NoteFlatTwin(const FieldUse& use, const InputSample& sample, Notices& notices) {
  std::string flat = use.field.name;
  std::ranges::replace(flat, '.', '_');
  if (flat == use.field.name || sample.Find(flat) == nullptr) return;
  notices.Raise("twin " + flat,
                fmt::format("some records have `{0}` as one name and not nested; for both, write "
                            "`orelse({0}, {1})`",
                            use.field.name, flat));
}

}  // namespace

void NoteDoubts(Plan& plan, Notices& notices) {
  const InputSample& sample = plan.sample();
  Expressions& expressions = plan.expressions();
  if (!sample.mixed_formats.empty()) notices.Raise("formats", sample.mixed_formats);
  // A query that names a column shows that the header was meant.
  if (sample.is_header_guessed && expressions.RecordFields().empty()) {
    notices.Raise("header",
                  fmt::format("the first line was taken for the header of {}, and not counted; if "
                              "it is data, give --format=lines or --noheader",
                              absl::AsciiStrToUpper(std::string(sample.format->name))));
  }
  if (sample.is_header_refused) {
    notices.Raise("header", fmt::format("the first row was taken for data; if it is a header, give "
                                        "--format={}, and if not, --noheader",
                                        sample.format->name));
  }
  // A query that names a field fails on such a record.
  if (sample.misfits > 0 && expressions.RecordFields().empty() && !sample.is_blank &&
      sample.conversion != "words") {
    notices.Raise("misfits",
                  fmt::format("some records have no fields in the format `{}`, and were counted "
                              "too; `szl describe` shows the first",
                              sample.format->name));
  }
  if (expressions.has_doubtful_line()) {
    notices.Raise("line",
                  "`line` was the whole record, since the first records have no such field; write "
                  "`string(input)` if that is meant");
  }
  for (const FieldUse& use : expressions.fields()) {
    NoteSmallEpoch(use, notices);
    NoteHexadecimal(use, notices);
    NoteUseAsText(use, sample, notices);
    NoteFlatTwin(use, sample, notices);
  }
  for (const FieldUse& use : expressions.fields()) notices.Dismiss("twin " + use.field.name);
}

// In a key, such a division is the usual way to make buckets.
void NoteIntDivision(const std::string& text, const Query& query, Span place, Notices& notices) {
  const auto holds_it = [&](const Column& key) {
    const Span span = SpanOf(key.expression);
    return span.begin <= place.begin && place.begin < span.end;
  };
  if (std::ranges::any_of(query.keys, holds_it)) return;
  notices.Raise("division",
                fmt::format("`{}` divides ints, and drops the remainder; for a fraction, make one "
                            "side a float, as in `x / 1000.0`",
                            text.substr(place.begin, place.end - place.begin)));
}

}  // namespace szl::query
