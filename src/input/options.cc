#include "input/options.h"

namespace szl {

std::vector<std::string> FlagsOf(const InputOptions& options, std::string_view log_format) {
  std::vector<std::string> flags;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) flags.push_back(fmt::format("--{}={}", name, value));
  };
  if (options.format != &kLinesFormat) add("format", options.format->name);
  if (options.delimiter)
    add("delimiter", options.delimiter == '\t' ? "tab" : std::string(1, *options.delimiter));
  if (!options.has_header) flags.emplace_back("--noheader");
  if (options.forces_header) flags.emplace_back("--force_header");
  if (options.quote != '"')
    add("quote", options.quote == '\0' ? "none" : std::string(1, options.quote));
  if (options.escape)
    add("escape", options.escape == '\0' ? "none" : std::string(1, *options.escape));
  for (const std::string& text : options.null_texts) flags.push_back("--null=" + text);
  add("comment", options.comment);
  if (options.skips_foreign_lines) flags.emplace_back("--skip_foreign_lines");
  add("log_format", log_format);
  add("record_start", options.record_start);
  if (options.date_order) add("date_order", std::string(NameOfDateOrder(*options.date_order)));
  add("json_root", options.json_root);
  add("encoding", options.encoding);
  return flags;
}

}  // namespace szl
