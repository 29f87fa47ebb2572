#include "engine/machine.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <new>
#include <optional>

#include "engine/program_state.h"
#include "engine/record_screen.h"
#include "engine/row_analysis.h"
#include "engine/undefined_fault.h"
#include "interp/interpreter.h"
#include "intrinsics/time.h"
#include "lower/host.h"
#include "runtime/fatal.h"
#include "runtime/freeze.h"

namespace szl {

namespace {

// Stands in for a table's sink while merged records run.
class RepeatingSink final : public Sink {
 public:
  RepeatingSink(Sink& target, const uint32_t& times) : target_(target), times_(times) {}

  void Emit(Context& context, const Value* leaves) override {
    if (!target_.Discards()) target_.AddRepeated(context, leaves, times_);
  }
  bool Discards() const override { return target_.Discards(); }

 private:
  Sink& target_;
  const uint32_t& times_;
};

}  // namespace

struct Machine::State final : lower::Host {
  State(Program::State& program_state, SinkFactory sink_factory);

  void OpenTable(size_t table, std::optional<int64_t> parameter) override;
  void ReportUndefined(ir::Site statement) override;

  void OpenSink(size_t table);
  void InitializeStatics();
  void RunRecords(std::span<const std::string_view> records);
  void RunOneByOne(const RecordBlock& records, bool is_screened);
  void RunRepeated(const RecordBlock& merged);
  void Interpret(std::string_view record);
  void EndRecord();
  bool EndBlock(bool succeeded);
  void CountUndefined(ir::Site statement, const std::function<Fault()>& describe);
  Sink* PredeclaredSink(std::string_view name) const;

  // Runs `action`, and returns false with `fault` set if it stops.
  template <class Action>
  bool Catch(Action action) {
    try {
      action();
      return true;
    } catch (Fault& undefined) {
      fault = std::move(undefined);
    } catch (FatalError& error) {
      fault = {LatestSpan(), std::move(error.message)};
    } catch (const std::bad_alloc&) {
      fault = {LatestSpan(), "out of memory"};
    } catch (const std::exception& error) {  // From a plugin's table or a host's emitter.
      fault = {LatestSpan(), fmt::format("an exception was thrown: {}", error.what())};
    }
    return false;
  }

  Span LatestSpan() const {
    return environment.site == ir::Site::kNone ? Span{} : module.sites[Index(environment.site)];
  }

  Program::State& program;
  const ir::Module& module = *program.module;
  SinkFactory open_table;
  UndefinedObserver undefined_observer;

  std::vector<std::shared_ptr<void>> routine_states;
  std::vector<void*> routine_state_addresses;
  std::vector<EmitBuffer> buffers{program.tables.size()};
  Interpreter interpreter{module, environment, program.native_tier};
  const bool checks_leaks = program.options.check_leaks;
  const bool uses_input_key = program.facts.Uses(tree::RecordPart::kInputKey);
  const bool makes_calls = module.functions.size() > 2;
  std::optional<RecordScreen> screen =
      program.options.profile || program.facts.provenance().makes_row_text_on_demand()
          ? std::nullopt
          : RecordScreen::Of(program.checked->tree);

  uint64_t last_undefined_run = UINT64_MAX;
  Fault fault;
};

Machine::State::State(Program::State& program_state, SinkFactory sink_factory)
    : program(program_state), open_table(std::move(sink_factory)) {
  for (const auto& [name, routine] : module.routines) {
    routine_states.push_back(routine.make_state ? routine.make_state() : nullptr);
    routine_state_addresses.push_back(routine_states.back().get());
  }
  environment.context = this;
  environment.routine_states = routine_state_addresses.data();
  environment.statics = program.statics.data();
  environment.input = &input;
  emit_buffers = buffers.data();
  sinks.resize(program.tables.size());
  saved_causes.resize(module.saved_cause_count);
  function_texts = module.function_texts;
  if (program.options.profile) interpreter.StartProfile();
  interpreter.Poll();
}

void Machine::State::OpenTable(size_t table, std::optional<int64_t> parameter) {
  program.tables[table].parameter = parameter;
  OpenSink(table);
}

void Machine::State::OpenSink(size_t table) {
  const Result<Sink*> sink = open_table(table, program.tables[table]);
  if (!sink.ok())
    throw Fault{program.checked->tree.tables[table].variable->span, sink.status().message()};
  sinks[table] = *sink;
}

void Machine::State::InitializeStatics() {
  if (makes_calls) environment.stack_limit = ir::StackLimit();
  interpreter.Run(ir::FunctionId::kStatics);
  for (const size_t table : buffered_tables) buffers[table].Flush(*this, *sinks[table]);
  cursor.Forget();
  Freeze(program.statics);
  heap.TransferTo(program.statics_heap);
  program.statics_routine_states = routine_states;
}

// Leaves `position` at the last record that it began, and that record for EndRecord to clear up.
void Machine::State::RunRecords(std::span<const std::string_view> records) {
  if (environment.is_interrupted) ir::ThrowInterrupted();
  if (makes_calls) environment.stack_limit = ir::StackLimit();
  const std::string_view* const last = records.data() + records.size();
  for (const std::string_view* next = records.data();; ++position) {
    if (const ir::NativeRecordLoop loop = program.native_tier.record_loop()) {
      next = loop(&environment, this, next, checks_leaks ? next + 1 : last);
    } else {
      Interpret(*next++);
    }
    if (checks_leaks) [[unlikely]] {
      cursor.Release(heap);
      if (const size_t leaked = heap.BytesInUse()) {
        throw FatalError{fmt::format("internal error: the record leaked {} bytes", leaked)};
      }
    }
    if (next == last) return;
    EndRecord();
  }
}

void Machine::State::RunOneByOne(const RecordBlock& records, bool is_screened) {
  const uint64_t first_position = position;
  std::string key;
  for (size_t i = 0; i < records.records.size(); ++i) {
    if (is_screened && screen->RulesOut(block, records.records[i])) continue;
    position = first_position + i;
    if (uses_input_key) input_key = Value::Bytes(key = std::to_string(records.first_number + i));
    RunRecords(records.records.subspan(i, 1));
    EndRecord();
  }
  position = first_position + records.records.size() - 1;
}

void Machine::State::RunRepeated(const RecordBlock& merged) {
  uint32_t times = 0;
  std::deque<RepeatingSink> repeating;
  std::vector<Sink*> stand_ins;
  for (Sink* sink : sinks) stand_ins.push_back(&repeating.emplace_back(*sink, times));
  sinks.swap(stand_ins);
  const absl::Cleanup restore = [&] { sinks.swap(stand_ins); };
  for (size_t i = 0; i < merged.records.size(); ++i) {
    if (i > 0) ++position;
    times = merged.repeats[i];
    RunRecords(merged.records.subspan(i, 1));
    for (const size_t table : buffered_tables) buffers[table].Flush(*this, *sinks[table]);
    EndRecord();
  }
}

void Machine::State::Interpret(std::string_view record) {
  input = Value::Bytes(record);
  ++run;
  interpreter.Run(ir::FunctionId::kMain);
}

void Machine::State::EndRecord() {
  heap.Reset();
  cursor.Forget();
  if (!additional_inputs.empty()) [[unlikely]]
    additional_inputs.clear();
  additional_inputs_locked = false;
}

// Hands over the emits that are still buffered, also after a failure, whose fault it keeps.
bool Machine::State::EndBlock(bool succeeded) {
  std::optional<Fault> first;
  if (!succeeded) first = fault;
  for (const size_t table : buffered_tables) {
    if (!Catch([&] { buffers[table].Flush(*this, *sinks[table]); }) && !first) first = fault;
  }
  block.Reset();
  EndRecord();
  if (first) fault = *first;
  return !first;
}

void Machine::State::ReportUndefined(ir::Site statement) {
  const std::pair<ir::Site, ir::Site> sites(statement, environment.site);
  const std::function<Fault()> describe = [this, &sites] {
    return DescribeUndefined(program.checked->sources, module.sites, sites.first, sites.second,
                             cause);
  };
  CountUndefined(statement, describe);
  environment.site = sites.second;
  if (!program.options.ignore_undefs || run == 0) throw describe();
  if (undefined_observer)
    undefined_observer(PlaceOfUndefined(module.sites, statement, sites.second), describe);
}

void Machine::State::CountUndefined(ir::Site statement, const std::function<Fault()>& describe) {
  const Value one = Value::Int(1);
  Sink* count = PredeclaredSink("_undef_cnt");
  if (count != nullptr && std::exchange(last_undefined_run, run) != run) count->Emit(*this, &one);

  if (Sink* details = PredeclaredSink("_undef_details")) {
    const Location at = program.checked->sources.Locate(module.sites[Index(statement)]);
    const std::string text = fmt::format("{}:{}: {}", at.file, at.line, describe().message);
    const Value leaves[] = {DecodeUtf8(heap, Value::Bytes(text)), one};
    details->Emit(*this, leaves);
    heap.Release(leaves[0]);
  }
}

Sink* Machine::State::PredeclaredSink(std::string_view name) const {
  for (size_t i = 0; i < sinks.size(); ++i) {
    if (program.tables[i].is_predeclared && program.tables[i].name == name)
      return sinks[i]->Discards() ? nullptr : sinks[i];
  }
  return nullptr;
}

Machine::Machine(const Program& program, SinkFactory open_table)
    : state_(std::make_unique<State>(*program.state_, std::move(open_table))) {}

Machine::~Machine() = default;

Context& Machine::context() { return *state_; }
const Fault& Machine::fault() const { return state_->fault; }

void Machine::set_undefined_observer(UndefinedObserver observer) {
  state_->undefined_observer = std::move(observer);
}

bool Machine::Initialize() {
  State& state = *state_;
  Program::State& program = state.program;
  const std::lock_guard lock(program.initialization_mutex);
  if (!std::exchange(program.is_initialized, true)) {
    if (state.Catch([&] { state.InitializeStatics(); })) return true;
    program.initialization_fault = state.fault;
  }
  if (program.initialization_fault) {
    state.fault = *program.initialization_fault;
    return false;
  }
  return state.Catch([&] {
    for (size_t table = 0; table < program.tables.size(); ++table) state.OpenSink(table);
  });
}

std::shared_ptr<const RowPlan> Machine::PlanRows() const {
  const Program::State& program = state_->program;
  const auto tables = TablesOfPureRecords(program.checked->tree, program.facts);
  if (!tables) return nullptr;
  const auto plan = std::make_shared<RowPlan>();
  plan->zone = DefaultZone(program.library);
  // Records that an undefined value cuts short are counted one by one.
  plan->merges_equal_rows =
      !program.options.ignore_undefs && std::ranges::all_of(*tables, [&](size_t table) {
        return state_->sinks[table]->Discards() || state_->sinks[table]->TakesRepeats();
      });
  const auto value_of = [&](const tree::Variable& variable) -> const Value* {
    const auto slot = program.static_slots.find(&variable);
    return slot == program.static_slots.end() ? nullptr : &program.statics[slot->second];
  };
  FindRowCondition(program.checked->tree, value_of, *plan);
  return plan;
}

bool Machine::Run(std::string_view record, std::string_view key) {
  State& state = *state_;
  state.input_key = Value::Bytes(key);
  return state.EndBlock(state.Catch([&] { state.RunRecords({&record, 1}); }));
}

bool Machine::RunBlock(const RecordBlock& block) {
  if (block.records.empty()) return true;
  State& state = *state_;
  state.block.Reset(block.text);
  const bool succeeded = state.EndBlock(state.Catch([&] {
    if (!block.repeats.empty()) return state.RunRepeated(block);
    const bool is_screened =
        state.screen && state.screen->BeginBlock(state.block, block.records.size());
    is_screened || state.uses_input_key ? state.RunOneByOne(block, is_screened)
                                        : state.RunRecords(block.records);
  }));
  if (succeeded) ++state.position;
  return succeeded;
}

bool Machine::RunFinally(size_t block, std::span<TableReader* const> readers) {
  State& state = *state_;
  const tree::Expr& code = *state.program.checked->tree.finally_blocks[block].code;
  const auto& function =
      state.program.facts.Of(*std::get<tree::FunctionLiteral>(code.node).function);
  state.readers = readers;
  state.environment.stack_limit = ir::StackLimit();
  ++state.run;
  return state.EndBlock(
      state.Catch([&] { state.interpreter.RunPart(static_cast<ir::FunctionId>(function.index)); }));
}

void Machine::Interrupt() { state_->environment.is_interrupted = true; }

std::vector<Machine::ProfileEntry> Machine::Profile() const {
  std::vector<ProfileEntry> entries;
  const std::vector<uint64_t>& counts = state_->interpreter.profile();
  for (size_t site = 0; site < counts.size(); ++site) {
    if (counts[site] != 0) entries.push_back({state_->module.sites[site], counts[site]});
  }
  return entries;
}

}  // namespace szl
