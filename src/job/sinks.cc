#include "job/sinks.h"

#include <utility>

#include "job/destinations.h"
#include "output/echo.h"
#include "tables/leaf_encoder.h"

namespace szl {
namespace {

using Event = Transcript::Event;

template <class Function>
std::unique_ptr<Sink> SinkOf(Function function) {
  class FunctionSink final : public Sink {
   public:
    explicit FunctionSink(Function function) : function_(std::move(function)) {}
    void Emit(Context& context, const Value* leaves) override { function_(context, leaves); }

   private:
    Function function_;
  };
  return std::make_unique<FunctionSink>(std::move(function));
}

size_t CountLeaves(const std::vector<Field>& fields) {
  size_t count = 0;
  for (const Field& field : fields) {
    count += field.type->kind == Kind::kTuple ? CountLeaves(field.type->fields) : 1;
  }
  return count;
}

class EchoSink final : public Sink {
 public:
  EchoSink(std::string name, const SzlTableType& type, Recorder& recorder)
      : name_(std::move(name)),
        type_(type),
        recorder_(recorder),
        key_(type.indices),
        element_(type.element) {
    if (type.weight) weight_.emplace(*type.weight);
  }

  void Emit(Context& /*context*/, const Value* leaves) override {
    const std::string_view key = key_.Encode(leaves);
    leaves += key_.leaf_count();
    SzlEmit emit = {.element = element_.Encode(leaves)};
    if (weight_) emit.weight = weight_->Encode(leaves + element_.leaf_count());
    recorder_.Compose(Event::kFileOutput, kStandardOutput,
                      [&](std::string& out) { AppendEcho(name_, type_, key, emit, out); });
  }

 private:
  const std::string name_;
  const SzlTableType type_;
  Recorder& recorder_;
  LeafEncoder key_;
  LeafEncoder element_;
  std::optional<LeafEncoder> weight_;
};

}  // namespace

size_t DirectElementLeaf(const Type& table) { return 1 + CountLeaves(table.fields); }

std::unique_ptr<Sink> NewDirectSink(const Type& table, Recorder& recorder, bool eager) {
  const Event event =
      table.destination == Destination::kFile ? Event::kFileOutput : Event::kCommandOutput;
  const size_t element = DirectElementLeaf(table);
  return SinkOf([&recorder, event, element, eager](Context&, const Value* leaves) {
    recorder.Add(event, leaves[0].text(), leaves[element].text());
    if (eager) recorder.Flush();
  });
}

std::unique_ptr<Sink> NewEchoSink(std::string name, const SzlTableType& type, Recorder& recorder) {
  return std::make_unique<EchoSink>(std::move(name), type, recorder);
}

std::unique_ptr<Sink> NewTextSink(Recorder& recorder) {
  return SinkOf([&recorder](Context&, const Value* leaves) {
    recorder.Add(Event::kFileOutput, kStandardOutput, leaves[0].text());
  });
}

std::unique_ptr<Sink> NewDiscardSink() {
  return SinkOf([](Context&, const Value*) {});
}

std::unique_ptr<Sink> NewCountingSink(uint64_t& total, Sink& next) {
  return SinkOf([&total, &next](Context& context, const Value* leaves) {
    total += leaves[0].as_uint();
    next.Emit(context, leaves);
  });
}

}  // namespace szl
