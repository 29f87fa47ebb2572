// A MapReduce in one process: a mapper for each recordio file, then a reducer for each shard of the
// keys. On a cluster, the pairs between the two would go through its shuffle.
//
//   map_reduce PROGRAM FILE...

#include <array>
#include <cstdio>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sawzall/process.h"
#include "sawzall/recordio.h"
#include "sawzall/szl_emitter.h"

namespace {

using sawzall::Result;
using sawzall::Status;

struct Pair {
  std::string table;
  std::string key;
  std::string state;
};

constexpr size_t kShards = 3;
constexpr size_t kFlushBytes = 1 << 20;
using Shards = std::array<std::vector<Pair>, kShards>;

class ShardingEmitter final : public sawzall::SzlEmitter {
 public:
  ShardingEmitter(const std::string& table, std::shared_ptr<const sawzall::SzlTabWriter> writer,
                  Shards& shards)
      : SzlEmitter(table, std::move(writer)), shards_(shards) {}

 private:
  Status WriteValue(std::string_view key, std::string_view value) override {
    const size_t shard = std::hash<std::string_view>()(key) % kShards;
    shards_[shard].push_back({name(), std::string(key), std::string(value)});
    return {};
  }

  Shards& shards_;
};

struct Mapper final : sawzall::EmitterFactory {
  Result<std::shared_ptr<sawzall::Emitter>> NewEmitter(const sawzall::TableInfo& table) override {
    auto writer = sawzall::SzlTabWriter::CreateSzlTabWriter(table.type);
    if (!writer.ok()) return writer.status();
    return emitters.emplace_back(
        std::make_shared<ShardingEmitter>(table.name, *std::move(writer), shards));
  }

  Status FlushLargerThan(size_t bytes) {
    for (const auto& emitter : emitters) {
      if (emitter->GetMemoryUsage() <= bytes) continue;
      if (Status status = emitter->Flusher(); !status.ok()) return status;
    }
    return {};
  }

  Status Map(const sawzall::Executable& program, const std::string& path) {
    Result<sawzall::RecordReader> reader = sawzall::RecordReader::Open(path);
    if (!reader.ok()) return reader.status();
    sawzall::Process process(program, *this);
    Status status = process.Initialize();
    while (status.ok()) {
      const auto record = reader->Read();
      if (!record.ok()) return record.status();
      if (!record->has_value()) return FlushLargerThan(0);
      status = process.Run(**record);
      if (status.ok()) status = FlushLargerThan(kFlushBytes);
    }
    return status;
  }

  std::vector<std::shared_ptr<ShardingEmitter>> emitters;
  Shards shards;
};

// A reducer needs only the types of the tables, not the program.
Status Reduce(const sawzall::TableInfo& table, const std::vector<Mapper>& mappers, size_t shard) {
  auto writer = sawzall::SzlTabWriter::CreateSzlTabWriter(table.type);
  if (!writer.ok()) return writer.status();
  sawzall::SzlEmitter merged(table.name, *std::move(writer));
  for (const Mapper& mapper : mappers) {
    for (const Pair& pair : mapper.shards[shard]) {
      if (pair.table != table.name) continue;
      if (Status status = merged.Merge(pair.key, pair.state); !status.ok()) return status;
    }
  }
  return merged.DisplayResults();
}

Status MapReduce(const std::string& program_path, const std::vector<std::string>& inputs) {
  const auto program = sawzall::Executable::FromFile(
      program_path, {.native = sawzall::CompileOptions::Native::kAlways});
  if (!program.status().ok()) return program.status();

  std::vector<Mapper> mappers(inputs.size());
  std::vector<std::future<Status>> running;
  running.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    running.push_back(
        std::async(std::launch::async, [&, i] { return mappers[i].Map(program, inputs[i]); }));
  }
  for (std::future<Status>& mapper : running) {
    if (Status status = mapper.get(); !status.ok()) return status;
  }
  for (const sawzall::TableInfo& table : program.tables()) {
    for (size_t shard = 0; shard < kShards; ++shard) {
      if (Status status = Reduce(table, mappers, shard); !status.ok()) return status;
    }
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const Status status = argc < 2 ? Status::Error("usage: map_reduce PROGRAM FILE...")
                                 : MapReduce(argv[1], {argv + 2, argv + argc});
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message().c_str());
  return status.ok() ? 0 : 1;
}
