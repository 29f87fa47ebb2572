// The program has a table `totals` of counts and sums for each group, another for each aggregate
// that is not a sum, and a `finally` block that gathers them in `answer`.
//
// A key may be absent, so in those tables each is two indices: whether it is there, and its value.
//
// Saved queries hold those tables, and are read by writing their program again. So the tables'
// names and types must stay as they are.
#include "query/writer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "query/partitions.h"
#include "query/record_type.h"

namespace szl::query {
namespace {

using Function = Aggregate::Function;

// `unique` is exact up to this many values.
constexpr int kExactlyCounted = 131'072;

std::string ZeroOf(const std::string& type) {
  if (type == "int") return "0";
  if (type == "float") return "0.0";
  if (type == "string") return R"("")";
  if (type == "bytes") return R"(B"")";
  return type == "bool" ? "false" : type + "(0)";
}

std::string DeclareRecordOf(Plan& plan) {
  const std::vector<SampledField> fields = plan.expressions().RecordFields();
  return fields.empty() ? "" : DeclareRecord(plan.sample(), fields);
}

ProgramText DeclareFields(Plan& plan, const std::string& indent) {
  ProgramText text;
  for (const FieldUse& use : plan.expressions().fields()) {
    const std::string reading = use.field.partition.empty()
                                    ? fmt::format("if (inproto(record.{0})) {1} = record.{0};",
                                                  use.field.name, use.variable)
                                    : ReadPartition(use.field, use.variable);
    text += ProgramText(
        fmt::format("{0}{1}: {2};\n{0}{3}\n", indent, use.variable, use.field.type, reading),
        use.place);
  }
  return text;
}

// A condition that is counted is written out where that is done.
bool IsUsed(const Plan& plan, const Variable& variable) {
  const auto needs_it = [&](const Aggregate& aggregate) {
    return aggregate.argument == &variable &&
           (aggregate.function != Function::kCountIf || variable.type != "bool");
  };
  return std::ranges::any_of(plan.aggregates(), needs_it) ||
         std::ranges::any_of(plan.keys(), [&](const auto& key) { return key.second == &variable; });
}

ProgramText DeclareVariables(const Plan& plan, const std::string& indent, bool is_draft) {
  ProgramText text;
  for (const Variable& variable : plan.variables()) {
    if (variable.is_field || (!is_draft && !IsUsed(plan, variable))) continue;
    text += indent + variable.name + " := " + variable.value + ";\n";
    if (!is_draft && !variable.checks.text().empty()) {
      text += fmt::format("{}if (!def({})) {{", indent, variable.name) + variable.checks +
              " }  # Fails if it does not convert.\n";
    }
  }
  return text;
}

class ProgramWriter {
 public:
  explicit ProgramWriter(Plan& plan) : plan_(plan), names_(plan.expressions()) {
    std::set<std::string> flags;
    for (const auto& [column, key] : plan.keys()) {
      const std::string has = names_.ClaimName("has_" + column);
      const std::string value = names_.ClaimName(column + "_key");
      std::string flag = "has_" + column;
      while (std::ranges::count(plan.keys() | std::views::keys, flag) != 0 ||
             !flags.insert(flag).second)
        flag += '_';
      declared_indices_ += fmt::format("[{}: bool][{}: {}]", flag, column, key->type);
      emitted_indices_ += fmt::format("[def({0})][orelse({0}, {1})]", key->name, ZeroOf(key->type));
      read_indices_ += fmt::format("[{}][{}]", has, value);
      loop_variables_ += fmt::format("{}, {}, ", has, value);
      result_indices_ += fmt::format("[{}: array of or_absent: {}]", column, key->type);
      const std::string cell = names_.ClaimName(column + "_cell");
      cells_ +=
          fmt::format("    {0}: array of or_absent: {1} = {{}};\n    if ({2}) {0} = {{{3}}};\n",
                      cell, key->type, has, value);
      result_key_ += fmt::format("[{}]", cell);
    }
    if (plan.keys().empty()) read_indices_ = "[]";
    AddTotal("count", "int", "1");
    for (const Aggregate& aggregate : plan.aggregates()) Add(aggregate);
  }

  ProgramText Write() {
    ProgramText finally = WriteFinally();
    ProgramText text = DeclareRecordOf(plan_);
    text += fmt::format("type {} = {{{}}};\n\n{}: table sum{} of {};\n", totals_type_,
                        fmt::join(total_fields_, ", "), totals_, declared_indices_, totals_type_);
    text += tables_ + fmt::format("{}: table collection{} of {{{}}};\n\n", result_, result_indices_,
                                  fmt::join(result_fields_, ", "));
    return text + WriteRecordPart() + "\n" + finally;
  }

 private:
  // Returns how `finally` reads it.
  std::string AddTotal(const std::string& preferred, const std::string& type,
                       const ProgramText& amount) {
    const auto known = std::ranges::find(amounts_, amount.text(), &ProgramText::text);
    const size_t place = known - amounts_.begin();
    if (known == amounts_.end()) {
      total_names_.push_back(std::ranges::count(total_names_, preferred) == 0
                                 ? preferred
                                 : fmt::format("{}_{}", preferred, place));
      total_fields_.push_back(fmt::format("{}: {}", total_names_.back(), type));
      amounts_.push_back(amount);
      zeros_.push_back(ZeroOf(type));
    }
    return fmt::format("{}.{}", total_, total_names_[place]);
  }

  // Returns how `finally` reads it.
  std::string AddTable(const std::string& preferred, const std::string& kind,
                       const Variable& value) {
    std::string& name = table_names_[kind + ' ' + value.name];
    if (name.empty()) {
      name = names_.ClaimName(preferred);
      tables_ += fmt::format("{}: table {}{} of {};\n", name, kind, declared_indices_, value.type);
      emits_.push_back(
          fmt::format("if (def({0})) emit {1}{2} <- {0};\n", value.name, name, emitted_indices_));
    }
    return name + read_indices_;
  }

  // A field that the sample has no value of is read as a string, whatever it turns out to be.
  bool MayBeBool(const Variable& value) const {
    const auto use = std::ranges::find(names_.fields(), value.name, &FieldUse::variable);
    return use != names_.fields().end() && use->field.is_unseen && value.type == "string";
  }

  void Add(const Aggregate& aggregate) {
    const std::string& name = aggregate.name;
    const auto define = [&](const std::string& value) {
      readings_ += fmt::format("    {} := {};\n", name, value);
    };
    if (aggregate.function == Function::kCount) return define(total_ + ".count");
    const Variable& value = *aggregate.argument;
    const auto count_values = [&] {
      return AddTotal(value.name + "_count", "int", fmt::format("int(def({}))", value.name));
    };
    switch (aggregate.function) {
      case Function::kCountIf:
        return define(
            value.type == "bool"
                ? AddTotal(name, "int", "int(" + names_.IsTrue(aggregate.tokens) + ")")
            : MayBeBool(value)
                ? AddTotal(value.name + "_count", "int",
                           fmt::format(R"(int(orelse({} != "false", false)))", value.name))
                : count_values());
      case Function::kSum: {
        const std::string sum = AddTotal(
            name, value.type, fmt::format("orelse({}, {})", value.name, ZeroOf(value.type)));
        readings_ += fmt::format("    {0}: {1};\n    if ({2} > 0) {0} = {3};\n", name, value.type,
                                 count_values(), sum);
        return;
      }
      case Function::kMean: {
        const std::string as_float =
            value.type == "float" ? value.name : fmt::format("float({})", value.name);
        const std::string sum =
            AddTotal(value.name + "_sum", "float", fmt::format("orelse({}, 0.0)", as_float));
        return define(fmt::format("{} / float({})", sum, count_values()));
      }
      case Function::kMin:
        return define(AddTable("least_" + value.name, "min", value));
      case Function::kMax:
        return define(AddTable("greatest_" + value.name, "max", value));
      case Function::kUnique:
        return define(fmt::format(
            "orelse({}, 0)",
            AddTable("distinct_" + value.name, fmt::format("unique({})", kExactlyCounted), value)));
      default:
        return define(fmt::format("{}[{}]",
                                  AddTable(value.name + "_quantiles",
                                           fmt::format("quantile({})", aggregate.steps + 1), value),
                                  aggregate.step));
    }
  }

  // A record that does not fit is an undefined argument, and so fails or is skipped whole.
  ProgramText WriteRecordPart() {
    const bool has_fields = !plan_.expressions().RecordFields().empty();
    const std::string indent = has_fields ? "  " : "";
    ProgramText text = (has_fields ? "count_record := function(record: Record) {\n" : "") +
                       DeclareFields(plan_, indent);
    if (plan_.condition()) text += indent + "if (!" + *plan_.condition() + ") return;\n";
    text += DeclareVariables(plan_, indent, /*is_draft=*/false) +
            fmt::format("{}emit {}{} <- {{", indent, totals_, emitted_indices_);
    for (const ProgramText& amount : amounts_)
      text += (&amount == amounts_.data() ? "" : ", ") + amount;
    text += "};\n";
    for (const std::string& emit : emits_) text += indent + emit;
    return has_fields
               ? text + fmt::format("}};\ncount_record({});\n", ConvertRecord(plan_.sample()))
               : text;
  }

  ProgramText WriteFinally() {
    ProgramText body = readings_;
    std::vector<std::string> row;
    for (const Output& output : plan_.outputs()) {
      const Variable& result = output.result;
      if (output.only == nullptr) body += "    " + result.name + " := " + result.value + ";\n";
      const Function function = output.only == nullptr ? Function::kSum : output.only->function;
      if (function == Function::kCount || function == Function::kCountIf ||
          function == Function::kUnique) {
        result_fields_.push_back(output.name + ": int");
        row.push_back(result.name);
        continue;
      }
      row.push_back(names_.ClaimName(output.name + "_cell"));
      result_fields_.push_back(fmt::format("{}: array of or_absent: {}", output.name, result.type));
      cells_ += fmt::format(
          "    {0}: array of or_absent: {1} = {{}};\n    if (def({2})) {0} = {{{2}}};\n",
          row.back(), result.type, result.name);
    }
    body += cells_ +
            fmt::format("    emit {}{} <- {{{}}};\n", result_, result_key_, fmt::join(row, ", "));
    if (!plan_.keys().empty())
      return fmt::format("finally {{\n  for ({}{} in {}) {{\n", loop_variables_, total_, totals_) +
             body + "  }\n}\n";
    // With no keys there is a row even if no record was counted.
    return fmt::format("finally {{\n    {0}: {1} = {{{2}}};\n    if (def({3}[])) {0} = {3}[];\n",
                       total_, totals_type_, fmt::join(zeros_, ", "), totals_) +
           body + "}\n";
  }

  Plan& plan_;
  Expressions& names_;
  const std::string result_ = names_.ClaimName("answer");
  const std::string totals_ = names_.ClaimName("totals");
  const std::string totals_type_ = names_.ClaimName("Totals");
  const std::string total_ = names_.ClaimName("total");

  // The keys, as each place writes them.
  std::string declared_indices_;
  std::string emitted_indices_;
  std::string read_indices_;
  std::string loop_variables_;
  std::string result_indices_;
  std::string result_key_;

  // For each field of the totals.
  std::vector<std::string> total_names_;
  std::vector<std::string> total_fields_;
  std::vector<ProgramText> amounts_;
  std::vector<std::string> zeros_;

  std::map<std::string, std::string> table_names_;  // By kind and value.
  std::string tables_;
  std::vector<std::string> emits_;
  std::string readings_;
  std::string cells_;
  std::vector<std::string> result_fields_;
};

}  // namespace

ProgramText DraftRecordPart(Plan& plan) {
  ProgramText text = DeclareRecordOf(plan);
  if (!plan.expressions().RecordFields().empty())
    text += fmt::format("record := {};\n", ConvertRecord(plan.sample()));
  text += DeclareFields(plan, "");
  if (plan.condition()) text += "if (" + *plan.condition() + ") return;\n";
  return text + DeclareVariables(plan, "", /*is_draft=*/true);
}

ProgramText DraftOutputs(const Plan& plan) {
  ProgramText text;
  for (const Aggregate& aggregate : plan.aggregates())
    text += fmt::format("{}: {};\n", aggregate.name, TypeOf(aggregate));
  for (const Output& output : plan.outputs()) {
    if (output.only == nullptr) text += output.result.name + " := " + output.result.value + ";\n";
  }
  return text;
}

ProgramText WriteProgram(Plan& plan, std::string_view zone) {
  return HowToRun(plan.sample(), zone) + ProgramWriter(plan).Write();
}

}  // namespace szl::query
