#include "results/results.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/suggest.h"
#include "results/deferred_output.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// A name goes into file names, state lines and messages, so a stored one must be an identifier.
bool IsIdentifier(std::string_view name) {
  if (name.empty()) return false;
  while (!name.empty()) {
    const size_t size = ValidSequenceLength(name);
    if (size == 0 || (size == 1 && !absl::ascii_isalnum(name[0]) && name[0] != '_')) return false;
    name.remove_prefix(size);
  }
  return true;
}

}  // namespace

Status SelectTables(Results& results, std::span<const std::string> names) {
  std::vector<std::string_view> known;
  for (const ResultTable& table : results.tables) {
    if (!table.is_hidden()) known.push_back(table.name);
  }
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    const auto nearest = NearestName(name, known);
    return Error("the results have no table `{}`{}", name,
                 nearest ? fmt::format("; did you mean `{}`?", *nearest) : "");
  }
  std::erase_if(results.tables, [&](const ResultTable& table) {
    return !table.is_hidden() && std::ranges::find(names, table.name) == names.end();
  });
  return {};
}

Result<ResultTable> StoredTable(std::string_view name, std::string_view serialized_type) {
  const ResultTable& hidden = DeferredOutputTable();
  if (name == hidden.name && serialized_type == hidden.writer->type().Serialize()) return hidden;
  if (!IsIdentifier(name)) return Error("a table's name is damaged");

  const Result<SzlTableType> type = SzlTableType::Parse(serialized_type);
  if (!type.ok()) return Error("table `{}`: {}", name, type.status().message());
  auto writer = SzlTabWriter::CreateSzlTabWriter(*type);
  if (!writer.ok()) return Error("table `{}`: {}", name, writer.status().message());
  return ResultTable{.name = std::string(name), .writer = *std::move(writer)};
}

Status CheckSameType(const ResultTable& earlier, const ResultTable& later) {
  if (earlier.writer->type() == later.writer->type()) return {};
  return Error("table `{}` has the type `{}` here, but had `{}`", later.name,
               later.writer->type().ToString(), earlier.writer->type().ToString());
}

}  // namespace szl
