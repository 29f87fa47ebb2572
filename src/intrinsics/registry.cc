#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "intrinsics/groups.h"
#include "intrinsics/intrinsic.h"
#include "runtime/names.h"

namespace szl {
namespace {

constexpr std::vector<Intrinsic> (*kGroups[])() = {
    CollectionIntrinsics, CsvIntrinsics,     EnvironmentIntrinsics, FingerprintIntrinsics,
    FormIntrinsics,       FormatIntrinsics,  JsonIntrinsics,        LetterCaseIntrinsics,
    MatchIntrinsics,      MathIntrinsics,    PackingIntrinsics,     ProtoIntrinsics,
    RandomIntrinsics,     SawIntrinsics,     SearchIntrinsics,      SplitIntrinsics,
    TimeIntrinsics,       NetworkIntrinsics, PatternIntrinsics,     ReplaceIntrinsics,
    RoundingIntrinsics,
};

// The checker knows these by name: it has rules of its own for them, or writes calls of them.
constexpr std::string_view kEssentialIntrinsics[] = {
    "DEBUG",  "___undefine", "assert", "clearproto", "convert", "def",   "fingerprintof",
    "format", "inproto",     "keys",   "len",        "min",     "new",   "orelse",
    "regex",  "saw",         "sawn",   "sawzall",    "sort",    "sortx",
};

struct Registry {
  Registry() {
    for (const auto group : kGroups) {
      for (Intrinsic& intrinsic : group()) Add(std::move(intrinsic));
    }
  }

  void Add(Intrinsic intrinsic) {
    const Intrinsic& entry = entries.emplace_back(std::move(intrinsic));
    by_name[entry.name] = &entry;
  }

  std::mutex mutex;
  std::deque<Intrinsic> entries;  // A hidden one stays, for programs that were compiled before.
  std::map<std::string_view, const Intrinsic*> by_name;
  std::set<std::string_view> added_names;
};

// Never destroyed: a plugin's entries hold code that may be unloaded first.
Registry& TheRegistry() {
  static Registry& registry = *new Registry;
  return registry;
}

}  // namespace

const Intrinsic* FindIntrinsic(std::string_view name) {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  const auto entry = registry.by_name.find(name);
  return entry == registry.by_name.end() ? nullptr : entry->second;
}

std::vector<const Intrinsic*> AllIntrinsics() {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  std::vector<const Intrinsic*> all;
  for (const auto& [name, intrinsic] : registry.by_name) {
    // Entries that only the compiler calls have names that no program can write.
    if (IsName(name)) all.push_back(intrinsic);
  }
  return all;
}

void AddBuiltInIntrinsics(std::vector<Intrinsic> intrinsics) {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  for (Intrinsic& intrinsic : intrinsics) {
    if (!registry.by_name.contains(intrinsic.name)) registry.Add(std::move(intrinsic));
  }
}

Status RegisterIntrinsic(Intrinsic intrinsic) {
  const std::string_view name = intrinsic.name;
  const auto refuse = [&](std::string_view cause) {
    return Error("cannot add the function `{}`: {}", name, cause);
  };
  if (!IsName(name)) return refuse("it is not a name");
  if (!intrinsic.bind) return refuse("it has no body");
  if (std::ranges::count(kEssentialIntrinsics, name) != 0) {
    return refuse("it is a part of the language");
  }

  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  if (!registry.added_names.insert(name).second) return refuse("one of that name has been added");
  registry.Add(std::move(intrinsic));
  return {};
}

}  // namespace szl
