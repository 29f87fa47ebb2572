#include "input/side_records.h"

#include <absl/cleanup/cleanup.h>
#include <xxhash.h>

#include <unordered_map>

#include "base/url.h"
#include "formats/conversion.h"
#include "input/folders.h"
#include "input/infer_schema.h"
#include "input/reader.h"
#include "intrinsics/side_file.h"
#include "runtime/maps.h"
#include "runtime/strings.h"
#include "types/spelling.h"

namespace szl {
namespace {

// T(record, FORMAT), for a format that is known only once the program runs.
class LateConversion {
 public:
  static Result<LateConversion> Of(const Type& tuple, const Schema& schema,
                                   const LibraryOptions& library) {
    // Rows of columns come as JSON, which outlives their batch.
    const std::string name(schema.converter->columnar ? "lenientjson" : schema.converter->name);
    const CallSite site = {
        .arguments = {{.type = BasicType(Kind::kBytes), .provenance = Provenance::kRecord},
                      {.type = BasicType(Kind::kString), .constant = Constant{.text = name}}},
        .result = &tuple,
        .options = library};
    SZL_RETURN_IF_ERROR(CheckAnyConversion(site));
    const Routine routine = BindAnyConversion(site);
    return LateConversion(routine.function, routine.make_state());
  }

  bool Convert(Context& context, const Value& record, Value& tuple) const {
    return function_(state_.get(), context, &record, tuple);
  }

 private:
  LateConversion(Routine::Function function, std::shared_ptr<void> state)
      : function_(function), state_(std::move(state)) {}

  Routine::Function function_;
  std::shared_ptr<void> state_;
};

class RecordLoader {
 public:
  RecordLoader(Context& context, const Type& tuple, std::string_view key)
      : context_(context), tuple_(tuple) {
    key_tuple_.fields.push_back({std::string(key), types_.OptionalOf(BasicType(Kind::kVerbatim))});
  }

  Status Load(const std::string& path, LibraryOptions library, Value& map) {
    // --log_format describes the job's input, not the side file.
    library.log_format.clear();
    InputOptions options;
    const std::vector<std::string> paths = {path == kStandardInputPath ? "./-" : path};
    SZL_ASSIGN_OR_RETURN(const Schema schema, InferSchema(paths, options, {.library = library}));
    const std::string& key = key_tuple_.fields[0].name;
    if (schema.is_closed && schema.Find(key) == nullptr)
      return Error("{} has no field `{}`", WithoutSecrets(path), key);
    SZL_ASSIGN_OR_RETURN(const LateConversion of_key,
                         LateConversion::Of(key_tuple_, schema, library));
    SZL_ASSIGN_OR_RETURN(const LateConversion of_row, LateConversion::Of(tuple_, schema, library));

    // Notices about this file's fields must not be reported as if they were about the job's input.
    const absl::Cleanup restore = [this, source = context_.source, input = context_.input,
                                   notices = std::exchange(context_.notices, {})] {
      context_.source = source;
      context_.input = input;
      context_.notices = notices;
    };
    context_.input = {};
    SZL_ASSIGN_OR_RETURN(std::vector<std::string> files, ExpandFolders(paths, options));
    Reader reader(std::move(files), options);
    for (Block block; reader.Next(block);) {
      Status status;
      block.ForEachRecord([&](size_t i, const InputSource& source) {
        context_.source = &source;
        const Status added = Add(block.record(i), of_key, of_row, map);
        if (!added.ok()) status = Error("{}:{}: {}", source.name, block.LineOf(i), added.message());
        return added.ok();
      });
      SZL_RETURN_IF_ERROR(status);
      SZL_RETURN_IF_ERROR(block.error);
    }
    return row_hashes_.empty() && schema.records > 0 && schema.Find(key) == nullptr
               ? Error("no record of {} has the field `{}`", WithoutSecrets(path), key)
               : Status();
  }

 private:
  Status Add(std::string_view text, const LateConversion& of_key, const LateConversion& of_row,
             Value& map) {
    Heap& heap = context_.heap;
    const Value record = CopyBytes(heap, text);
    Value keyed;
    const absl::Cleanup release = [&] {
      heap.Release(keyed);
      heap.Release(record);
    };
    if (!of_key.Convert(context_, record, keyed)) return Error("{}", context_.cause.Message());
    const Value& key = keyed.fields()[0];
    if (key.is_absent()) return {};
    const uint64_t hash = XXH3_64bits(text.data(), text.size());
    if (const auto [known, is_new] = row_hashes_.emplace(key.text(), hash); !is_new) {
      return known->second == hash
                 ? Status()
                 : Error("the key `{}` is there twice, with different rows", key.text());
    }
    Value row;
    if (!of_row.Convert(context_, record, row)) return Error("{}", context_.cause.Message());
    FindOrAddInMap(heap, map, *BasicType(Kind::kVerbatim), key) = row;
    return {};
  }

  Context& context_;
  const Type& tuple_;
  TypePool types_;
  Type key_tuple_ = {.kind = Kind::kTuple};
  std::unordered_map<std::string, uint64_t> row_hashes_;  // By key.
};

Status ValidateLoadRecords(const CallSite& site) {
  const Type& type = *site.result->element.type;
  if (type.kind == Kind::kTuple) return {};
  return Error("loadrecords() makes a tuple of each record, not {}", Spell(type));
}

Routine BindLoadRecords(const CallSite& site) {
  return MakeRoutine([file = SideFileArgument(site), tuple = site.result->element.type,
                      library = site.options](Context& context, const Value* args, Value& result) {
    Value map;
    const Status loaded =
        RecordLoader(context, *tuple, args[1].text()).Load(file.Path(args), library, map);
    if (loaded.ok()) result = map;
    if (!loaded.ok()) context.heap.Release(map);
    return loaded.ok() || context.Undefined("{note}", "", loaded.message());
  });
}

}  // namespace

Intrinsic LoadRecordsIntrinsic() {
  return {
      .name = "loadrecords",
      .signatures = "(T, file: string, key: string): map[verbatim] of T",
      .doc =
          "The records of a file of any format, which is inferred, each as the tuple T under the "
          "text of its field `key`. Records with no key are left out. Undefined if two "
          "different records have one key.",
      .effect = Effect::kExternal,
      .bind = BindLoadRecords,
      .validate = ValidateLoadRecords};
}

}  // namespace szl
