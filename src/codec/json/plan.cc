#include "codec/json/plan.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace szl {
namespace {

// Types may share their parts, so that a small one has very many paths.
constexpr size_t kMostFlatNames = 1 << 14;

void NameMembers(JsonPlan& plan) {
  const std::vector<Field>& fields = plan.type->fields;
  std::vector<std::string> paths;
  for (size_t i = 0; i < fields.size(); ++i) {
    paths.push_back(SourceName(fields[i]));
    for (const std::string& name : fields[i].json.names) plan.names.AddExact(name, i);
    // The rule for names would find this too, but more slowly.
    if (plan.dialect == JsonDialect::kProtobuf) plan.names.AddExact(LowerCamelCase(paths[i]), i);
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    JsonPlan::Member& member = plan.fields[i];
    const std::vector<std::string>& inner = member.plan->paths;
    if (!member.is_optional || !member.plan->is_object ||
        paths.size() + inner.size() > kMostFlatNames)
      continue;
    member.first_flat = paths.size();
    member.flat_count = inner.size();
    for (const std::string& path : inner) paths.push_back(paths[i] + '.' + path);
  }
  for (size_t i = 0; i < paths.size(); ++i) plan.names.Add(paths[i], i);
  plan.paths = std::move(paths);
}

}  // namespace

std::optional<JsonDialect> FindJsonDialect(std::string_view name) {
  if (name == "json") return JsonDialect::kPlain;
  if (name == "protojson") return JsonDialect::kProtobuf;
  if (name == "lenientjson") return JsonDialect::kLenient;
  return std::nullopt;
}

bool IsJsonObject(const Type& tuple) {
  return std::ranges::none_of(tuple.fields, [](const Field& field) { return field.name.empty(); });
}

const JsonPlan& JsonPlans::Of(const Type& type, JsonDialect dialect,
                              const FieldFilter& reads_field) {
  if (dialect == JsonDialect::kPlain && IsProtobufMessage(type)) dialect = JsonDialect::kProtobuf;
  const auto [entry, is_new] = plans_.try_emplace({&type, dialect});
  JsonPlan& plan = entry->second;
  if (!is_new) return plan;

  plan.type = &type;
  plan.dialect = dialect;
  if (type.element.type != nullptr) plan.element = &Of(*type.element.type, dialect, reads_field);
  if (type.kind != Kind::kTuple) return plan;

  plan.is_object = IsJsonObject(type);
  plan.well_known = WellKnownOf(type);
  if (type.is_proto) plan.defaults = defaults_.Of(type);
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Type& field = *type.fields[i].type;
    const JsonPlan& inner = Of(field.plain(), dialect, reads_field);
    plan.fields.push_back(
        {&inner, field.plain().kind, field.is_optional(), reads_field(type, i), member_count_++});
  }
  NameMembers(plan);
  return plan;
}

}  // namespace szl
