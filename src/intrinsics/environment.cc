// What a program can ask of the world around it: files, variables, resources and its host.
#include <absl/time/clock.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "buckets/whole_files.h"
#include "intrinsics/groups.h"
#include "intrinsics/side_file.h"
#include "os/file.h"
#include "os/resources.h"
#include "runtime/fatal.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

Routine BindAssert(const CallSite& site) {
  const bool has_message = site.arguments.size() > 1;
  return MakeRoutine([has_message](Context&, const Value* args, Value& /*result*/) {
    if (args[0].as_bool()) return;
    if (!has_message || args[1].size() == 0) throw FatalError{"assertion failed"};
    throw FatalError{fmt::format("assertion failed: {}", args[1].text())};
  });
}

Routine BindLoad(const CallSite& site) {
  return MakeRoutine(
      [file = SideFileArgument(site)](Context& context, const Value* args, Value& result) {
        const size_t limit = std::min(kMaxValueSize, context.heap.limit());
        const Result<std::string> contents = ReadFileOrObject(file.Path(args), limit);
        if (!contents.ok()) return context.Undefined("{note}", "", contents.status().message());
        result = CopyBytes(context.heap, *contents);
        return true;
      });
}

// In microseconds since 1970. Every call gives the time of the first.
const std::string& StartTime() {
  static const std::string text = std::to_string(absl::ToUnixMicros(absl::Now()));
  return text;
}

// A cluster's task has the submitter's variables under other names, so that they do not steer it.
const char* FindVariable(const std::string& name) {
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing sets the environment while a program runs.
  const char* submitted = std::getenv(("SZL_SUBMITTED_" + name).c_str());
  return submitted != nullptr ? submitted : std::getenv(name.c_str());
  // NOLINTEND(concurrency-mt-unsafe)
}

Routine BindGetEnv(const CallSite& site) {
  if (VariableUse* use = site.options.variable_use.get()) {
    const std::optional<Constant>& name = site.arguments[0].constant;
    if (name) use->names.insert(name->text);
    use->has_computed_name |= !name;
  }
  return MakeRoutine([&start = StartTime()](Context& context, const Value* args, Value& result) {
    const std::string name(args[0].text());
    const char* text = FindVariable(name);
    if (text == nullptr && name == "SZL_START_TIME") text = start.c_str();
    if (text == nullptr) {
      return context.Undefined("the environment has no variable {text}", args[0].text());
    }
    const Value bytes = CopyBytes(context.heap, text);
    result = DecodeUtf8(context.heap, bytes);
    context.heap.Release(bytes);
    return true;
  });
}

void GetAdditionalInput(Context& context, const Value* args, Value& result) {
  const auto entry = context.additional_inputs.find(args[0].text());
  const bool found = entry != context.additional_inputs.end();
  result = found ? CopyBytes(context.heap, entry->second) : Value{};
}

void SetAdditionalInput(Context& context, const Value* args, Value& /*result*/) {
  if (context.additional_inputs_locked) return;
  context.additional_inputs[std::string(args[0].text())] = args[1].text();
}

void LockAdditionalInput(Context& context, const Value* /*args*/, Value& /*result*/) {
  context.additional_inputs_locked = true;
}

// One half of a `resourcestats`, in the order of its fields.
using Usage = std::array<uint64_t, 4>;

Usage MeasureUsage(size_t allocated) {
  const ResourceUsage usage = MeasureResourceUsage();
  return {std::max<uint64_t>(usage.peak_memory, allocated), allocated, usage.user_microseconds,
          usage.system_microseconds};
}

Routine BindResourceStats(const CallSite& /*site*/) {
  return MakeRoutine([start = MeasureUsage(0)](Context& context, const Value*, Value& result) {
    const Usage now = MeasureUsage(context.heap.BytesInUse());
    result = NewPresentTuple(context.heap, start.size() + now.size());
    Value* field = result.fields();
    for (const uint64_t figure : start) *field++ = Value::Uint(figure);
    for (const uint64_t figure : now) *field++ = Value::Uint(figure);
  });
}

bool NoDatabase(Context& context, const Value* /*args*/, Value& /*result*/) {
  return context.Undefined("szl has no database driver");
}

}  // namespace

std::vector<Intrinsic> EnvironmentIntrinsics() {
  return {
      {"assert", "(condition: bool, message?: string)",
       "Stops the job with an error, and the message, if the condition is false.", Effect::kVaries,
       BindAssert},
      {"load", "(path: string): bytes",
       "The contents of a file. Undefined if it cannot be read. Assign it to a static, so that "
       "it is read once.",
       Effect::kExternal, BindLoad},
      {"getenv", "(name: string): string",
       "The value of an environment variable. Undefined if it is not set, but SZL_START_TIME is "
       "then the time at which the program started, in microseconds.",
       Effect::kExternal, BindGetEnv},
      {"getadditionalinput", "(label: string): bytes",
       "What the host program or setadditionalinput stored under the label for this record, or "
       "empty bytes.",
       Effect::kVaries, Always<GetAdditionalInput>},
      {"setadditionalinput", "(label: string, value: bytes)",
       "Stores the value under the label until the record ends.", Effect::kVaries,
       Always<SetAdditionalInput>},
      {"lockadditionalinput", "()", "Makes setadditionalinput do nothing until the record ends.",
       Effect::kVaries, Always<LockAdditionalInput>},
      {"getresourcestats", "(): resourcestats",
       "The process's peak memory (availablemem), the bytes in this record's values "
       "(allocatedmem), and the processor time used so far (usertime, systemtime). The fields "
       "whose names start with initialized hold the same figures from before the first record.",
       Effect::kVaries, BindResourceStats},
      {"dbconnect", "(spec: string, defaults: string): SQL_DB",
       "Always undefined: there is no database driver.", Effect::kVaries, Always<NoDatabase>},
      {"dbquery", "(db: SQL_DB, query: string): array of array of string",
       "Always undefined: there is no database driver.", Effect::kVaries, Always<NoDatabase>},
  };
}

}  // namespace szl
