#include "query/describe.h"

#include <algorithm>

#include "output/safe_text.h"
#include "query/record_type.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

std::string Shortened(std::string_view text) {
  constexpr size_t kLongest = 50;
  size_t size = std::min(text.size(), kLongest);
  while (size < text.size() && size > 0 && IsContinuationByte(text[size])) --size;
  return Printable(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

std::string ListFields(const InputSample& sample) {
  size_t name_width = 5;
  size_t type_width = 6;
  for (const SampledField& field : sample.fields) {
    name_width = std::max(name_width, DisplayWidth(field.name));
    type_width = std::max(type_width, field.type.size());
  }
  std::string text =
      fmt::format("# {:{}}  {:{}}  present  example\n", "field", name_width, "type", type_width);
  const uint64_t records = std::max<uint64_t>(sample.records - sample.misfits, 1);
  for (const SampledField& field : sample.fields) {
    // Rounded so that only all is 100 and only none is 0.
    const uint64_t percent =
        field.present >= records
            ? 100
            : std::max<uint64_t>(100 * field.present / records, field.present == 0 ? 0 : 1);
    text += fmt::format("# {}{:{}}  {:{}}  {:6}%{}{}\n", field.name, "",
                        name_width - DisplayWidth(field.name),
                        field.type.empty() ? "string" : field.type, type_width, percent,
                        field.example.empty() ? "" : "  ", Shortened(field.example));
  }
  return text;
}

// A field that is likely to have few values.
const SampledField* ChooseKey(const InputSample& sample) {
  for (const std::string_view part :
       {"status", "level", "program", "method", "stream", "proto", "type", ""}) {
    const auto found = std::ranges::find_if(sample.record_fields(), [&](const SampledField& field) {
      const bool is_key = field.type == "string" || (field.type == "int" && !part.empty());
      return is_key && 2 * field.present > sample.records &&
             field.name.find(part) != std::string::npos;
    });
    if (found != sample.record_fields().end()) return &*found;
  }
  return nullptr;
}

bool HasFields(const InputSample& sample) {
  return !sample.record_fields().empty() && (sample.format->is_text || sample.format->columnar);
}

std::string StarterProgram(const InputSample& sample) {
  std::string text = HowToRun(sample);
  if (!HasFields(sample)) return text + "records: table sum of int;\nemit records <- 1;\n";
  if (sample.conversion == "words") {
    return text +
           "lines: table sum of int;\nfirst_words: table top(10) of word: string weight lines: "
           "int;\n\n"
           "field := fields(string(input));\nemit lines <- 1;\nif (len(field) > 0)\n  emit "
           "first_words <- field[0] weight 1;\n";
  }
  const SampledField* const key = ChooseKey(sample);
  text += DeclareRecord(sample, sample.record_fields()) +
          "\nrecords: table sum of int;\nmisfits: table sum of int;\n";
  if (key != nullptr)
    text += fmt::format("commonest: table top(10) of {}: {} weight records: int;\n",
                        key->name.substr(key->name.rfind('.') + 1), key->type);
  text += fmt::format("\nrecord := {};\nif (def(record)) {{\n  emit records <- 1;\n",
                      ConvertRecord(sample));
  if (key != nullptr) text += fmt::format("  emit commonest <- record.{} weight 1;\n", key->name);
  return text + "} else {\n  emit misfits <- 1;\n}\n";
}

}  // namespace

std::string DescribeSample(const InputSample& sample) {
  std::string text = fmt::format(
      "# format: {} ({})\n# records sampled: {}{}\n", sample.format->name, sample.format->summary,
      sample.records,
      sample.misfits == 0 ? "" : fmt::format(", of which {} did not fit", sample.misfits));
  for (const std::string& remark : sample.remarks)
    text += fmt::format("# note: {}\n", Printable(remark));
  if (!sample.mixed_formats.empty())
    text += fmt::format("# note: {}\n", Printable(sample.mixed_formats));
  if (HasFields(sample)) text += "#\n" + ListFields(sample);
  return text + '\n' + StarterProgram(sample);
}

}  // namespace szl
