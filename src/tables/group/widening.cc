// The states that this rewrites are laid out in docs/table-states.md.
#include "tables/group/widening.h"

#include <algorithm>
#include <map>
#include <vector>

#include "tables/group/identity.h"
#include "tables/group/scalar_aggregate.h"
#include "tables/kinds/group.h"

namespace szl {
namespace {

bool HasKind(const SzlType& type, std::initializer_list<SzlType::Kind> kinds) {
  return std::ranges::count(kinds, type.plain().kind) != 0;
}

bool IsNamed(const SzlAggregate& aggregate, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, aggregate.name) != 0;
}

// A time or a float may have been written in many ways, so it cannot become a verbatim. A string
// can, but then sorts differently.
bool CanWidenValue(const SzlType& from, const SzlType& to, bool must_keep_order = false) {
  using enum SzlType::Kind;
  if (from.plain() == to.plain()) return true;
  if (HasKind(to, {kNumber})) return HasKind(from, {kInt, kUint, kFloat});
  return HasKind(to, {kVerbatim}) &&
         (HasKind(from, {kInt, kUint, kBool}) || (HasKind(from, {kString}) && !must_keep_order));
}

bool CanWidenInput(const SzlAggregate& aggregate, const SzlType& from, const SzlType& to) {
  if (from.is_optional() && !to.is_optional()) return false;
  if (aggregate.name.starts_with("approx_")) return from.plain() == to.plain();
  if (IsNamed(aggregate, {"argmin", "argmax"})) {
    return CanWidenValue(from.fields[0].type, to.fields[0].type) &&
           CanWidenValue(from.fields[1].type, to.fields[1].type, /*must_keep_order=*/true);
  }
  if (aggregate.name == "distinct" && from.kind == SzlType::Kind::kTuple && to.kind == from.kind) {
    return std::ranges::equal(from.fields, to.fields, [](const SzlField& a, const SzlField& b) {
      return !a.type.plain().is_composite() && CanWidenValue(a.type, b.type);
    });
  }
  return CanWidenValue(from, to, IsNamed(aggregate, {"min", "max"}));
}

// Neither type is optional. Bytes stand for a verbatim, as they do in an Identity.
void WidenValue(const SzlType& from, const SzlType& to, SzlDecoder& in, SzlEncoder& out) {
  using enum SzlType::Kind;
  if (from == to) return out.PutEncoded(in.GetEncoded(from));
  std::string text;
  if (from.kind == kString) {
    text = in.GetString();
  } else if (from.kind == kBool) {
    text = in.GetBool() ? "true" : "false";
  } else {
    const Number number = NumberOf(from.kind, GetScalar(from.kind, in));
    if (to.kind == kNumber) return PutScalar(kNumber, number, out);
    AppendNumber(number, text);
  }
  to.kind == kBytes ? out.PutBytes(text) : out.PutVerbatim(text);
}

// The values may come in a new order.
void WidenBag(const SzlType& from, const SzlType& to, SzlDecoder& in, SzlEncoder& out) {
  std::map<std::string, uint64_t> counts;
  while (const uint64_t count = in.GetUint()) {
    std::string value;
    SzlEncoder parts(value);
    for (size_t i = 0; i < from.fields.size(); ++i)
      WidenValue(from.fields[i].type, to.fields[i].type, in, parts);
    counts[value] += count;
  }
  for (const auto& [value, count] : counts) {
    out.PutUint(count);
    out.PutEncoded(value);
  }
  out.PutUint(0);
}

void WidenChoice(const SzlAggregate& aggregate, const SzlType& from, const SzlType& to,
                 SzlDecoder& in, SzlEncoder& out) {
  const bool is_pair = IsNamed(aggregate, {"argmin", "argmax"});
  const auto value = [&](const SzlType& input) {
    return (is_pair ? input.fields[0].type : input).plain();
  };
  const auto by = [&](const SzlType& input) {
    return (is_pair ? input.fields[1].type : input).plain();
  };
  const auto widen_candidate = [&] {
    if (!PutPresence(in.GetPresent(), out)) return;
    if (!IsNamed(aggregate, {"first", "last"})) WidenValue(by(from), by(to), in, out);
    if (IsNamed(aggregate, {"min", "max"})) return;
    out.PutBytes(in.GetBytes());
    WidenValue(value(from), value(to), in, out);
  };
  widen_candidate();
  if (!IsNamed(aggregate, {"max", "argmax"}) || by(to).kind != SzlType::Kind::kVerbatim) return;
  by(from) == by(to) ? widen_candidate() : out.PutAbsent();  // That of the placeholders.
}

}  // namespace

bool CanWiden(const SzlTableType& from, const SzlTableType& to) {
  if (from.aggregates.empty() || from.aggregates != to.aggregates || from.ranking != to.ranking)
    return false;
  for (size_t i = 0; i < from.aggregates.size(); ++i) {
    const SzlField& narrow = from.element.type.fields[i];
    const SzlField& wide = to.element.type.fields[i];
    if (narrow.name != wide.name || !CanWidenInput(from.aggregates[i], narrow.type, wide.type))
      return false;
  }
  return std::ranges::equal(from.indices, to.indices,
                            [](const SzlField& narrow, const SzlField& wide) {
                              SzlField widened = narrow;
                              widened.type = wide.type;
                              return widened == wide && CanWidenValue(narrow.type, wide.type) &&
                                     (wide.type.is_optional() || !narrow.type.is_optional());
                            });
}

Result<std::string> WidenKey(const SzlTableType& from, const SzlTableType& to,
                             std::string_view key) {
  std::string widened;
  SzlEncoder out(widened);
  SzlDecoder in(key);
  for (size_t i = 0; i < from.indices.size(); ++i) {
    const SzlType& narrow = from.indices[i].type;
    const SzlType& wide = to.indices[i].type;
    const bool is_present = !narrow.is_optional() || in.GetPresent();
    if (!wide.is_optional() || PutPresence(is_present, out))
      WidenValue(narrow.plain(), wide.plain(), in, out);
  }
  SZL_RETURN_IF_ERROR(in.Finish());
  return widened;
}

Result<std::string> WidenState(const SzlTabWriter& from, const SzlTableType& to,
                               std::string_view state) {
  GroupEntry entry(*GroupWriter::Of(from));
  SZL_RETURN_IF_ERROR(entry.Merge(state));
  std::string widened;
  SzlEncoder out(widened);
  out.PutUint(GroupWriter::kEveryAggregate);
  for (size_t i = 0; i < to.aggregates.size(); ++i) {
    std::string part;
    SzlEncoder part_out(part);
    SZL_RETURN_IF_ERROR(entry.part(i).Flush(kKeepPlaces, part_out));
    SzlDecoder in(part);
    const SzlAggregate& aggregate = to.aggregates[i];
    const SzlType& narrow = from.type().element.type.fields[i].type;
    const SzlType& wide = to.element.type.fields[i].type;
    if (narrow.plain() == wide.plain() || IsNamed(aggregate, {"sum", "mean", "stddev"})) {
      out.PutEncoded(part);
    } else if (IsNamed(aggregate, {"distinct", "percentile"})) {
      WidenBag(Identity(narrow).type(), Identity(wide).type(), in, out);
    } else {
      WidenChoice(aggregate, narrow, wide, in, out);
    }
  }
  return widened;
}

}  // namespace szl
