#include "results/carried_lineage.h"

#include "base/assert.h"

namespace szl {

// table sum[lineage: bytes] of int
const ResultTable& LineageTable() {
  static const ResultTable table = [] {
    auto writer = SzlTabWriter::CreateSzlTabWriter({
        .kind = "sum",
        .indices = {{"lineage", {SzlType::Kind::kBytes}}},
        .element = {"", {SzlType::Kind::kInt}},
    });
    SZL_ASSERT(writer.ok());
    return ResultTable{.name = ".lineage", .writer = *std::move(writer)};
  }();
  return table;
}

std::optional<std::string> LineageKey(Lineage lineage) {
  lineage.jobs.clear();
  if (lineage.is_empty()) return std::nullopt;
  std::string key;
  SzlEncoder(key).PutBytes(lineage.Serialize());
  return key;
}

std::string LineageState() {
  std::string element;
  SzlEncoder(element).PutInt(1);
  const auto entry = LineageTable().writer->CreateEntry();
  entry->Add({.element = element});
  std::string state;
  entry->Flush(state);
  return state;
}

Result<Lineage> ParseLineageKey(std::string_view key) {
  return Lineage::Parse(SzlDecoder(key).GetBytes());
}

}  // namespace szl
