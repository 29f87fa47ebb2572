#include "sawzall/szl_emitter.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "api/emit_assembler.h"
#include "os/file.h"
#include "output/formats.h"
#include "results/pattern_keys.h"
#include "results/storage/packed_items.h"

namespace sawzall {
namespace {

bool Holds(std::string_view bytes, const SzlType* type) {
  SzlDecoder in(bytes);
  if (type != nullptr) in.GetEncoded(*type);
  return in.ok() && in.rest().empty();
}

// Prints states through the same code as szl does.
Status Print(const szl::ResultTable& empty_table, szl::PackedItems items, std::FILE* out) {
  szl::ResultTable table = empty_table;
  const size_t bytes = items.Memory();
  table.runs = {
      szl::MemoryRun(std::make_shared<szl::PackedItems>(std::move(items)), bytes, *table.writer)};
  const auto write = [out](std::string_view text) {
    const bool is_written = std::fwrite(text.data(), 1, text.size(), out) == text.size();
    return is_written ? Status() : szl::SystemError("write", "the results");
  };
  SZL_ASSIGN_OR_RETURN(table, szl::WithTemplates(table, {}));
  return szl::PrintSzl(szl::Rows(table, /*threads=*/1), {write, szl::TimeZone::Utc()});
}

}  // namespace

struct SzlEmitter::State {
  using Entries = absl::flat_hash_map<std::string, std::unique_ptr<SzlTabEntry>>;

  // Runs change(entry), and keeps the count of memory.
  template <class Change>
  void Update(std::string_view key, Change change) {
    auto found = entries.find(absl::string_view(key.data(), key.size()));
    if (found == entries.end()) {
      found = entries.emplace(key, table.writer->CreateEntry()).first;
      memory += Footprint(*found);
    }
    SzlTabEntry& entry = *found->second;
    memory -= entry.Memory();
    change(entry);
    memory += entry.Memory();
  }

  static size_t Footprint(const Entries::value_type& entry) {
    return 2 * sizeof entry + entry.first.size() + entry.second->Memory();
  }

  std::vector<Entries::iterator> Sorted() {
    std::vector<Entries::iterator> sorted;
    sorted.reserve(entries.size());
    for (auto at = entries.begin(); at != entries.end(); ++at) sorted.push_back(at);
    std::sort(sorted.begin(), sorted.end(), [](auto a, auto b) { return a->first < b->first; });
    return sorted;
  }

  Status Refuse(std::string_view what) const {
    return szl::Error("{} does not suit `{}`, a {}", what, table.name,
                      table.writer->type().ToString());
  }

  szl::ResultTable table;
  Entries entries;
  size_t memory = 0;
  std::mt19937_64 random{uint64_t{std::random_device()()} << 32 | std::random_device()()};
  szl::EmitAssembler assembler;
  Status status;
};

SzlEmitter::SzlEmitter(std::string name, std::shared_ptr<const SzlTabWriter> writer)
    : state_(std::make_unique<State>()) {
  state_->table = {std::move(name), std::move(writer)};
}

SzlEmitter::~SzlEmitter() = default;

const std::string& SzlEmitter::name() const { return state_->table.name; }
const SzlTabWriter& SzlEmitter::writer() const { return *state_->table.writer; }
void SzlEmitter::set_seed(uint64_t seed) { state_->random.seed(seed); }
size_t SzlEmitter::GetMemoryUsage() const { return state_->memory; }
Status SzlEmitter::status() const { return state_->status; }

Status SzlEmitter::Add(std::string_view key, std::string_view element, std::string_view weight) {
  if (!state_->status.ok()) return state_->status;
  const SzlTableType& type = writer().type();
  if (!szl::IsValidKey(key, type) || !Holds(element, &type.element.type) ||
      !Holds(weight, type.weight ? &type.weight->type : nullptr)) {
    return state_->Refuse("an emit");
  }
  state_->Update(key, [&](SzlTabEntry& entry) { entry.Add({element, weight, state_->random()}); });
  return {};
}

Status SzlEmitter::Merge(std::string_view key, std::string_view value) {
  if (!state_->status.ok()) return state_->status;
  if (!szl::IsValidKey(key, writer().type())) return state_->Refuse("a key");
  state_->Update(key, [&](SzlTabEntry& entry) { state_->status = entry.Merge(value); });
  return state_->status;
}

Status SzlEmitter::Flusher() {
  SZL_RETURN_IF_ERROR(state_->status);
  std::string value;
  for (const auto& entry : state_->Sorted()) {
    value.clear();
    entry->second->Flush(value);
    SZL_RETURN_IF_ERROR(WriteValue(entry->first, value));
    state_->memory -= std::min(state_->memory, State::Footprint(*entry));
    state_->entries.erase(entry);
  }
  Clear();
  return {};
}

Status SzlEmitter::WriteValue(std::string_view key, std::string_view value) {
  szl::PackedItems items;
  items.Add({.key = key, .state = value});
  return Print(state_->table, std::move(items), stdout);
}

Status SzlEmitter::DisplayResults(std::FILE* out) {
  SZL_RETURN_IF_ERROR(state_->status);
  szl::PackedItems items;
  std::string value;
  for (const auto& entry : state_->Sorted()) {
    value.clear();
    entry->second->Flush(value);
    items.Add({.key = entry->first, .state = value});
  }
  return Print(state_->table, std::move(items), out);
}

void SzlEmitter::Clear() {
  state_->entries = {};
  state_->memory = 0;
  state_->status = {};
}

void SzlEmitter::Begin(Group group, size_t /*length*/) { state_->assembler.Begin(group); }

void SzlEmitter::End(Group group, size_t /*length*/) {
  szl::EmitAssembler& emit = state_->assembler;
  emit.End(group);
  if (group == Group::kEmit) state_->status = Add(emit.key, emit.element, emit.weight);
}

void SzlEmitter::PutBool(bool value) { state_->assembler.Put().PutBool(value); }
void SzlEmitter::PutInt(int64_t value) { state_->assembler.Put().PutInt(value); }
void SzlEmitter::PutUint(uint64_t value) { state_->assembler.Put().PutUint(value); }
void SzlEmitter::PutFloat(double value) { state_->assembler.Put().PutFloat(value); }
void SzlEmitter::PutTime(uint64_t microseconds) { PutUint(microseconds); }
void SzlEmitter::PutFingerprint(uint64_t value) { PutUint(value); }
void SzlEmitter::PutString(std::string_view text) { state_->assembler.Put().PutString(text); }
void SzlEmitter::PutBytes(std::string_view bytes) { state_->assembler.Put().PutBytes(bytes); }

}  // namespace sawzall
