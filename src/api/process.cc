#include "sawzall/process.h"

#include <utility>
#include <vector>

#include "api/emitter_sink.h"
#include "api/executable_state.h"
#include "check/front_end.h"
#include "engine/machine.h"
#include "job/sinks.h"
#include "output/safe_text.h"
#include "runtime/fatal.h"
#include "sawzall/szl_emitter.h"
#include "tables/describe.h"

namespace sawzall {
namespace {

using OutputHandler = std::function<Status(const Output&)>;

class OutputSink final : public szl::Sink {
 public:
  OutputSink(const szl::Type& table, const OutputHandler& handler)
      : kind_(table.destination == szl::Destination::kFile ? Output::Kind::kFile
                                                           : Output::Kind::kCommand),
        element_(szl::DirectElementLeaf(table)),
        handler_(handler) {}

  void Emit(szl::Context& /*context*/, const szl::Value* leaves) override {
    const Status status = handler_({kind_, leaves[0].text(), leaves[element_].text()});
    if (!status.ok()) throw szl::FatalError{status.message()};
  }

 private:
  const Output::Kind kind_;
  const size_t element_;
  const OutputHandler& handler_;
};

}  // namespace

class Process::State {
 public:
  State(Executable executable, EmitterFactory& factory, ProcessOptions options)
      : executable_(std::move(executable)), factory_(factory), options_(std::move(options)) {
    if (!options_.on_output) options_.on_output = [this](const Output& out) { return Write(out); };
    destinations().Join();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { static_cast<void>(Finish()); }

  Status Initialize() {
    SZL_RETURN_IF_ERROR(executable_.status());
    if (is_finished_) return szl::Error("the process has finished");
    if (machine_) return szl::Error("the process has already been initialised");
    machine_.emplace(
        program(), [this](size_t, const szl::TableDeclaration& table) { return OpenTable(table); });
    machine_->context().heap.set_limit(options_.memory_limit);
    is_ready_ = machine_->Initialize();
    return Outcome(is_ready_);
  }

  void SetAdditionalInput(std::string_view label, std::string_view value) {
    if (is_ready_) machine_->context().additional_inputs[std::string(label)] = value;
  }

  Status Run(std::string_view record, std::string_view key) {
    if (!is_ready_) {
      return szl::Error("the process has {}", is_finished_ ? "finished" : "not been initialised");
    }
    if (record.size() > szl::kMaxValueSize || key.size() > szl::kMaxValueSize) {
      return szl::Error("a record or its key may hold at most {} bytes", szl::kMaxValueSize);
    }
    ++machine_->context().position;
    return Outcome(machine_->Run(record, key));
  }

  Status Finish() {
    is_ready_ = false;
    return std::exchange(is_finished_, true) ? Status() : destinations().Leave();
  }

 private:
  const szl::Program& program() const { return *executable_.state_->program; }
  szl::SharedDestinations& destinations() const { return executable_.state_->destinations; }

  Result<szl::Sink*> OpenTable(const szl::TableDeclaration& table) {
    if (table.type->destination != szl::Destination::kAggregator) {
      return sinks_.emplace_back(std::make_unique<OutputSink>(*table.type, options_.on_output))
          .get();
    }
    SZL_ASSIGN_OR_RETURN(const SzlTableType type, szl::DescribeTable(*table.type, table.parameter));
    SZL_ASSIGN_OR_RETURN(auto emitter,
                         factory_.NewEmitter({table.name, type, table.is_predeclared}));
    const auto* aggregating = dynamic_cast<const SzlEmitter*>(emitter.get());
    if (aggregating != nullptr && aggregating->writer().type() != type) {
      return szl::Error("the emitter for `{}` is for another type of table", table.name);
    }
    return sinks_
        .emplace_back(emitter ? szl::NewEmitterSink(type, std::move(emitter))
                              : szl::NewDiscardSink())
        .get();
  }

  Status Write(const Output& output) {
    has_unflushed_output_ = true;
    return destinations().Write(output);
  }

  // Flushes after each record, since the host program may write to the same files in between.
  Status Outcome(bool finished) {
    Status flushed =
        std::exchange(has_unflushed_output_, false) ? destinations().Flush() : Status();
    if (finished) return flushed;
    const szl::Fault& fault = machine_->fault();
    std::string text =
        program().checked().sources.Render(fault.span, "error", szl::Printable(fault.message));
    text.pop_back();
    return Status::Error(std::move(text));
  }

  const Executable executable_;
  EmitterFactory& factory_;
  ProcessOptions options_;

  bool has_unflushed_output_ = false;
  std::vector<std::unique_ptr<szl::Sink>> sinks_;
  std::optional<szl::Machine> machine_;
  bool is_ready_ = false;
  bool is_finished_ = false;
};

Process::Process(Executable executable, EmitterFactory& factory, ProcessOptions options)
    : state_(std::make_unique<State>(std::move(executable), factory, std::move(options))) {}
Process::Process(Process&&) noexcept = default;
Process& Process::operator=(Process&&) noexcept = default;
Process::~Process() = default;

Status Process::Initialize() { return state_->Initialize(); }
Status Process::Run(std::string_view record, std::string_view key) {
  return state_->Run(record, key);
}
Status Process::Finish() { return state_->Finish(); }

void Process::SetAdditionalInput(std::string_view label, std::string_view value) {
  state_->SetAdditionalInput(label, value);
}

}  // namespace sawzall
