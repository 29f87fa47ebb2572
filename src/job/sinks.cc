#include "job/sinks.h"

#include <utility>

#include "job/destinations/destinations.h"
#include "output/echo.h"
#include "runtime/tuples.h"
#include "tables/presence.h"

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

void AppendLeavesAndFlags(const Type& type, const Value& value, std::vector<Value>& leaves) {
  if (type.kind != Kind::kTuple) return leaves.push_back(value);
  const size_t count = type.fields.size();
  for (size_t i = 0; i < count; ++i)
    AppendLeavesAndFlags(*type.fields[i].type, value.fields()[i], leaves);
  for (size_t i = 0; i < count; ++i) {
    if (HasPresenceFlag(type, type.fields[i]))
      leaves.push_back(Value::Bool(PresenceBit(count, i).IsSet(value)));
  }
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

std::unique_ptr<Sink> NewPresenceSink(const Type& table, Sink& next) {
  const Type& element = *table.element.type;
  const size_t indices = CountLeaves(table.fields);
  const size_t whole = indices + CountLeaves(element.fields);
  return SinkOf([&element, &next, indices, whole, all = std::vector<Value>()](
                    Context& context, const Value* leaves) mutable {
    all.assign(leaves, leaves + indices);
    AppendLeavesAndFlags(element, leaves[whole], all);
    next.Emit(context, all.data());
  });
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
