#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "intrinsics/groups.h"
#include "intrinsics/intrinsic.h"

namespace szl {
namespace {

constexpr std::vector<Intrinsic> (*kGroups[])() = {
    CollectionIntrinsics, CsvIntrinsics,    EnvironmentIntrinsics, FingerprintIntrinsics,
    FormIntrinsics,       FormatIntrinsics, JsonIntrinsics,        LetterCaseIntrinsics,
    MatchIntrinsics,      MathIntrinsics,   PackingIntrinsics,     ProtoIntrinsics,
    RandomIntrinsics,     SawIntrinsics,    SearchIntrinsics,      SplitIntrinsics,
    TimeIntrinsics,
};

struct Registry {
  Registry() {
    for (const auto group : kGroups) {
      for (Intrinsic& intrinsic : group()) entries.emplace(intrinsic.name, std::move(intrinsic));
    }
  }

  std::mutex mutex;
  std::map<std::string_view, Intrinsic> entries;
};

// Never destroyed: a plugin's entries hold code that may be unloaded first.
Registry& TheRegistry() {
  static Registry& registry = *new Registry;
  return registry;
}

bool IsIdentifier(std::string_view name) {
  const auto is_letter = [](char c) {
    return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  return !name.empty() && is_letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

}  // namespace

const Intrinsic* FindIntrinsic(std::string_view name) {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  const auto entry = registry.entries.find(name);
  return entry == registry.entries.end() ? nullptr : &entry->second;
}

std::vector<const Intrinsic*> AllIntrinsics() {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  std::vector<const Intrinsic*> all;
  for (const auto& [name, intrinsic] : registry.entries) {
    // Entries that only the compiler calls have names that no program can write.
    if (IsIdentifier(name)) all.push_back(&intrinsic);
  }
  return all;
}

Status RegisterIntrinsic(Intrinsic intrinsic) {
  const std::string_view name = intrinsic.name;
  if (!IsIdentifier(name)) return Error("cannot add the function `{}`: it is not a name", name);
  if (!intrinsic.bind) return Error("cannot add the function `{}`: it has no body", name);
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  if (!registry.entries.emplace(name, std::move(intrinsic)).second) {
    return Error("cannot add the function `{}`: there is one of that name", name);
  }
  return {};
}

}  // namespace szl
