// The sinks of tables that are not aggregated. Each is for one worker.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/program.h"
#include "job/ordering/recorder.h"
#include "runtime/sink.h"
#include "types/type.h"

namespace szl {

// Which leaf of an emit to a file() or proc() table holds the bytes to write.
size_t DirectElementLeaf(const Type& table);

// For a table with a file() or proc() clause. If `eager`, each emit is written at once.
std::unique_ptr<Sink> NewDirectSink(const TableDeclaration& table, Recorder& recorder, bool eager);

// Prints `emit name[...] <- ...;`.
std::unique_ptr<Sink> NewEchoSink(std::string name, const Type& table, Recorder& recorder);

// Prints the strings of a table that has no indices, as they are.
std::unique_ptr<Sink> NewTextSink(Recorder& recorder);

std::unique_ptr<Sink> NewDiscardSink();

// For a table that EmitsWholeElement. It puts that element's flags among the other leaves, where
// they are stored: see tables/presence.h.
std::unique_ptr<Sink> NewPresenceSink(const Type& table, Sink& next);

// Passes each emit on, and notes that it counts towards the job's RowQuota.
std::unique_ptr<Sink> NewQuotaSink(Recorder& recorder, Sink& next);

// Adds each int of a table that has no indices to `total`, and passes it on.
std::unique_ptr<Sink> NewCountingSink(uint64_t& total, Sink& next);

}  // namespace szl
