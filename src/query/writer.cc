#include "query/writer.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/overloaded.h"
#include "query/partition_filter.h"

namespace szl::query {
namespace {

using Lifetime = Variable::Lifetime;

class ProgramWriter {
 public:
  explicit ProgramWriter(const Plan& plan) : plan_(plan) {}

  ProgramText Write(std::string_view heading, std::span<const Pass> passes) {
    if (!heading.empty()) {
      for (const std::string_view line : Lines(heading)) out_ << "#" << line << "\n";
      out_ << "\n";
    }
    for (const auto& [name, type] : plan_.named_types) {
      if (!type->is_optional() && type->fields.empty()) continue;  // Nothing is read from it.
      out_ << "type " << name << " = ";
      out_.WriteLongType(*type, "");
      out_ << ";\n";
    }
    for (const Pass& pass : passes) DeclareVariables(pass, Lifetime::kJob);
    for (const Pass& pass : plan_.passes) DeclareTable(*pass.sink);
    for (const Pass& pass : passes) WritePass(pass);
    return std::move(out_);
  }

  ProgramText WriteTest(const Terms& conditions) {
    for (const Term* condition : conditions) DeclareVariables(*condition, Lifetime::kJob);
    for (const Term* condition : conditions) WriteFilter(*condition);
    Line() << "assert(false);\n";
    for (; depth_ > 0; Line() << "}\n") --depth_;
    return std::move(out_);
  }

 private:
  // Each starts with a space, so that none can be a `#line` directive.
  static std::vector<std::string> Lines(std::string_view text) {
    std::vector<std::string> lines = absl::StrSplit(std::string(text), absl::ByAnyChar("\r\n"));
    for (std::string& line : lines) line.insert(0, " ");
    return lines;
  }

  void DeclareTable(const Table& table) {
    out_ << table.name << ": table " << (table.is_grouped ? "group" : "rows");
    for (const TableColumn& index : table.indices)
      out_ << "[" << index.name << ": " << *index.value->type << "]";
    out_ << " of {\n";
    for (const TableColumn& column : table.columns) {
      out_ << "  " << column.name << ": " << column.aggregate << (table.is_grouped ? " of " : "");
      out_.WriteLongType(*column.value->type, "  ");
      if (!table.is_grouped) out_.WriteSource(column.heading);
      out_ << ",\n";
    }
    out_ << "}";
    for (const SortColumn& key : table.order) {
      out_ << (&key == table.order.data() ? " sort(" : ", ") << (key.is_descending ? "-" : "")
           << key.name << (&key == &table.order.back() ? ")" : "");
    }
    if (table.limit) {
      out_ << " limit(" << std::to_string(*table.limit);
      for (const std::string& name : table.limit_groups) out_ << ", " << name;
      out_ << ")";
    }
    out_ << ";\n";
  }

  void WritePass(const Pass& pass) {
    std::erase_if(declared_, [](const Variable* each) { return each->lifetime != Lifetime::kJob; });
    searched_.clear();
    out_ << "\n";
    if (pass.source != nullptr) {
      out_ << "finally";
      OpenBlock();
      DeclareVariables(pass, Lifetime::kPass);
      Line() << "for (";
      for (const Variable* const& variable : pass.source->loop_variables)
        out_ << (&variable == pass.source->loop_variables.data() ? "" : ", ") << variable->name;
      out_ << " in " << pass.source->name << ")";
      OpenBlock();
    }
    for (const Step& step : pass.steps) {
      std::visit(
          Overloaded{[&](const Filter& filter) { WriteFilter(*filter.condition); },
                     [&](const Loop* loop) { WriteLoop(*loop); },
                     [&](const Assertion& each) { Line() << *each.call << ";\n"; },
                     [&](const Evaluation& each) { Declare(*each.variable, Lifetime::kRow); }},
          step);
    }
    WriteEmit(*pass.sink);
    for (; depth_ > 0; Line() << "}\n") --depth_;
  }

  // The two sides of `a && b` become two tests if `b` needs a variable that `a` does not, which is
  // then computed only if `a` holds.
  void WriteFilter(const Term& condition) {
    if (condition.form == Term::Form::kBinary && condition.text == "&&") {
      const Term* first = &condition;
      while (first->form == Term::Form::kBinary && first->text == "&&") first = first->operands[0];
      DeclareVariables(*first, Lifetime::kRow);
      if (NeedsDeclaration(condition)) {
        for (const Term* side : condition.operands) WriteFilter(*side);
        return;
      }
    }
    DeclareVariables(condition, Lifetime::kRow);
    Line() << "if (" << condition << ")";
    OpenBlock();
  }

  void WriteLoop(const Loop& loop) {
    for (const Loop::Reading& reading : loop.readings)
      DeclareVariables(*reading.collection, Lifetime::kRow);
    std::span<const Loop::Reading> readings = loop.readings;
    const Loop::Reading& first = readings.front();
    const std::string& key = loop.key->name;
    if (loop.keys != nullptr) {
      Line() << "for (" << key << " in " << *loop.keys << ")";
    } else if (loop.is_over_map || readings.size() == 1) {
      Line() << "for (" << (loop.is_over_map ? key + ", " : "") << first.element->name << " in "
             << *first.collection << ")";
      readings = readings.subspan(1);
    } else {
      Line() << fmt::format("for ({0} := 0; {0} < len(", key) << *first.collection
             << fmt::format("); {}++)", key);
    }
    OpenBlock();
    for (const auto& [element, collection] : readings)
      Line() << element->name << " := element(" << *collection << ", " << key << ");\n";
  }

  void WriteEmit(const Table& table) {
    for (const auto* list : {&table.indices, &table.columns}) {
      for (const TableColumn& column : *list) DeclareVariables(*column.value, Lifetime::kRow);
    }
    Line() << "emit " << table.name;
    for (const TableColumn& index : table.indices) out_ << "[" << *index.value << "]";
    out_ << " <- {";
    for (const TableColumn& column : table.columns)
      out_ << (&column == table.columns.data() ? "" : ", ") << *column.value;
    out_ << "};\n";
  }

  bool NeedsDeclaration(const Term& term) const {
    if (term.variable != nullptr)
      return term.variable->value != nullptr && !declared_.contains(term.variable);
    return std::ranges::any_of(term.operands,
                               [&](const Term* operand) { return NeedsDeclaration(*operand); });
  }

  void DeclareVariables(const Pass& pass, Lifetime lifetime) {
    ForEachTerm(pass, [&](const Term& term) { DeclareVariables(term, lifetime); });
  }

  // Declares the variables of this lifetime that the term needs, directly or through other
  // variables.
  void DeclareVariables(const Term& term, Lifetime lifetime) {
    for (const Term* operand : term.operands) DeclareVariables(*operand, lifetime);
    if (term.variable != nullptr && term.variable->value != nullptr)
      Declare(*term.variable, lifetime);
  }

  void Declare(const Variable& variable, Lifetime lifetime) {
    if (declared_.contains(&variable)) return;
    if (variable.lifetime != lifetime) {
      if (searched_.emplace(&variable, lifetime).second)
        DeclareVariables(*variable.value, lifetime);
      return;
    }
    declared_.insert(&variable);
    DeclareVariables(*variable.value, lifetime);
    Line() << (lifetime == Lifetime::kJob ? "static " : "") << variable.name
           << " := " << *variable.value << ";\n";
    if (variable.is_record && plan_.traits.catches_failures) {
      Line() << "if (present(" << variable.name << "))";
      OpenBlock();
    }
  }

  void OpenBlock() {
    out_ << " {\n";
    ++depth_;
  }

  ProgramText& Line() { return out_ << std::string(2 * depth_, ' '); }

  const Plan& plan_;
  ProgramText out_;
  size_t depth_ = 0;
  std::set<const Variable*> declared_;
  std::set<std::pair<const Variable*, Lifetime>> searched_;
};

}  // namespace

ProgramText WriteProgram(const Plan& plan, std::string_view heading) {
  return ProgramWriter(plan).Write(heading, plan.passes);
}

std::string WritePartitionTest(const Plan& plan) {
  const Terms conditions = ConditionsOnPartitions(plan);
  return conditions.empty() ? "" : ProgramWriter(plan).WriteTest(conditions).text();
}

ProgramText WriteFinishingProgram(const Plan& plan) {
  return ProgramWriter(plan).Write("", std::span(plan.passes).subspan(1));
}

}  // namespace szl::query
