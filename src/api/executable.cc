#include "sawzall/executable.h"

#include <utility>

#include "api/executable_state.h"
#include "check/front_end.h"
#include "codec/time/zone.h"
#include "tables/describe.h"

namespace sawzall {
namespace {

using szl::ExecutableState;
using Severity = Diagnostic::Severity;

Diagnostic Locate(const szl::Sources& sources, const szl::Diagnostic& diagnostic) {
  const szl::Location at = sources.Locate(diagnostic.span);
  const bool is_error = diagnostic.severity == szl::Diagnostic::Severity::kError;
  return {is_error ? Severity::kError : Severity::kWarning,
          std::string(at.file),
          at.line,
          at.column,
          diagnostic.message,
          diagnostic.rendered};
}

Diagnostic Unplaced(const std::string& file, const std::string& message) {
  return {.file = file, .message = message, .text = fmt::format("{}: error: {}\n", file, message)};
}

szl::NativeMode ModeOf(CompileOptions::Native native) {
  if (native == CompileOptions::Native::kAuto) return szl::NativeMode::kAuto;
  return native == CompileOptions::Native::kAlways ? szl::NativeMode::kAlways
                                                   : szl::NativeMode::kNever;
}

Result<std::vector<TableInfo>> DescribeTables(const szl::tree::Program& program) {
  std::vector<TableInfo> tables;
  for (const szl::tree::Table& table : program.tables) {
    const szl::tree::Variable& variable = *table.variable;
    if (variable.type->destination != szl::Destination::kAggregator) continue;
    const auto* constant = table.parameter == nullptr
                               ? nullptr
                               : std::get_if<szl::tree::Literal>(&table.parameter->node);
    Result<SzlTableType> type =
        szl::DescribeTable(*variable.type, constant == nullptr ? 0 : constant->value.bits);
    if (!type.ok()) return szl::Error("table `{}`: {}", variable.name, type.status().message());
    if (constant == nullptr) type->parameter.reset();
    tables.push_back({variable.name, *std::move(type), table.is_predeclared});
  }
  return tables;
}

// Errors in the source go to `state` as diagnostics. Any other failure is returned.
Status Compile(const szl::SourceFile& source, const CompileOptions& options,
               ExecutableState& state) {
  if (!szl::TimeZone::Find(options.time_zone)) {
    return szl::Error("unknown time zone `{}`", options.time_zone);
  }
  const szl::LibraryOptions library = {.time_zone = options.time_zone,
                                       .restricted = options.restricted};
  auto checked = szl::CheckProgram({source}, {options.include_paths, library});
  for (const szl::Diagnostic& diagnostic : checked->diagnostics) {
    state.diagnostics.push_back(Locate(checked->sources, diagnostic));
  }
  if (!checked->ok) return {};

  SZL_ASSIGN_OR_RETURN(state.tables, DescribeTables(checked->tree));
  auto program = std::make_unique<szl::Program>(
      std::move(checked), library,
      szl::EngineOptions{ModeOf(options.native), options.ignore_undefs});
  SZL_RETURN_IF_ERROR(program->native_status());
  state.program = std::move(program);
  return {};
}

std::shared_ptr<const ExecutableState> NewState(const szl::SourceFile& source,
                                                const CompileOptions& options) {
  auto state = std::make_shared<ExecutableState>();
  if (const Status status = Compile(source, options, *state); !status.ok()) {
    state->diagnostics.push_back(Unplaced(source.path, status.message()));
  }
  return state;
}

}  // namespace

Executable Executable::FromFile(const std::string& path, const CompileOptions& options) {
  return Executable(NewState({path}, options));
}

Executable Executable::FromString(std::string source, const std::string& name,
                                  const CompileOptions& options) {
  return Executable(NewState({name, std::move(source)}, options));
}

Status Executable::status() const {
  if (state_->program != nullptr) return {};
  std::string errors;
  for (const Diagnostic& diagnostic : state_->diagnostics) {
    if (diagnostic.severity == Severity::kError) errors += diagnostic.text;
  }
  if (errors.ends_with('\n')) errors.pop_back();
  return Status::Error(std::move(errors));
}

const std::vector<Diagnostic>& Executable::diagnostics() const { return state_->diagnostics; }
const std::vector<TableInfo>& Executable::tables() const { return state_->tables; }
bool Executable::is_native() const { return state_->program && state_->program->is_native(); }

}  // namespace sawzall
