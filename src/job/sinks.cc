#include "job/sinks.h"

#include <utility>

#include "job/destinations/destinations.h"
#include "output/echo.h"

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

}  // namespace

size_t DirectElementLeaf(const Type& table) { return 1 + CountLeaves(table.fields); }

std::unique_ptr<Sink> NewDirectSink(const TableDeclaration& table, Recorder& recorder, bool eager) {
  const Event event =
      table.type->destination == Destination::kFile ? Event::kFileOutput : Event::kCommandOutput;
  const size_t element = DirectElementLeaf(*table.type);
  const char* place = table.is_predeclared ? nullptr : table.place.c_str();
  return SinkOf([&recorder, event, element, place, eager](Context&, const Value* leaves) {
    recorder.Add(event, leaves[0].text(), leaves[element].text(), place);
    if (eager) recorder.Flush();
  });
}

std::unique_ptr<Sink> NewEchoSink(std::string name, const Type& table, Recorder& recorder) {
  return SinkOf([name = std::move(name), &table, &recorder](Context&, const Value* leaves) {
    recorder.Compose(Event::kFileOutput, kStandardOutput,
                     [&](std::string& out) { AppendEcho(name, table, leaves, out); });
  });
}

std::unique_ptr<Sink> NewTextSink(Recorder& recorder) {
  return SinkOf([&recorder](Context&, const Value* leaves) {
    recorder.Add(Event::kFileOutput, kStandardOutput, leaves[0].text());
  });
}

std::unique_ptr<Sink> NewDiscardSink() {
  class DiscardSink final : public Sink {
    void Emit(Context& /*context*/, const Value* /*leaves*/) override {}
    bool Discards() const override { return true; }
  };
  return std::make_unique<DiscardSink>();
}

std::unique_ptr<Sink> NewQuotaSink(Recorder& recorder, Sink& next) {
  return SinkOf([&recorder, &next](Context& context, const Value* leaves) {
    next.Emit(context, leaves);
    recorder.Add(Event::kQuotaRow, {}, {});
  });
}

std::unique_ptr<Sink> NewCountingSink(uint64_t& total, Sink& next) {
  return SinkOf([&total, &next](Context& context, const Value* leaves) {
    total += leaves[0].as_uint();
    next.Emit(context, leaves);
  });
}

}  // namespace szl
