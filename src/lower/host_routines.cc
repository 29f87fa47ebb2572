#include "lower/host_routines.h"

#include <utility>

#include "arrow/row_stream.h"
#include "kernels/fast_paths.h"
#include "lower/host.h"
#include "lower/value_routines.h"
#include "runtime/fatal.h"

namespace szl::lower {
namespace {

Host& HostOf(Context& context) { return static_cast<Host&>(context); }

}  // namespace

ir::NamedRoutine OpenTable(size_t table, bool has_parameter) {
  return {"open_table", MakeRoutine([=](Context& context, const Value* args, Value&) {
            HostOf(context).OpenTable(
                table, has_parameter ? std::optional(args[0].as_int()) : std::nullopt);
          })};
}

ir::NamedRoutine EmitToTable(const std::vector<LeafKind>& kinds) {
  if (kinds.empty()) {
    return {"emit", MakeRoutine([](Context& context, const Value* args, Value&) {
              HostOf(context).sinks[args[0].word]->Emit(context, args + 1);
            })};
  }
  Routine routine = MakeRoutine([kinds](Context& context, const Value* args, Value&) {
    Host& host = HostOf(context);
    const size_t table = args[0].word;
    Sink& sink = *host.sinks[table];
    EmitBuffer& buffer = host.emit_buffers[table];
    if (!buffer.is_allocated()) {
      if (!sink.TakesBatches()) return sink.Emit(context, args + 1);
      host.buffered_tables.push_back(table);
    }
    if (!buffer.Add(context, sink, kinds, args + 1)) sink.Emit(context, args + 1);
  });
  routine.fast_path = kernels::EmitPath(kinds);
  return {"emit", routine};
}

ir::NamedRoutine InputOfRow() {
  return {"input_of_row", MakeRoutine([](Context& context, const Value*, Value& result) {
            result = context.input;
            if (context.rows == nullptr) return;
            if (std::exchange(context.row_text_run, context.run) != context.run) {
              const auto row = static_cast<int64_t>(context.position - context.first_row_position);
              context.row_text.clear();
              AppendJsonCell((*context.rows)[row], context.row_text);
            }
            result = Value::Bytes(context.row_text);
          })};
}

ir::NamedRoutine InputKey() {
  return {"input_key", MakeRoutine([](Context& context, const Value*, Value& result) {
            result = context.input_key;
          })};
}

ir::NamedRoutine InputFile() {
  return {"input_file", MakeRoutine([](Context& context, const Value*, Value& result) {
            if (context.source == nullptr) return;
            result = DecodeUtf8(context.heap, Value::Bytes(context.source->name));
          })};
}

ir::NamedRoutine Stop(const char* message) {
  return {"stop", MakeRoutine([=](Context&, const Value*, Value&) { throw FatalError{message}; })};
}

ir::NamedRoutine ReportUndefined(ir::Site statement) {
  return {"report_undefined", MakeRoutine([=](Context& context, const Value*, Value&) {
            HostOf(context).ReportUndefined(statement);
          })};
}

ir::NamedRoutine BlameDivision() {
  return {"blame_division", MakeRoutine([](Context& context, const Value*, Value&) {
            context.cause.Set("division by zero");
          })};
}

ir::NamedRoutine BlameAbsent(std::string_view name) {
  return {"blame_absent", MakeRoutine([=](Context& context, const Value*, Value&) {
            context.cause.Set("{note} is absent", "", name);
          })};
}

ir::NamedRoutine BlameIndex() {
  return {"blame_index", MakeRoutine([](Context& context, const Value* args, Value&) {
            context.cause.Set(kIndexOutOfRange, args[0].as_int(), std::ssize(args[1].text()));
          })};
}

ir::NamedRoutine BlameVariable(std::string_view variable, uint32_t slot) {
  return {"blame_variable", MakeRoutine([=](Context& context, const Value* args, Value&) {
            Host& host = HostOf(context);
            if (args[0].word == kFailed) {
              host.cause = host.saved_causes[slot];
            } else {
              host.cause.Set("it has not been given a value");
              host.cause.SetTrail(variable, Index(host.environment.site));
            }
          })};
}

ir::NamedRoutine SaveCause(std::string_view variable, uint32_t slot) {
  return {"save_cause", MakeRoutine([=](Context& context, const Value*, Value&) {
            Host& host = HostOf(context);
            Cause& cause = host.cause;
            const bool is_fresh = cause.variable().empty();
            cause.SetTrail(variable, is_fresh ? Index(host.environment.site) : cause.origin());
            host.saved_causes[slot].TakeFrom(cause);
          })};
}

}  // namespace szl::lower
