#include "formats/columnar/row_filter.h"

#include <algorithm>
#include <array>
#include <compare>
#include <map>
#include <optional>

#include "intrinsics/text/find_text.h"
#include "runtime/fatal.h"
#include "runtime/number.h"
#include "simd/dispatch.h"

namespace szl {
namespace {

using ConditionOp = RowCondition::Op;

bool IsTextKind(Kind kind) { return kind == Kind::kString || kind == Kind::kBytes; }

// Calls `use(read)`, where `read` turns a Value of this kind into a C++ value with the same
// ordering.
template <class Use>
auto WithOrderOf(Kind kind, Use use) {
  if (IsTextKind(kind)) return use([](const Value& value) { return value.text(); });
  if (kind == Kind::kNumber) return use([](const Value& value) { return Number(value); });
  if (kind == Kind::kFloat) return use([](const Value& value) { return value.as_float(); });
  if (kind == Kind::kInt || kind == Kind::kDuration)
    return use([](const Value& value) { return value.as_int(); });
  return use([](const Value& value) { return value.as_uint(); });
}

std::partial_ordering OrderOf(Kind kind, const Value& a, const Value& b) {
  return WithOrderOf(kind, [&](auto read) -> std::partial_ordering { return read(a) <=> read(b); });
}

void ForEachTest(const RowCondition& condition, const auto& visit) {
  if (condition.tests_field()) visit(condition);
  for (const RowCondition& operand : condition.operands) ForEachTest(operand, visit);
}

// Whether any cell of the column that is not null can be read as the kind.
bool AlwaysConverts(Kind kind, const Column& column) {
  using enum Column::Kind;
  const bool is_whole = column.kind == kInt || column.kind == kUint;
  switch (kind) {
    case Kind::kString:
      return column.kind != kBytes;
    case Kind::kBytes:
    case Kind::kVerbatim:
      return true;
    case Kind::kBool:
      return column.kind == kBool;
    case Kind::kInt:
      return column.kind == kInt || (is_whole && column.width < sizeof(uint64_t));
    case Kind::kUint:
      return column.kind == kUint;
    case Kind::kFloat:
      return is_whole || column.kind == kFloat || column.kind == kDecimal;
    case Kind::kNumber:
      return is_whole || column.kind == kFloat;
    default:
      return false;
  }
}

// Whether every cell converts to the kind, provided that the column's minimum and maximum do.
bool ConvertsBetweenBounds(Kind kind, const Column& column) {
  using enum Column::Kind;
  if (kind == Kind::kTime) return column.kind == kInstant || column.kind == kWallClock;
  if (kind == Kind::kDuration) return column.kind == kDuration;
  if (kind == Kind::kNumber) return column.kind == kDecimal;
  return (kind == Kind::kInt || kind == Kind::kUint) &&
         (column.kind == kInt || column.kind == kUint);
}

// For a part of a nested column. It goes by types alone, without the footer's statistics.
bool PartAlwaysConverts(const CellPlan& plan, const Column& column) {
  if (!plan.is_optional) return false;
  if (plan.type->is_simple()) return AlwaysConverts(plan.type->kind, column);
  if (plan.type->kind == Kind::kArray && column.kind == Column::Kind::kList)
    return PartAlwaysConverts(plan.parts[0], column.children[0]);
  return plan.is_struct && std::ranges::all_of(plan.parts, [&](const CellPlan& part) {
           return part.has_column() && PartAlwaysConverts(part, column.children[part.child]);
         });
}

// Whether reading the cell directly as the test's kind gives the same value as the program gets by
// converting it to the field's kind first.
bool CanTest(const RowCondition& test, Kind field, const Column& column) {
  using enum Column::Kind;
  if (column.is_nested() || column.kind == kNull) return false;
  if (test.op == ConditionOp::kPresent) return true;
  if (IsTextKind(test.kind))
    return field == test.kind && (column.kind == kString || column.kind == kBytes);
  if (field == Kind::kVerbatim) return test.kind == Kind::kTime && column.is_date();
  return field == test.kind || (field == Kind::kInt && column.kind == kInt) ||
         (field == Kind::kFloat && column.kind == kFloat && test.kind == Kind::kNumber);
}

class GroupJudge {
 public:
  GroupJudge(const RowPlan& plan, const CellPlan& tuple, const ArrowFile& file)
      : plan_(plan), tuple_(tuple), file_(file), scalars_(plan.zone) {}

  GroupVerdict Judge(size_t group) {
    group_ = group;
    bool is_safe =
        std::ranges::all_of(tuple_.parts, [&](const CellPlan& part) { return Fills(part); });
    ForEachTest(plan_.condition, [&](const RowCondition& test) {
      const CellPlan& part = tuple_.parts[test.field];
      is_safe = is_safe && CanTest(test, part.type->kind, ColumnOf(part)) &&
                (test.op == ConditionOp::kPresent || Converts(part, test.kind));
    });
    if (!is_safe) return GroupVerdict::kRunAll;
    if (!MayGive(plan_.condition, true)) return GroupVerdict::kSkip;
    return MayGive(plan_.condition, false) ? GroupVerdict::kFilter : GroupVerdict::kRunAll;
  }

 private:
  struct Bounds {
    Value least;
    Value greatest;
  };

  const Column& ColumnOf(const CellPlan& part) const { return file_.schema().children[part.child]; }

  const ColumnStatistics& StatisticsOf(const CellPlan& part) {
    const auto [known, is_new] = statistics_.try_emplace(part.child);
    if (is_new) known->second = file_.StatisticsOf(part.child);
    return known->second[group_];
  }

  // A group that has bounds is not all null, whatever a damaged null count says.
  bool IsAllNull(const CellPlan& part) {
    return StatisticsOf(part).nulls == file_.group_rows()[group_] && !StatisticsOf(part).bounds;
  }

  bool Fills(const CellPlan& part) {
    if (!part.has_column()) return false;
    if (ColumnOf(part).is_nested()) return PartAlwaysConverts(part, ColumnOf(part));
    return (part.is_optional || StatisticsOf(part).nulls == 0) && Converts(part, part.type->kind);
  }

  bool Converts(const CellPlan& part, Kind kind) {
    return AlwaysConverts(kind, ColumnOf(part)) || IsAllNull(part) ||
           (ConvertsBetweenBounds(kind, ColumnOf(part)) && BoundsOf(part, kind));
  }

  // Nothing if they are missing, cannot be read as the kind, or are out of order.
  std::optional<Bounds> BoundsOf(const CellPlan& part, Kind kind) {
    const auto& cells = StatisticsOf(part).bounds;
    if (!cells) return std::nullopt;
    Bounds bounds;
    if (IsTextKind(kind)) {
      bounds = {Value::Bytes(cells->first.text()), Value::Bytes(cells->second.text())};
    } else if (!scalars_.Read(kind, cells->first, bounds.least) ||
               !scalars_.Read(kind, cells->second, bounds.greatest)) {
      return std::nullopt;
    }
    if (!std::is_lteq(OrderOf(kind, bounds.least, bounds.greatest))) return std::nullopt;

    // Around a daylight saving change, a later wall-clock time can be an earlier instant, so widen
    // the bounds.
    constexpr uint64_t kDay = 86'400'000'000;
    if (const Column& column = ColumnOf(part);
        kind == Kind::kTime && column.kind == Column::Kind::kWallClock && !column.is_date()) {
      if (bounds.least.word < 2 * kDay) return std::nullopt;
      bounds.least.word -= kDay;
      bounds.greatest.word += kDay;
    }
    return bounds;
  }

  // False only if no row of the group gives that result.
  bool MayGive(const RowCondition& condition, bool result) {
    const auto may_give = [&](const RowCondition& operand) { return MayGive(operand, result); };
    if (condition.op == ConditionOp::kNot) return MayGive(condition.operands[0], !result);
    if (!condition.tests_field()) {
      const bool needs_all = (condition.op == ConditionOp::kAll) == result;
      return needs_all ? std::ranges::all_of(condition.operands, may_give)
                       : std::ranges::any_of(condition.operands, may_give);
    }

    const CellPlan& part = tuple_.parts[condition.field];
    if (IsAllNull(part)) return !result;
    if (!result && StatisticsOf(part).nulls != 0) return true;
    if (condition.op == ConditionOp::kPresent) return result;
    if (!result && ColumnOf(part).kind == Column::Kind::kFloat) return true;  // For NaN.
    const std::optional<Bounds> bounds =
        condition.op == ConditionOp::kCompare ? BoundsOf(part, condition.kind) : std::nullopt;
    if (!bounds) return true;
    const auto least = OrderOf(condition.kind, bounds->least, condition.constant);
    const auto greatest = OrderOf(condition.kind, bounds->greatest, condition.constant);
    if (least == std::partial_ordering::unordered) return !result;
    const RowCondition::Orders& orders = condition.orders;
    return (orders.less == result && std::is_lt(least)) ||
           (orders.greater == result && std::is_gt(greatest)) ||
           (orders.equal == result && std::is_lteq(least) && std::is_gteq(greatest));
  }

  const RowPlan& plan_;
  const CellPlan& tuple_;
  const ArrowFile& file_;
  ScalarReader scalars_;
  std::map<size_t, std::vector<ColumnStatistics>> statistics_;  // By column.
  size_t group_ = 0;
};

// Strings that lie one after another in their page are searched as one text, which is several times
// faster than a search in each.
void SearchTexts(std::string_view needle, const CellRange& cells, uint8_t* results) {
  constexpr uintptr_t kSizePrefix = 4;
  std::vector<std::string_view> texts(cells.size());
  cells.ForEachText([out = texts.data()](size_t i, const ColumnCell& cell) {
    if (!cell.is_null()) out[i] = cell.text();
  });
  const auto follows = [&](size_t i) {
    const auto end = reinterpret_cast<uintptr_t>(texts[i - 1].data()) + texts[i - 1].size();
    return reinterpret_cast<uintptr_t>(texts[i].data()) - end <= kSizePrefix;
  };
  std::fill_n(results, texts.size(), 0);
  for (size_t i = 0, end = 0; i < texts.size(); i = end) {
    for (++end; end < texts.size() && follows(end);) ++end;
    for (; i < end; ++i) {
      const size_t found = FindFirst({texts[i].begin(), texts[end - 1].end()}, needle);
      if (found == kNotFound) break;
      const char* const found_end = texts[i].data() + found + needle.size();
      while (texts[i].end() < found_end) ++i;
      results[i] = FindFirst(texts[i], needle) != kNotFound ? 1 : 0;
    }
  }
}

// Moves the picks whose result is `wanted` to the front, and returns how many there are.
size_t KeepWhere(std::span<const uint8_t> results, bool wanted, uint32_t* picks) {
  constexpr size_t kStride = sizeof(uint64_t);
  const uint64_t none_wanted = wanted ? 0 : 0x0101'0101'0101'0101;
  size_t kept = 0;
  for (size_t start = 0; start < results.size(); start += kStride) {
    const size_t end = std::min(start + kStride, results.size());
    const Unaligned<uint64_t> word = {reinterpret_cast<const char*>(&results[start])};
    if (end - start == kStride && word[0] == none_wanted) continue;
    for (size_t i = start; i < end; ++i) {
      picks[kept] = picks[i];
      kept += results[i] == static_cast<uint8_t>(wanted) ? 1 : 0;
    }
  }
  return kept;
}

// Sets `results[i]` for the values that `read(i)` gives.
[[gnu::always_inline]] inline void CompareAll(size_t count, auto read, auto constant,
                                              RowCondition::Orders orders,
                                              uint8_t* __restrict results) {
  for (size_t i = 0; i < count; ++i) {
    const auto value = read(i);
    results[i] = (uint8_t{value < constant} & uint8_t{orders.less}) |
                 (uint8_t{value == constant} & uint8_t{orders.equal}) |
                 (uint8_t{value > constant} & uint8_t{orders.greater});
  }
}

void TestTexts(const RowCondition& test, const CellRange& cells, uint8_t* results) {
  const std::string_view constant = test.constant.text();
  const auto test_all = [&](auto holds) {
    cells.ForEachText([&](size_t i, const ColumnCell& cell) {
      results[i] = !cell.is_null() && holds(cell.text());
    });
  };
  if (test.op == ConditionOp::kContains) {
    SearchTexts(constant, cells, results);
  } else if (test.op == ConditionOp::kCompare) {
    test_all([=](std::string_view text) { return text == constant; });
  } else {
    test_all([=, is_prefix = test.op == ConditionOp::kStartsWith](std::string_view text) {
      return is_prefix ? text.starts_with(constant) : text.ends_with(constant);
    });
  }
}

}  // namespace

std::vector<GroupVerdict> JudgeRowGroups(const RowPlan& plan, const ArrowFile& file) {
  std::vector<GroupVerdict> verdicts(file.group_rows().size(), GroupVerdict::kRunAll);
  const Result<CellPlan> tuple = PlanCell(*plan.tuple, file.schema());
  if (!tuple.ok()) return verdicts;
  GroupJudge judge(plan, *tuple, file);
  try {
    for (size_t group = 0; group < verdicts.size(); ++group) verdicts[group] = judge.Judge(group);
  } catch (const FatalError&) {  // The zone has no rules, as the program will report.
    std::ranges::fill(verdicts, GroupVerdict::kRunAll);
  }
  return verdicts;
}

std::vector<uint8_t> TestedLeaves(const RowPlan& plan, const Column& schema) {
  const std::vector<size_t> columns = MatchColumns(*plan.tuple, schema.ChildNames()).columns;
  std::vector<bool> is_tested(schema.children.size());
  ForEachTest(plan.condition,
              [&](const RowCondition& test) { is_tested[columns[test.field]] = true; });
  std::vector<uint8_t> leaves;
  for (size_t i = 0; i < is_tested.size(); ++i)
    leaves.insert(leaves.end(), schema.children[i].CountLeaves(), is_tested[i] ? 1 : 0);
  return leaves;
}

RowFilter::RowFilter(const RowPlan& plan, const Column& file_schema, const Column& schema)
    : condition_(plan.condition),
      scalars_(plan.zone),
      columns_(MatchColumns(*plan.tuple, file_schema.ChildNames()).columns) {
  for (size_t& column : columns_) {
    column = std::ranges::find(schema.children, file_schema.children[column].name, &Column::name) -
             schema.children.begin();
  }
}

// Leaves the picks for which the condition gives `wanted`.
void RowFilter::Narrow(const RowCondition& condition, bool wanted, const RowRange& rows,
                       std::vector<uint32_t>& picks) {
  if (picks.empty()) return;
  if (condition.op == ConditionOp::kNot) return Narrow(condition.operands[0], !wanted, rows, picks);
  size_t kept = 0;
  if (condition.tests_field()) {
    CellRange cells = rows.Cells(columns_[condition.field], 0, 0);
    cells.picks = picks;
    Test(condition, rows, cells);
    kept = KeepWhere(results_, wanted, picks.data());
  } else if ((condition.op == ConditionOp::kAll) == wanted) {
    for (const RowCondition& operand : condition.operands) Narrow(operand, wanted, rows, picks);
    return;
  } else {
    std::vector<uint32_t> others = picks;
    Narrow(condition, !wanted, rows, others);
    others.push_back(UINT32_MAX);
    for (size_t i = 0, other = 0; i < picks.size(); ++i) {
      const size_t is_other = picks[i] == others[other] ? 1 : 0;
      picks[kept] = picks[i];
      other += is_other;
      kept += 1 - is_other;
    }
  }
  picks.resize(kept);
}

void RowFilter::Test(const RowCondition& test, const RowRange& rows, const CellRange& cells) {
  results_.resize(cells.size());
  uint8_t* const results = results_.data();
  if (test.op == ConditionOp::kPresent) {
    std::ranges::fill(results_, 1);
  } else if (cells.column.kind == Column::Kind::kDictionary) {
    const std::span<const uint8_t> entries = TestEntries(test, rows, cells);
    cells.WithIntegers([=, picks = cells.picks](auto stored) {
      for (size_t i = 0; i < picks.size(); ++i)
        results[i] = entries[std::min<uint64_t>(stored[picks[i]], entries.size() - 1)];
    });
  } else if (IsTextKind(test.kind)) {
    TestTexts(test, cells, results);
  } else {
    TestScalars(test, cells);
  }
  cells.ForEachNull([=](size_t i) { results[i] = 0; });
}

// There is one more result than there are entries, since a null's code may be anything.
const std::vector<uint8_t>& RowFilter::TestEntries(const RowCondition& test, const RowRange& rows,
                                                   const CellRange& codes) {
  auto known = std::ranges::find(entry_results_, &test, &EntryResults::test);
  if (known == entry_results_.end()) known = entry_results_.insert(known, {&test});
  const ArrowArray& entries = *codes.array.dictionary;
  if (IsSameDictionary(known->dictionary, &entries)) return known->results;
  *known = {&test, &entries, rows.batch, std::vector<uint8_t>(entries.length + 1)};
  for (int64_t first = 0; first < entries.length; first += kRowsPerRange) {
    const auto picks = ConsecutivePicks().first(std::min(kRowsPerRange, entries.length - first));
    TestTexts(test, {codes.column.decoded(), entries, first, picks}, &known->results[first]);
  }
  return known->results;
}

void RowFilter::TestScalars(const RowCondition& test, const CellRange& cells) {
  const uint32_t first = cells.picks.front();
  const bool are_consecutive = cells.picks.back() - first + 1 == cells.size();
  if (are_consecutive && test.kind == Kind::kInt && cells.column.kind == Column::Kind::kInt) {
    return cells.WithIntegers([&](auto stored) {
      simd::Dispatch([&]<class>() SZL_SIMD_KERNEL {
        CompareAll(
            cells.size(), [=](size_t i) { return int64_t{stored[first + i]}; },
            test.constant.as_int(), test.orders, results_.data());
      });
    });
  }

  constexpr size_t kStep = 512;  // So that the values stay in the L1 cache.
  std::array<Value, kStep> values;
  // A cell fails to fit only if the statistics are damaged.
  std::array<bool, kStep> fits = {};
  for (size_t start = 0; start < cells.size(); start += kStep) {
    CellRange some = cells;
    some.picks = cells.picks.subspan(start, std::min(kStep, cells.size() - start));
    scalars_.ReadAll(test.kind, some, values.data(), 1, fits.data());
    WithOrderOf(test.kind, [&](auto read) {
      CompareAll(
          some.size(), [&](size_t i) { return read(values[i]); }, read(test.constant), test.orders,
          &results_[start]);
    });
  }
}

}  // namespace szl
