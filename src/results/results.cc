#include "results/results.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/suggest.h"
#include "results/adaptation.h"
#include "results/carried_lineage.h"
#include "results/deferred_output.h"
#include "results/pattern_keys.h"
#include "results/storage/frames.h"
#include "results/storage/spill.h"
#include "runtime/utf8.h"
#include "tables/kinds/group.h"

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

// The pieces of a collection, and the states of aggregates such as `first`, are ordered by their
// places in one job's input, which mean nothing beside another job's. This rewrites the table as
// one run that is in order without them.
Status DropOrders(ResultTable& table, const ResultOptions& options) {
  if (!table.has_orders || table.runs.empty()) return {};
  SZL_ASSIGN_OR_RETURN(File file, File::Temporary(options.temp_dir));
  FrameWriter frames(file, 0);
  SZL_RETURN_IF_ERROR(frames.WriteItems(table, 0, FrameWriter::Orders::kDrop, options.threads));
  table.runs = {DiskRun(std::make_shared<File>(std::move(file)), frames.written())};
  table.has_orders = false;
  return {};
}

}  // namespace

bool KeepsInputOrder(const SzlTabWriter& writer) {
  const GroupWriter* group = GroupWriter::Of(writer);
  return !writer.Aggregates() || (group != nullptr && group->has_places());
}

Result<const ResultTable*> FindTable(const Results& results, std::string_view name) {
  std::vector<std::string_view> known;
  for (const ResultTable& table : results.tables) {
    if (table.is_hidden()) continue;
    if (table.name == name) return &table;
    known.push_back(table.name);
  }
  const auto nearest = NearestName(name, known);
  return Error("the results have no table `{}`{}", name,
               nearest ? fmt::format("; did you mean `{}`?", *nearest) : "");
}

Result<Results> MergeResults(const Results& earlier, const Results& later,
                             const ResultOptions& options) {
  const ResultOptions limits = WithDefaults(options);
  Results merged = earlier;
  merged.lineage.Merge(later.lineage);
  for (ResultTable table : later.tables) {
    const auto same = std::ranges::find(merged.tables, table.name, &ResultTable::name);
    if (same == merged.tables.end()) {
      merged.tables.push_back(std::move(table));
      continue;
    }
    const std::shared_ptr<const SzlTabWriter> former = same->writer;
    const bool is_query = !later.lineage.query.text.empty();
    if (is_query && table.runs.empty() && !same->runs.empty()) continue;
    SZL_RETURN_IF_ERROR(Reconcile(*same, table, limits));
    // A query's finisher must be the one that was written for the types of its first table.
    if (is_query && same == merged.tables.begin() && same->writer->type() != former->type() &&
        !merged.lineage.query.finisher.empty())
      merged.lineage.query = later.lineage.query;
    if (same->runs.empty()) {
      same->has_orders = table.has_orders;
      same->last_origin = table.last_origin;
    } else if (KeepsPlacesForEver(*table.writer)) {
      SZL_RETURN_IF_ERROR(PlaceAfter(*same, table, limits));
    } else if (KeepsInputOrder(*table.writer) && !table.runs.empty()) {
      SZL_RETURN_IF_ERROR(DropOrders(*same, limits));
      SZL_RETURN_IF_ERROR(DropOrders(table, limits));
    }
    same->runs.insert(same->runs.end(), table.runs.begin(), table.runs.end());
  }
  SZL_RETURN_IF_ERROR(LimitFanIn(merged.tables, limits));
  return merged;
}

Status Compact(Results& results, const ResultOptions& options) {
  SpillFile spill(options.temp_dir);
  for (ResultTable& table : results.tables) {
    if (table.runs.empty() || (table.runs.size() == 1 && table.runs[0]->is_on_disk())) continue;
    SZL_ASSIGN_OR_RETURN(std::shared_ptr<const Run> run, spill.Spill(table, options.threads));
    table.runs = {std::move(run)};
  }
  return {};
}

Status SelectTables(Results& results, std::span<const std::string> names) {
  for (const std::string& name : names) SZL_RETURN_IF_ERROR(FindTable(results, name).status());
  std::erase_if(results.tables, [&](const ResultTable& table) {
    return !table.is_hidden() && std::ranges::find(names, table.name) == names.end();
  });
  return {};
}

Result<ResultTable> StoredTable(std::string_view name, std::string_view serialized_type) {
  for (const ResultTable* hidden : {&DeferredOutputTable(), &LineageTable()}) {
    if (name == hidden->name && serialized_type == hidden->writer->type().Serialize())
      return *hidden;
  }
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
