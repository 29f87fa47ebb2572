#include "input/side_records.h"

#include <absl/cleanup/cleanup.h>
#include <xxhash.h>

#include <utility>

#include "base/url.h"
#include "formats/conversion.h"
#include "formats/scalars.h"
#include "input/folders.h"
#include "input/infer_schema.h"
#include "input/reader.h"
#include "intrinsics/side_file.h"
#include "intrinsics/time.h"
#include "runtime/maps.h"
#include "runtime/number.h"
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
  RecordLoader(Context& context, const Type& map, std::string_view key)
      : context_(context), tuple_(*map.element.type), key_type_(*map.key.type) {
    key_tuple_.fields.push_back({std::string(key), types_.OptionalOf(BasicType(Kind::kVerbatim))});
  }

  Status Load(const std::string& path, LibraryOptions library, Value& map) {
    // --log_format describes the job's input, not the side file.
    library.log_format.clear();
    zone_ = DefaultZone(library);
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
      context_.heap.Release(row_hashes_);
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
    if (MapEntries(map).empty() && unfit_key_) {
      return Error("{}: no key is a {}; the first is `{}`", WithoutSecrets(path), Spell(key_type_),
                   *unfit_key_);
    }
    return MapEntries(map).empty() && schema.records > 0 && schema.Find(key) == nullptr
               ? Error("no record of {} has the field `{}`", WithoutSecrets(path), key)
               : Status();
  }

 private:
  std::optional<Value> ReadKey(const Value& written) {
    if (key_type_.kind == Kind::kVerbatim) return written;
    if (written.text().empty()) return std::nullopt;
    if (key_type_.kind == Kind::kNumber) {
      const std::optional<Number> number = ParseNumber(written.text());
      return number ? std::optional(number->value()) : std::nullopt;
    }
    const std::optional<uint64_t> word = ParseScalar(key_type_.kind, written.text(), zone_);
    return word ? std::optional(Value{*word}) : std::nullopt;
  }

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
    const Value& written = keyed.fields()[0];
    if (written.is_absent()) return {};
    const std::optional<Value> key = ReadKey(written);
    if (!key) {
      if (!unfit_key_) unfit_key_ = written.text();
      return {};
    }
    const uint64_t hash = XXH3_64bits(text.data(), text.size());
    uint64_t& known = FindOrAddInMap(heap, row_hashes_, key_type_, *key).word;
    if (const uint64_t earlier = std::exchange(known, hash); earlier != 0) {
      return earlier == hash
                 ? Status()
                 : Error("the key `{}` is there twice, with different rows", written.text());
    }
    Value row;
    if (!of_row.Convert(context_, record, row)) return Error("{}", context_.cause.Message());
    FindOrAddInMap(heap, map, key_type_, *key) = row;
    return {};
  }

  Context& context_;
  const Type& tuple_;
  const Type& key_type_;
  TypePool types_;
  Type key_tuple_ = {.kind = Kind::kTuple};
  TimeZone zone_ = TimeZone::Utc();
  std::optional<std::string> unfit_key_;  // The first that is not of the type.
  Value row_hashes_;                      // A map from each key to the hash of its record.
};

Status ValidateLoadRecords(const CallSite& site) {
  const Type& type = *site.result->element.type;
  if (type.kind != Kind::kTuple)
    return Error("loadrecords() makes a tuple of each record, not {}", Spell(type));
  const Type& key = *site.result->key.type;
  return key.is_scalar() || key.kind == Kind::kNumber || key.kind == Kind::kVerbatim
             ? Status()
             : Error("loadrecords() cannot read a key as {}", Spell(key));
}

Routine BindLoadRecords(const CallSite& site) {
  return MakeRoutine([file = SideFileArgument(site), type = site.result, library = site.options](
                         Context& context, const Value* args, Value& result) {
    Value map;
    const Status loaded =
        RecordLoader(context, *type, args[1].text()).Load(file.Path(args), library, map);
    if (loaded.ok()) result = map;
    if (!loaded.ok()) context.heap.Release(map);
    return loaded.ok() || context.Undefined("{note}", "", loaded.message());
  });
}

}  // namespace

Intrinsic LoadRecordsIntrinsic() {
  return {.name = "loadrecords",
          .signatures = "(T, file: string, key: string [, K]): map[K] of T",
          .doc =
              "The records of a file of any format, which is inferred, each as the tuple T under "
              "the value of its field `key`, which is read as K or else as verbatim. Records with "
              "no key of that type are left out. Undefined if two different records have one key.",
          .effect = Effect::kExternal,
          .bind = BindLoadRecords,
          .validate = ValidateLoadRecords};
}

}  // namespace szl
