// Recursive types are infinite trees. Two of them are equal unless a difference can be reached, so
// a pair that is met for a second time is taken to be equal.
#include "types/equality.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace szl {
namespace {

class Comparison {
 public:
  bool Same(const Type* a, const Type* b, bool with_proto) {
    if (a == b) return true;
    if (a == nullptr || b == nullptr) return false;
    if (a->kind == Kind::kError || b->kind == Kind::kError) return true;
    if (a->kind != b->kind) return false;
    if (HasNoParts(a->kind) || !met_.emplace(a, b, with_proto).second) return true;
    if (a->kind == Kind::kTuple) return SameTuple(*a, *b, with_proto);
    if (a->kind == Kind::kTable) return SameTable(*a, *b);
    const auto same = [&](const Field& x, const Field& y) {
      return Same(x.type, y.type, with_proto);
    };
    return same(a->element, b->element) && same(a->key, b->key) &&
           std::ranges::equal(a->fields, b->fields, same);
  }

 private:
  bool SameTuple(const Type& a, const Type& b, bool with_proto) {
    if (a.is_unfinished || b.is_unfinished) return false;
    if (with_proto && (a.is_proto != b.is_proto || a.is_message != b.is_message)) return false;
    return std::ranges::equal(a.fields, b.fields, [&](const Field& x, const Field& y) {
      return SameField(x, y, with_proto);
    });
  }

  bool SameTable(const Type& a, const Type& b) {
    const auto same_field = [&](const Field& x, const Field& y) { return SameField(x, y, true); };
    const auto same_type = [&](const Type* x, const Type* y) { return Same(x, y, true); };
    return a.table_kind == b.table_kind && a.table_parameter == b.table_parameter &&
           a.destination == b.destination && a.has_format == b.has_format &&
           a.aggregates == b.aggregates && a.ranking == b.ranking &&
           std::ranges::equal(a.fields, b.fields, same_field) && same_field(a.element, b.element) &&
           same_type(a.weight.type, b.weight.type) &&
           std::ranges::equal(a.clause_arguments, b.clause_arguments, same_type);
  }

  bool SameField(const Field& a, const Field& b, bool with_proto) {
    return a.name == b.name && a.source == b.source && (!with_proto || a.proto == b.proto) &&
           Same(a.type, b.type, with_proto);
  }

  std::set<std::tuple<const Type*, const Type*, bool>> met_;
};

}  // namespace

bool SameType(const Type& a, const Type& b) { return Comparison().Same(&a, &b, true); }

bool SameTypeIgnoringProto(const Type& a, const Type& b) {
  return Comparison().Same(&a, &b, false);
}

}  // namespace szl
