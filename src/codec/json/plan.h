// What the JSON decoder needs to know about a type, worked out once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codec/json/names.h"
#include "codec/json/protobuf_forms.h"
#include "codec/proto/defaults.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// The rules by which JSON stands for values.
enum class JsonDialect : uint8_t {
  kPlain,     // "json"
  kProtobuf,  // "protojson", and "json" for a message of a .proto file.
  kLenient,   // "lenientjson": both of those, and a scalar of one sort may stand for another.
};

// The dialect that a conversion's parameter names, if it names one.
std::optional<JsonDialect> FindJsonDialect(std::string_view name);

// A tuple is a JSON object, unless a field has no name: then it is an array.
bool IsJsonObject(const Type& tuple);

// Whether JSON has no form for the type itself, whatever its parts are.
inline bool IsBeyondJson(const Type& type) {
  if (type.kind == Kind::kMap) return !type.key.type->is_scalar() && !type.key.type->is_text();
  return !type.plain().is_simple() && !type.is_counted();
}

// Whether the type is a message of a .proto file, whose JSON follows protobuf's mapping.
inline bool IsProtobufMessage(const Type& type) {
  return type.is_message && !type.has_implied_tags;
}

struct JsonPlan {
  // A field of a tuple. The plan and the kind of an `optional T` are those of T.
  struct Member {
    const JsonPlan* plan;
    Kind kind;
    bool is_optional;
    bool is_read;
    uint32_t id;  // Unique among the members of all plans of one JsonPlans.

    // An optional tuple's members may be written flat, as {"log.level": 1} for {"log": {"level":
    // 1}}. These are the indices in `names` that stand for the indices of its own plan.
    uint32_t first_flat = 0;
    uint32_t flat_count = 0;
  };

  const Type* type = nullptr;
  JsonDialect dialect = JsonDialect::kPlain;
  const JsonPlan* element = nullptr;  // Of an array, a map or an optional.

  bool is_object = false;  // The rest is for tuples.
  WellKnown well_known = WellKnown::kNone;
  std::vector<Member> fields;
  std::vector<std::string> paths;  // For each index of `names`: the fields, then the flat names.
  JsonNames names;
  std::span<const Value> defaults;  // Empty unless it is a proto tuple.
};

class JsonPlans {
 public:
  // See CallSite::reads_field.
  using FieldFilter = std::function<bool(const Type& tuple, size_t field)>;

  // Valid for as long as this object.
  const JsonPlan& Of(const Type& type, JsonDialect dialect, const FieldFilter& reads_field);

  uint32_t member_count() const { return member_count_; }

 private:
  uint32_t member_count_ = 0;
  ProtoDefaults defaults_;
  std::map<std::pair<const Type*, JsonDialect>, JsonPlan> plans_;
};

}  // namespace szl
