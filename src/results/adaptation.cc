#include "results/adaptation.h"

#include <algorithm>
#include <optional>

#include "results/merge/merge.h"
#include "results/row_view.h"
#include "results/storage/rekeyer.h"
#include "tables/group/widening.h"
#include "tables/kinds/rows.h"
#include "tables/states/totals.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

using Fields = std::vector<SzlField>;

bool IsOneOf(std::string_view kind, std::initializer_list<std::string_view> kinds) {
  return std::ranges::count(kinds, kind) != 0;
}

Fields FieldsOf(const SzlField& element) {
  return element.type.kind == SzlType::Kind::kTuple ? element.type.fields : Fields{element};
}

// Whether each field of `part` can be found in `whole` by its name alone, and has its type there.
bool IsFoundByName(const Fields& part, const Fields& whole) {
  return std::ranges::all_of(part, [&](const SzlField& field) {
    return !field.name.empty() && std::ranges::count(part, field.name, &SzlField::name) == 1 &&
           std::ranges::count(whole, field) == 1;
  });
}

bool IsReordering(const Fields& a, const Fields& b) {
  return a == b || (a.size() == b.size() && IsFoundByName(a, b));
}

// A `rows` table with a limit may have dropped the rows beyond it. Any other table keeps all.
bool CanBeRankedAs(const SzlTableType& type, const SzlRanking& ranking) {
  const SzlRanking& own = type.ranking;
  return !IsRowsTable(type) || !own.limit ||
         (own.sort == ranking.sort && own.limit_by == ranking.limit_by && ranking.limit &&
          ranking.limit <= own.limit);
}

std::optional<SzlTableType> CommonType(const SzlTableType& earlier, const SzlTableType& later) {
  if (earlier.kind != later.kind || earlier.weight != later.weight ||
      earlier.ranking != later.ranking || earlier.aggregates != later.aggregates ||
      !IsReordering(earlier.indices, later.indices))
    return std::nullopt;
  if (IsRowsTable(later) && earlier.indices != later.indices) return std::nullopt;
  SzlTableType common = later;
  if (earlier.parameter != later.parameter) {
    if (!IsOneOf(later.kind, {"maximum", "minimum", "quantile", "sample", "set", "top", "unique",
                              "weightedsample"}))
      return std::nullopt;
    common.parameter = std::min(earlier.parameter, later.parameter);
  }
  if (earlier.element == later.element) return common;
  const Fields old_fields = FieldsOf(earlier.element);
  const Fields new_fields = FieldsOf(later.element);
  if (later.kind == "sum" && IsFoundByName(old_fields, new_fields)) return common;
  if (later.kind == "sum" && IsFoundByName(new_fields, old_fields)) {
    common.element = earlier.element;
    return common;
  }
  // The states of other kinds depend on the order of the fields, or on their hash.
  const bool can_reorder = IsOneOf(later.kind, {"collection", "maximum", "mean", "minimum"});
  return can_reorder && old_fields != new_fields && IsReordering(old_fields, new_fields)
             ? std::optional(common)
             : std::nullopt;
}

// Only an emit shows that an index holds patterns, and a program that finishes saved results may
// have none.
Status AdoptPatterns(const SzlTableType& saved, ResultTable& declared) {
  SzlTableType type = declared.writer->type();
  for (SzlField& index : type.indices)
    index.is_pattern |=
        std::ranges::count(saved.indices, SzlField{index.name, index.type, true}) != 0;
  if (type == declared.writer->type()) return {};
  SZL_ASSIGN_OR_RETURN(declared.writer, SzlTabWriter::CreateSzlTabWriter(type));
  return {};
}

// Appends the parts of `in` that belong to the fields `from`, in the order of `to`. `take(field,
// in)` reads one part, and `missing(field)` makes one for a field that is new.
void Rearrange(const Fields& from, const Fields& to, SzlDecoder& in, std::string& out, auto take,
               auto missing) {
  std::vector<std::string_view> parts;
  parts.reserve(from.size());
  for (const SzlField& field : from) parts.push_back(take(field, in));
  for (size_t i = 0; i < to.size(); ++i) {
    const size_t place = from == to ? i : std::ranges::find(from, to[i]) - from.begin();
    out += place < parts.size() ? std::string(parts[place]) : missing(to[i]);
  }
}

void RearrangeValues(const Fields& from, const Fields& to, SzlDecoder& in, std::string& out) {
  Rearrange(
      from, to, in, out,
      [](const SzlField& field, SzlDecoder& values) { return values.GetEncoded(field.type); },
      [](const SzlField& /*field*/) { return std::string(); });
}

// Turns the items of a table into those of another type.
class ItemAdapter {
 public:
  ItemAdapter(const SzlTabWriter& from, const SzlTabWriter& to)
      : from_(from.type()),
        to_(to.type()),
        old_fields_(FieldsOf(from_.element)),
        new_fields_(FieldsOf(to_.element)),
        old_row_(ValuesType(from)),
        new_row_(ValuesType(to)),
        differs_in_flags_only_(TypeSeenAs(old_row_, UnsetFields::kDefault) ==
                               TypeSeenAs(new_row_, UnsetFields::kDefault)),
        entry_(to.CreateEntry()) {}

  Status Adapt(MergedItem& item, Rekeyer& items) {
    std::string key;
    SzlDecoder old_key(item.key());
    RearrangeValues(from_.indices, to_.indices, old_key, key);
    entry_->Clear();
    SZL_RETURN_IF_ERROR(Fill(item));
    std::string state;
    entry_->Flush(state);
    SZL_RETURN_IF_ERROR(items.Add({key, {}, state}));
    return item.status();
  }

 private:
  Status Fill(MergedItem& item) {
    if (old_fields_ == new_fields_) {
      Status merged = entry_->Merge(item.State());
      if (merged.ok() || from_.parameter == to_.parameter) return merged;
      return Error(
          "its estimates cannot go from the parameter {} to {}; one must be the other times a "
          "power of two",
          *from_.parameter, *to_.parameter);
    }
    if (IsOneOf(to_.kind, {"mean", "sum"})) return entry_->Merge(RearrangeTotals(item.State()));
    const SzlResults& rows = item.Rows();
    for (size_t i = 0; i < rows.size() && !rows[i].empty(); ++i) {
      std::string element;
      SzlDecoder row(rows[i]);
      if (differs_in_flags_only_) {
        ConvertPresence(old_row_, new_row_, row, element);
      } else {
        RearrangeValues(old_fields_, new_fields_, row, element);
      }
      entry_->Add({element, row.rest()});
    }
    return {};
  }

  // The state of a sum is those of its fields, one after another. A mean's is that of a sum of
  // floats, and a count.
  std::string RearrangeTotals(std::string_view state) const {
    const auto totals_of = [&](const SzlField& field) {
      return Totals(to_.kind == "mean" ? AsFloats(field.type) : field.type);
    };
    const auto take = [&](const SzlField& field, SzlDecoder& in) {
      const Totals totals = totals_of(field);
      std::vector<uint64_t> total(totals.words());
      const std::string_view before = in.rest();
      totals.Merge(total.data(), in);
      totals.Release(total.data());
      return before.substr(0, before.size() - in.rest().size());
    };
    const auto zero = [&](const SzlField& field) {
      const Totals totals = totals_of(field);
      std::vector<uint64_t> total(totals.words());
      std::string part;
      SzlEncoder out(part);
      totals.Flush(total.data(), out);
      return part;
    };
    std::string rearranged;
    SzlDecoder in(state);
    Rearrange(old_fields_, new_fields_, in, rearranged, take, zero);
    return rearranged.append(in.rest());
  }

  const SzlTableType& from_;
  const SzlTableType& to_;
  const Fields old_fields_;
  const Fields new_fields_;
  const SzlType old_row_;
  const SzlType new_row_;
  const bool differs_in_flags_only_;
  const std::unique_ptr<SzlTabEntry> entry_;
};

// The keys may come in a new order, so the items are sorted again.
Status Adapt(ResultTable& table, const SzlTableType& type, const ResultOptions& options) {
  if (table.writer->type() == type) return {};
  SZL_ASSIGN_OR_RETURN(ResultTable adapted, StoredTable(table.name, type.Serialize()));
  adapted.has_orders = table.has_orders && table.writer->Aggregates();
  Rekeyer rekeyer(adapted, options);
  ItemAdapter adapter(*table.writer, *adapted.writer);
  const Status status =
      ForEachItem(table, [&](MergedItem& item) { return adapter.Adapt(item, rekeyer); });
  if (!status.ok()) return Error("table `{}`: {}", table.name, status.message());
  SZL_ASSIGN_OR_RETURN(table, rekeyer.Finish());
  return {};
}

// A table that did not record whether a field was set gains that flag, with the field set in each
// row.
Status AddFlagsOf(const ResultTable& other, ResultTable& table, const ResultOptions& options) {
  SzlTableType type = table.writer->type();
  if (type.kind != other.writer->type().kind) return {};
  type.element.type = WithFlagsOf(type.element.type, other.writer->type().element.type);
  return Adapt(table, type, options);
}

Status Widen(ResultTable& table, const ResultTable& wider, const ResultOptions& options) {
  const SzlTableType& type = wider.writer->type();
  ResultTable widened = table;
  widened.writer = wider.writer;
  Rekeyer rekeyer(widened, options);
  if (!table.runs.empty()) {
    SZL_RETURN_IF_ERROR(ForEachItem(table, [&](MergedItem& item) -> Status {
      SZL_ASSIGN_OR_RETURN(const std::string key, WidenKey(table.writer->type(), type, item.key()));
      SZL_ASSIGN_OR_RETURN(const std::string state, WidenState(*table.writer, type, item.State()));
      return rekeyer.Add({key, {}, state});
    }));
  }
  SZL_ASSIGN_OR_RETURN(table, rekeyer.Finish());
  return {};
}

bool RenameField(SzlField& field, const Renaming& renaming) {
  const bool is_named = field.name == renaming.field;
  if (is_named) field.name = renaming.name;
  if (field.name == FlagName(renaming.field)) field.name = FlagName(renaming.name);
  return std::ranges::count_if(field.type.fields,
                               [&](SzlField& part) { return RenameField(part, renaming); }) != 0 ||
         is_named;
}

// Whether the renaming would give two of `fields`, or two parts of one, the same name.
bool Clashes(const Fields& fields, const Renaming& renaming) {
  const auto has = [&](const std::string& name) {
    return std::ranges::count(fields, name, &SzlField::name) != 0;
  };
  return (renaming.field != renaming.name && has(renaming.field) && has(renaming.name)) ||
         std::ranges::any_of(
             fields, [&](const SzlField& field) { return Clashes(field.type.fields, renaming); });
}

}  // namespace

Status Reconcile(ResultTable& earlier, ResultTable& later, const ResultOptions& options) {
  if (later.runs.empty()) SZL_RETURN_IF_ERROR(AdoptPatterns(earlier.writer->type(), later));
  if (earlier.writer->type() == later.writer->type()) return {};
  // A table that only `finally` fills is saved empty, and must not keep the program from changing
  // it.
  if (earlier.runs.empty()) {
    earlier.writer = later.writer;
    return {};
  }
  if (SzlTableType type = earlier.writer->type();
      CanBeRankedAs(type, later.writer->type().ranking)) {
    type.ranking = later.writer->type().ranking;
    SZL_ASSIGN_OR_RETURN(earlier.writer, SzlTabWriter::CreateSzlTabWriter(type));
    if (type == later.writer->type()) return {};
  }
  if (CanWiden(earlier.writer->type(), later.writer->type())) return Widen(earlier, later, options);
  if (CanWiden(later.writer->type(), earlier.writer->type())) return Widen(later, earlier, options);
  SZL_RETURN_IF_ERROR(AddFlagsOf(later, earlier, options));
  SZL_RETURN_IF_ERROR(AddFlagsOf(earlier, later, options));
  const std::optional<SzlTableType> common =
      CommonType(earlier.writer->type(), later.writer->type());
  if (!common) return CheckSameType(earlier, later);
  SZL_RETURN_IF_ERROR(Adapt(earlier, *common, options));
  return Adapt(later, *common, options);
}

Result<Renaming> Renaming::Parse(std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view old = text.substr(0, equals);
  const size_t dot = std::min(old.find('.'), old.size());
  if (equals == std::string_view::npos || dot == 0 || old.ends_with('.') ||
      equals + 1 == text.size()) {
    return Error("--rename takes TABLE=NAME or TABLE.FIELD=NAME, not '{}'", text);
  }
  return Renaming{std::string(old.substr(0, dot)),
                  std::string(old.substr(std::min(dot + 1, old.size()))),
                  std::string(text.substr(equals + 1))};
}

Result<bool> Rename(ResultTable& table, const Renaming& renaming) {
  if (table.name != renaming.table) return false;
  SzlTableType type = table.writer->type();
  if (!renaming.field.empty()) {
    if (Clashes(type.indices, renaming) || Clashes({type.element}, renaming) ||
        (type.weight && Clashes({*type.weight}, renaming)))
      return Error("--rename: table `{}` already has a field `{}`", table.name, renaming.name);
    bool is_found = RenameField(type.element, renaming);
    for (SzlField& index : type.indices) is_found |= RenameField(index, renaming);
    if (type.weight) is_found |= RenameField(*type.weight, renaming);
    if (!is_found) return false;
  }
  const Result<ResultTable> renamed =
      StoredTable(renaming.field.empty() ? renaming.name : table.name, type.Serialize());
  if (!renamed.ok()) return Error("--rename: `{}` cannot be a name", renaming.name);
  table.name = renamed->name;
  table.writer = renamed->writer;
  return true;
}

}  // namespace szl
