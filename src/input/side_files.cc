#include "input/side_files.h"

#include <simdjson.h>

#include "formats/field_names.h"
#include "input/reader.h"
#include "intrinsics/side_file.h"
#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/strings.h"

namespace szl {
namespace {

// Reads a CSV file into a map from one column to another, or to maps of all the cells.
class CsvLoader {
 public:
  CsvLoader(Context& context, std::span<const Value> names)
      : context_(context), heap_(context.heap) {
    for (const Value& name : names)
      columns_.fields.push_back({std::string(name.text()), BasicType(Kind::kString)});
  }

  Status Load(const std::string& path, Value& map) {
    InputOptions options;
    options.format = FindFormat("csv");
    options.row_types = {&columns_};
    parser_ = *options.format->new_parser({});
    Reader reader({path == "-" ? "./-" : path}, options);
    for (Block block; reader.Next(block);) {
      Status status;
      block.ForEachRecord([&](size_t i, const InputSource& source) {
        const Status added = AddRow(block.record(i), source, map);
        if (!added.ok()) status = Error("{}:{}: {}", source.name, block.LineOf(i), added.message());
        return added.ok();
      });
      SZL_RETURN_IF_ERROR(status);
      SZL_RETURN_IF_ERROR(block.error);
    }
    return {};
  }

 private:
  Status AddRow(std::string_view row, const InputSource& source, Value& map) {
    if (!simdjson::validate_utf8(row) || row.find('\0') != std::string_view::npos)
      return Error("the row is not UTF-8");
    if (!parser_->Parse(context_, row, &source)) return Error("{}", context_.cause.Message());
    if (std::exchange(names_version_, parser_->names_version()) != parser_->names_version()) {
      match_ = MatchColumns(columns_, parser_->names());
      SZL_RETURN_IF_ERROR(match_.status);
    }
    const std::span<const std::string_view> cells = parser_->pieces();
    if (cells[match_.columns[0]].empty()) return {};
    Value value;
    if (match_.columns.size() == 2) value = CopyString(heap_, cells[match_.columns[1]]);
    for (size_t i = 0; match_.columns.size() == 1 && i < cells.size(); ++i)
      Put(value, parser_->names()[i], CopyString(heap_, cells[i]));
    const size_t earlier = MapEntries(map).size();
    Put(map, cells[match_.columns[0]], value);
    return MapEntries(map).size() > earlier
               ? Status()
               : Error("the key `{}` is there twice", cells[match_.columns[0]]);
  }

  void Put(Value& map, std::string_view key, const Value& value) {
    const Value bytes = CopyBytes(heap_, key);
    const Value name = DecodeUtf8(heap_, bytes);
    heap_.Release(
        std::exchange(FindOrAddInMap(heap_, map, *BasicType(Kind::kString), name), value));
    heap_.Release(name);
    heap_.Release(bytes);
  }

  Context& context_;
  Heap& heap_;
  Type columns_ = {Kind::kTuple};
  std::unique_ptr<RecordParser> parser_;
  uint64_t names_version_ = 0;
  ColumnMatch match_;
};

Routine BindLoadCsv(const CallSite& site) {
  return MakeRoutine([file = SideFileArgument(site), count = site.arguments.size()](
                         Context& context, const Value* args, Value& result) {
    Value map;
    const Status loaded = CsvLoader(context, {args + 1, count - 1}).Load(file.Path(args), map);
    if (loaded.ok()) result = map;
    if (!loaded.ok()) context.heap.Release(map);
    return loaded.ok() || context.Undefined("{note}", "", loaded.message());
  });
}

}  // namespace

Intrinsic LoadCsvIntrinsic() {
  return {.name = "loadcsv",
          .signatures =
              "(file: string, key: string, value: string): map[string] of string\n"
              "(file: string, key: string): map[string] of map[string] of string",
          .doc =
              "A CSV file with a header, compressed or not, as a map from its column `key` to its "
              "column `value`, or else to all the cells of the row by their names. Rows with no "
              "key are left out. Undefined if a key is there twice.",
          .effect = Effect::kExternal,
          .bind = BindLoadCsv};
}

}  // namespace szl
