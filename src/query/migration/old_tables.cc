// Each old table becomes items of the `group`, whose states are empty but for the aggregates that
// the old table kept. Merging those items joins them by key.
#include "query/migration/old_tables.h"

#include <algorithm>
#include <map>

#include "results/merge/merge.h"
#include "results/storage/rekeyer.h"
#include "tables/group/scalar_aggregate.h"
#include "tables/kinds/group.h"
#include "tables/states/decimal_sum.h"

namespace szl::migration {
namespace {

using Function = OldAggregate::Function;

Status CannotConvert(const std::string& what) {
  return Error("`{}` is not of the type that it was", what);
}

// The percentiles of one argument share a field, unless there is just one. That field continues
// from the finest of their sketches.
std::vector<const OldAggregate*> SharedSketches(const OldQuery& query) {
  std::vector<const OldAggregate*> sketches;
  std::vector<const OldAggregate*> percentiles;
  for (const OldAggregate& each : query.aggregates()) {
    if (each.function == Function::kPercentile) percentiles.push_back(&each);
  }
  while (!percentiles.empty()) {
    const std::string argument = percentiles[0]->argument;
    const auto is_of_it = [&](const OldAggregate* each) {
      return IsSameQuery(each->argument, argument);
    };
    std::vector<const OldAggregate*> same;
    std::ranges::copy_if(percentiles, std::back_inserter(same), is_of_it);
    if (same.size() > 1) sketches.push_back(std::ranges::max(same, {}, &OldAggregate::steps));
    std::erase_if(percentiles, is_of_it);
  }
  return sketches;
}

// 1.1 read a float total as the nearest float, and divided that for a mean.
void PutSum(Number total, bool is_float, SzlEncoder& state) {
  uint64_t word = 0;
  DecimalSum sum(&word);
  is_float ? sum.AddBinary(total.ToFloat()) : sum.Add(total);
  sum.Flush(state);
  sum.Release();
}

class Converter {
 public:
  Converter(const OldQuery& query, const GroupWriter& groups)
      : query_(query), type_(groups.type()) {
    for (const Aggregate& aggregate : groups.aggregates()) {
      SzlEncoder state(empty_states_.emplace_back());
      std::ignore = aggregate.new_entry()->Flush(kKeepPlaces, state);
    }
  }

  // Finds the old aggregate for each field, and checks that the types agree.
  Status Match() {
    std::map<std::string, const OldAggregate*> by_name;
    for (const OldAggregate& each : query_.aggregates())
      by_name[query_.NameOf(&each - query_.aggregates().data())] = &each;
    const std::vector<const OldAggregate*> sketches = SharedSketches(query_);
    auto next_sketch = sketches.begin();
    for (const SzlField& field : type_.element.type.fields) {
      const bool is_named = by_name.contains(field.name);
      if (!is_named && next_sketch == sketches.end()) return CannotConvert(field.name);
      const OldAggregate& source =
          *sources_.emplace_back(is_named ? by_name[field.name] : *next_sketch++);
      if (source.table != nullptr && source.type != field.type.plain())
        return CannotConvert(source.argument);
    }
    if (next_sketch != sketches.begin() && next_sketch != sketches.end())
      return CannotConvert((*next_sketch)->argument);

    const std::vector<SzlField>& old_indices = query_.totals().writer->type().indices;
    if (old_indices.size() != 2 * type_.indices.size()) return Error("its keys have changed");
    for (size_t i = 0; i < type_.indices.size(); ++i) {
      if (old_indices[2 * i + 1].type != type_.indices[i].type.plain())
        return CannotConvert(old_indices[2 * i + 1].name);
    }
    return {};
  }

  std::vector<const ResultTable*> OldTables() const {
    std::vector<const ResultTable*> tables = {&query_.totals()};
    for (const OldAggregate* source : sources_) {
      if (source->table != nullptr && std::ranges::count(tables, source->table) == 0)
        tables.push_back(source->table);
    }
    return tables;
  }

  Status Convert(const ResultTable& table, MergedItem& item, Rekeyer& items) const {
    SZL_ASSIGN_OR_RETURN(const std::string key, ConvertKey(item.key()));
    const bool is_totals = &table == &query_.totals();
    const std::vector<Number> totals = is_totals ? ReadTotals(item) : std::vector<Number>();
    std::string state;
    SzlEncoder out(state);
    out.PutUint(GroupWriter::kEveryAggregate);
    for (size_t i = 0; i < sources_.size(); ++i) {
      const OldAggregate& source = *sources_[i];
      const bool is_here = source.table == nullptr ? is_totals : source.table == &table;
      const size_t start = state.size();
      if (is_here && is_totals) PutFromTotals(source, totals, out);
      if (is_here && !is_totals) PutFromTable(source, type_.aggregates[i].name, item, out);
      if (state.size() == start) state += empty_states_[i];
    }
    SZL_RETURN_IF_ERROR(item.status());
    return items.Add({key, {}, state});
  }

 private:
  Result<std::string> ConvertKey(std::string_view old_key) const {
    std::string key;
    SzlEncoder out(key);
    SzlDecoder in(old_key);
    for (const SzlField& index : type_.indices) {
      const bool is_present = in.GetBool();
      const std::string_view value = in.GetEncoded(index.type.plain());
      if (!index.type.is_optional() && !is_present) return Error("a key that cannot be absent was");
      if (!index.type.is_optional() || PutPresence(is_present, out)) out.PutEncoded(value);
    }
    SZL_RETURN_IF_ERROR(in.Finish());
    return key;
  }

  std::vector<Number> ReadTotals(MergedItem& item) const {
    const SzlResults& rows = item.Rows();
    SzlDecoder row(rows.size() == 1 ? rows[0] : "");
    std::vector<Number> totals;
    for (const SzlField& field : query_.totals().writer->type().element.type.fields)
      totals.push_back(NumberOf(field.type.kind, GetScalar(field.type.kind, row)));
    return totals;
  }

  // These two write nothing if the aggregate had no input.

  static void PutFromTotals(const OldAggregate& source, std::span<const Number> totals,
                            SzlEncoder& state) {
    const auto count = static_cast<uint64_t>(totals[source.count_field].as_int());
    if (count == 0) return;
    if (source.function != Function::kSum) state.PutUint(count);
    if (source.function != Function::kCount)
      PutSum(totals[source.sum_field], source.type.kind == SzlType::Kind::kFloat, state);
  }

  static void PutFromTable(const OldAggregate& source, std::string_view aggregate, MergedItem& item,
                           SzlEncoder& state) {
    if (aggregate == "approx_distinct") return state.PutBytes(item.State());
    if (aggregate == "approx_percentile") return state.PutEncoded(item.State());
    const SzlResults& rows = item.Rows();
    if (source.step >= rows.size()) return;
    SzlDecoder row(rows[source.step]);
    if (source.function == Function::kPercentile) row.GetFloat();  // Its label.
    state.PutPresent();
    state.PutEncoded(row.rest());
  }

  const OldQuery& query_;
  const SzlTableType& type_;
  // These two have an element for each field of the group.
  std::vector<std::string> empty_states_;
  std::vector<const OldAggregate*> sources_;
};

}  // namespace

Result<ResultTable> ConvertTables(const OldQuery& query, ResultTable groups,
                                  const ResultOptions& options) {
  const GroupWriter* writer = GroupWriter::Of(*groups.writer);
  if (writer == nullptr) return Error("it has no grouping");
  Converter converter(query, *writer);
  SZL_RETURN_IF_ERROR(converter.Match());
  Rekeyer converted(groups, options);
  for (const ResultTable* table : converter.OldTables()) {
    SZL_RETURN_IF_ERROR(ForEachItem(
        *table, [&](MergedItem& item) { return converter.Convert(*table, item, converted); }));
  }
  return converted.Finish();
}

}  // namespace szl::migration
