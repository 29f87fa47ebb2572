#include "engine/program.h"

#include "engine/program_state.h"
#include "formats/format.h"
#include "ir/printer.h"
#include "lower/lower.h"

namespace szl {

Program::State::State(std::unique_ptr<CheckedProgram> checked_program,
                      LibraryOptions library_options, const EngineOptions& engine_options)
    : checked(std::move(checked_program)),
      library(std::move(library_options)),
      options(engine_options),
      facts(checked->tree),
      module(lower::Lower(checked->tree, facts,
                          {library, options.ignore_undefs, options.check_leaks}, &static_slots)),
      native_tier(*module, options),
      statics(module->static_count) {
  for (const tree::Table& table : checked->tree.tables) {
    const tree::Variable& variable = *table.variable;
    const Location at = checked->sources.Locate(variable.span);
    tables.push_back({variable.name, variable.type,
                      fmt::format("{}:{}:{}", at.file, at.line, at.column), table.is_predeclared});
  }
}

Program::Program(std::unique_ptr<CheckedProgram> checked, const LibraryOptions& library,
                 const EngineOptions& options)
    : state_(std::make_unique<State>(std::move(checked), library, options)) {}

Program::~Program() = default;

const CheckedProgram& Program::checked() const { return *state_->checked; }
std::span<const TableDeclaration> Program::tables() const { return state_->tables; }

bool Program::uses_input() const {
  return state_->facts.Uses(tree::RecordPart::kInput) || uses_input_key() ||
         state_->facts.Uses(tree::RecordPart::kInputFile);
}
bool Program::uses_input_key() const { return state_->facts.Uses(tree::RecordPart::kInputKey); }
void Program::DescribeConversions(const Format& format, FormatOptions& options) const {
  // Rows of columns are the same whichever kind of file they came from.
  std::vector<std::string_view> names;
  for (const Format* each : AllFormats()) {
    if (each == &format || (each->columnar && format.columnar)) names.push_back(each->name);
  }
  const ProvenanceAnalysis& provenance = state_->facts.provenance();
  options.row_types.clear();
  for (const std::string_view name : names)
    std::ranges::copy(provenance.RowTypes(name), std::back_inserter(options.row_types));
  options.is_only_converted = provenance.IsOnlyConverted(names);
  options.needs_row_text = !options.is_only_converted && !provenance.makes_row_text_on_demand();
}

const LibraryOptions& Program::library() const { return state_->library; }
const EngineOptions& Program::options() const { return state_->options; }

std::string Program::PrintCode() const { return ir::Print(*state_->module); }

void Program::ExpectInput(uint64_t bytes) const { state_->native_tier.ExpectInput(bytes); }
void Program::AddInput(uint64_t bytes) const { state_->native_tier.AddInput(bytes); }
bool Program::is_native() const { return state_->native_tier.is_native(); }
Status Program::native_status() const { return state_->native_tier.status(); }

}  // namespace szl
