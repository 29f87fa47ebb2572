#include "job/job_tables.h"

#include <utility>

#include "base/assert.h"
#include "job/sinks.h"
#include "os/standard_streams.h"
#include "tables/describe.h"
#include "tables/kinds.h"
#include "tables/presence.h"

namespace szl {

JobTables::JobTables(const JobOptions& options, const StreamedTable* streamed,
                     std::optional<RowQuota> quota)
    : options_(options),
      streamed_(streamed),
      quota_(quota),
      aggregation_(options.resources.threads, options.resources, options.state_lines.get()),
      routes_(options.table_uses.size()),
      workers_(options.resources.threads) {}

Result<Sink*> JobTables::Open(int worker, size_t index, const TableDeclaration& table,
                              Recorder& recorder) {
  if (worker == 0) {
    Result<Route> planned = Plan(table, options_.table_uses[index]);
    if (!planned.ok()) return Error("table `{}`: {}", table.name, planned.status().message());
    routes_[index] = *std::move(planned);
  }
  const Route& route = routes_[index];
  WorkerSinks& own = workers_[worker];
  const auto keep = [&](std::unique_ptr<Sink> sink) {
    return own.sinks.emplace_back(std::move(sink)).get();
  };
  const auto for_rows = [&](Sink* sink) {
    if (EmitsWholeElement(*table.type)) sink = keep(NewPresenceSink(*table.type, *sink));
    return quota_ && quota_->table == index ? keep(NewQuotaSink(recorder, *sink)) : sink;
  };
  switch (route.to) {
    case Route::To::kDestination:
      return keep(NewDirectSink(table, recorder, IsWatched(table)));
    case Route::To::kEcho:
      return keep(NewEchoSink(table.name, *table.type, recorder));
    case Route::To::kText:
      return keep(NewTextSink(recorder));
    case Route::To::kNowhere:
      return keep(NewDiscardSink());
    case Route::To::kStream:
      return for_rows(keep(streamed_->NewSink(recorder)));
    case Route::To::kResults: {
      Sink& sink = aggregation_.sink(worker, route.result);
      if (options_.state_lines == nullptr || table.type->table_kind != "mrcounter")
        return for_rows(&sink);
      return keep(NewCountingSink(own.counters.emplace_back(table.name, 0).second, sink));
    }
  }
  SZL_UNREACHABLE();
}

std::vector<Counter> JobTables::Counters() const {
  std::vector<Counter> counters;
  for (size_t i = 0; i < workers_[0].counters.size(); ++i) {
    uint64_t total = 0;
    for (const WorkerSinks& worker : workers_) total += worker.counters[i].second;
    counters.push_back({workers_[0].counters[i].first, static_cast<int64_t>(total)});
  }
  return counters;
}

Result<JobTables::Route> JobTables::Plan(const TableDeclaration& table, TableUse use) {
  using To = Route::To;
  if (table.type->destination != Destination::kAggregator) return Route{To::kDestination};
  SZL_RETURN_IF_ERROR(CheckTableParameter(table.parameter.value_or(0)));
  if (use == TableUse::kEcho) return Route{To::kEcho};
  if (use == TableUse::kStream) return Route{To::kStream};

  SZL_ASSIGN_OR_RETURN(const SzlTableType type, DescribeStoredTable(*table.type, table.parameter));
  SZL_ASSIGN_OR_RETURN(std::shared_ptr<const SzlTabWriter> writer,
                       SzlTabWriter::CreateSzlTabWriter(type));
  if (use == TableUse::kDiscard) {
    // As in the original, a text table that is not chosen is plain output.
    const bool is_text = type.kind == "text" && type.indices.empty() &&
                         type.element.type.kind == SzlType::Kind::kString;
    return Route{is_text ? To::kText : To::kNowhere};
  }
  if (!writer->WritesToMill()) return Route{To::kEcho};
  depend_on_order_ |= writer->DependsOnOrder();
  draw_samples_ |= writer->Samples();
  return Route{To::kResults, aggregation_.AddTable({.name = table.name,
                                                    .writer = std::move(writer),
                                                    .wraps_totals = options_.wraps_totals})};
}

// A program with no input has no blocks to end, and may run for long between two messages.
bool JobTables::IsWatched(const TableDeclaration& table) const {
  return options_.paths.empty() && table.is_predeclared &&
         (table.name == "stderr" || IsTerminal(StandardStream::kOutput));
}

}  // namespace szl
