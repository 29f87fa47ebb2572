#include "results/deferred_output.h"

#include "base/assert.h"
#include "results/merge/merge.h"

namespace szl {
namespace {

// table collection[is_command: bool][name: bytes] of bytes
ResultTable MakeTable() {
  const SzlType bytes{SzlType::Kind::kBytes};
  auto writer = SzlTabWriter::CreateSzlTabWriter({
      .kind = "collection",
      .indices = {{"is_command", {SzlType::Kind::kBool}}, {"name", bytes}},
      .element = {"", bytes},
  });
  SZL_ASSERT(writer.ok());
  return {.name = ".output", .writer = *std::move(writer)};
}

Status ReplayPiece(MergedItem& item, const OutputReceiver& receive) {
  SzlDecoder key(item.key());
  const Destination destination = key.GetBool() ? Destination::kProcess : Destination::kFile;
  const std::string name = key.GetBytes();
  const SzlResults& rows = item.Rows();
  for (size_t i = 0; i < rows.size(); ++i) {
    SZL_RETURN_IF_ERROR(receive(destination, name, SzlDecoder(rows[i]).GetBytes()));
  }
  return {};
}

}  // namespace

Status ReplayOutput(const Results& results, const OutputReceiver& receive) {
  for (const ResultTable& table : results.tables) {
    if (table.name != DeferredOutputTable().name) continue;
    return ForEachItem(table, [&](MergedItem& item) { return ReplayPiece(item, receive); });
  }
  return {};
}

const ResultTable& DeferredOutputTable() {
  static const ResultTable table = MakeTable();
  return table;
}

std::string DeferredOutputKey(Destination destination, std::string_view name) {
  std::string key;
  SzlEncoder out(key);
  out.PutBool(destination == Destination::kProcess);
  out.PutBytes(name);
  return key;
}

std::string DeferredOutputState(std::string_view bytes) {
  std::string element;
  SzlEncoder(element).PutBytes(bytes);
  const auto entry = DeferredOutputTable().writer->CreateEntry();
  entry->Add({.element = element});
  std::string state;
  entry->Flush(state);
  return state;
}

}  // namespace szl
