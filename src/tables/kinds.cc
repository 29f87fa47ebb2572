#include "tables/kinds.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <set>

#include "tables/kinds/built_in.h"

namespace szl {
namespace {

// clang-format off
constexpr SzlTabKind kBuiltInKinds[] = {
    // name              parameter  weight
    {"bootstrapsum",     true,      true,   CreateBootstrapSum},
    {"collection",       false,     false,  CreateCollection},
    {"distinctsample",   true,      true,   CreateDistinctSample},
    {"group",            false,     false,  CreateGroup},
    {"inversehistogram", true,      true,   CreateInverseHistogram},
    {"max",              false,     false,  CreateMax},
    {"maximum",          true,      true,   CreateMaximum},
    {"mean",             false,     false,  CreateMean},
    {"min",              false,     false,  CreateMin},
    {"minimum",          true,      true,   CreateMinimum},
    {"mrcounter",        false,     false,  CreateMrCounter},
    {"quantile",         true,      false,  CreateQuantile},
    {"recordio",         true,      false,  CreateRecordio},
    {"rows",             false,     false,  CreateRows},
    {"sample",           true,      false,  CreateSample},
    {"set",              true,      false,  CreateSet},
    {"stats",            false,     false,  CreateStats},
    {"sum",              false,     false,  CreateSum},
    {"text",             false,     false,  CreateText},
    {"top",              true,      true,   CreateTop},
    {"unique",           true,      false,  CreateUnique},
    {"weightedsample",   true,      true,   CreateWeightedSample},
};
// clang-format on

// The predeclared tables and those of queries are of these kinds, so nothing may hide them.
constexpr std::string_view kEssentialKinds[] = {"collection", "rows", "sum"};

struct Registry {
  std::mutex mutex;
  std::vector<SzlTabKind> kinds{std::begin(kBuiltInKinds), std::end(kBuiltInKinds)};
  std::set<std::string_view> added_names;
};

// Made on first use, since kinds are registered by static initialisers.
Registry& TheRegistry() {
  static Registry registry;
  return registry;
}

WriterOrError RefuseAmbiguous(const SzlTableType& type) {
  return Error("two table kinds are registered under the name `{}`", type.kind);
}

Status CheckPresence(std::string_view kind, std::string_view part, bool needed, bool present) {
  if (needed == present) return {};
  return Error("`{}` {} {}", kind, needed ? "needs a" : "takes no", part);
}

}  // namespace

std::optional<SzlTabKind> FindTableKind(std::string_view name) {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  const auto kind = std::ranges::find(registry.kinds, name, &SzlTabKind::name);
  return kind == registry.kinds.end() ? std::nullopt : std::optional(*kind);
}

std::vector<std::string_view> TableKindNames() {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  std::vector<std::string_view> names;
  for (const SzlTabKind& kind : registry.kinds) names.push_back(kind.name);
  return names;
}

Status CheckTableParameter(int64_t parameter) {
  constexpr int64_t kMax = std::numeric_limits<int32_t>::max();
  if (parameter >= 0 && parameter <= kMax) return {};
  return Error("a table's parameter must be from 0 to {}, not {}", kMax, parameter);
}

}  // namespace szl

namespace sawzall {

Status RegisterSzlTabKind(const SzlTabKind& kind) {
  const auto refuse = [&](std::string_view cause) {
    return szl::Error("cannot add the table kind `{}`: {}", kind.name, cause);
  };
  if (kind.create == nullptr) return refuse("it has no `create` function");
  if (std::ranges::count(szl::kEssentialKinds, kind.name) != 0) {
    return refuse("it is a part of the language");
  }

  szl::Registry& registry = szl::TheRegistry();
  const std::lock_guard lock(registry.mutex);
  if (!registry.added_names.insert(kind.name).second) {
    std::ranges::find(registry.kinds, kind.name, &SzlTabKind::name)->create = szl::RefuseAmbiguous;
    return refuse("one of that name has been added");
  }
  std::erase_if(registry.kinds, [&](const SzlTabKind& hidden) { return hidden.name == kind.name; });
  registry.kinds.push_back(kind);
  return {};
}

Result<std::unique_ptr<SzlTabWriter>> SzlTabWriter::CreateSzlTabWriter(const SzlTableType& type) {
  // A plugin's kind may be named `group` too, but only the built-in one has aggregates.
  if (!type.aggregates.empty()) return szl::CreateGroup(type);
  const std::optional<SzlTabKind> kind = szl::FindTableKind(type.kind);
  if (!kind) return szl::Error("unknown table kind `{}`; is its plugin loaded?", type.kind);
  SZL_RETURN_IF_ERROR(
      szl::CheckPresence(type.kind, "parameter", kind->has_parameter, type.parameter.has_value()));
  SZL_RETURN_IF_ERROR(
      szl::CheckPresence(type.kind, "weight", kind->has_weight, type.weight.has_value()));
  SZL_RETURN_IF_ERROR(szl::CheckTableParameter(type.parameter.value_or(0)));
  return kind->create(type);
}

}  // namespace sawzall
