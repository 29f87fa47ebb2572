#include "results/storage/state_line_writer.h"

#include "results/carried_lineage.h"
#include "results/deferred_output.h"
#include "results/merge/merge.h"
#include "results/storage/state_line.h"

namespace szl {

StateLineWriter::StateLineWriter(File out, std::string_view input, uint64_t offset)
    : out_(std::move(out)) {
  SzlEncoder origin(origin_);
  origin.PutBytes(input);
  origin.PutUint(offset);
}

Status StateLineWriter::Write(const Results& results) {
  for (size_t place = 0; place < results.tables.size(); ++place) {
    const ResultTable& table = results.tables[place];
    std::string declaration;
    if (table.runs.empty()) StateLineFormat(table, place).AppendDeclaration(declaration);
    SZL_RETURN_IF_ERROR(WriteLines(declaration));
    SZL_RETURN_IF_ERROR(WriteTable(table, place, results.threads));
  }
  const std::optional<std::string> key = LineageKey(results.lineage);
  if (!key) return {};
  std::string line;
  StateLineFormat(LineageTable(), 0).AppendItem({*key, "", LineageState()}, line);
  return WriteLines(line);
}

Status StateLineWriter::WriteTable(const ResultTable& table, size_t place, int threads) {
  auto format = [&, lines = StateLineFormat(table, place), order = std::string()](
                    MergedItem& item, std::string& out) mutable {
    if (!table.writer->Aggregates()) order.assign(origin_).append(item.Order());
    item.AppendState(origin_, out, [&](std::string_view state, bool /*is_continued*/) {
      lines.AppendItem({item.key(), order, state}, out);
    });
  };
  return FormatItems(table, threads, std::move(format),
                     [&](std::string_view lines) { return WriteLines(lines); });
}

Status StateLineWriter::WriteOutput(Destination destination, std::string_view name,
                                    std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  std::string order = origin_;
  SzlEncoder(order).PutUint(outputs_written_++);
  std::string line;
  StateLineFormat(DeferredOutputTable(), 0)
      .AppendItem({DeferredOutputKey(destination, name), order, DeferredOutputState(bytes)}, line);
  return out_.Write(line);
}

Status StateLineWriter::WriteLines(std::string_view lines) {
  const std::lock_guard lock(mutex_);
  return out_.Write(lines);
}

}  // namespace szl
