#include "input/partitions.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "codec/name_matcher.h"
#include "codec/percent_escapes.h"
#include "formats/format.h"
#include "runtime/context.h"

namespace szl {
namespace {

// Writers percent-encode names and values as in a URL's path, so `+` is not a space.
std::string UnescapeFolderName(std::string_view text) {
  std::string buffer;
  return std::string(PercentDecode(text, text.size(), buffer));
}

class PartitionLookup {
 public:
  bool operator()(Context& context, const Value* args, Value& result) {
    if (context.source == nullptr) return context.Undefined("there is no current file");
    if (context.source->id != source_id_ || args[0].text() != name_) [[unlikely]]
      Find(*context.source, args[0].text());
    result = value_;
    return true;
  }

 private:
  void Find(const InputSource& source, std::string_view name) {
    source_id_ = source.id;
    name_ = name;
    value_ = Value::Absent();
    for (const Partition& partition : PartitionsOf(source.name)) {
      if (!NameFinds(name, partition.name)) continue;
      const bool is_null = !partition.value || source.dialect.IsNullText(*partition.value);
      value_ = is_null ? Value::Absent() : Value::Verbatim(*values_.insert(*partition.value).first);
    }
  }

  uint64_t source_id_ = UINT64_MAX;
  std::string name_;
  Value value_;
  std::set<std::string> values_;  // Keeps every value alive, since the results are unowned views.
};

}  // namespace

std::vector<Partition> PartitionsOf(std::string_view path) {
  std::vector<Partition> partitions;
  for (const std::filesystem::path& part : std::filesystem::path(path).parent_path()) {
    const std::string_view folder = part.native();
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    Partition& partition = partitions.emplace_back(UnescapeFolderName(folder.substr(0, equals)));
    if (const std::string_view value = folder.substr(equals + 1);
        value != "__HIVE_DEFAULT_PARTITION__")
      partition.value = UnescapeFolderName(value);
  }
  return partitions;
}

bool HasPartition(std::string_view path, std::string_view name) {
  return std::ranges::count(PartitionsOf(path), name, &Partition::name) != 0;
}

void AddPartitionFields(std::span<const std::string> paths, Schema& schema,
                        const std::set<std::string>& lacking_columns) {
  std::vector<SchemaField> fields;
  for (const std::string& path : paths) {
    if (path.find('=') == std::string::npos) continue;
    for (const Partition& partition : PartitionsOf(path)) {
      auto field = std::ranges::find(fields, partition.name, &SchemaField::name);
      if (field == fields.end())
        field = fields.insert(field, {.name = partition.name, .is_partition = true});
      if (partition.value && field->present++ == 0) field->example = *partition.value;
    }
  }
  for (SchemaField& field : fields) {
    if (const SchemaField* const column = FindField(schema.fields, field.name)) {
      schema.fields[column - schema.fields.data()].falls_back_on_partition =
          !schema.format->columnar || lacking_columns.contains(field.name);
      continue;
    }
    // As a share of the records, like that of any other field.
    field.present = (field.present * schema.records + paths.size() - 1) / paths.size();
    // A file outside the partitions may have the field in its records, and may not be in the
    // sample.
    const auto is_inside = [&](const std::string& path) { return HasPartition(path, field.name); };
    field.falls_back_on_partition =
        !schema.is_closed && !schema.is_positional && !std::ranges::all_of(paths, is_inside);
    field.is_partition = !field.falls_back_on_partition;
    if (schema.Find(field.name) == nullptr) schema.fields.push_back(std::move(field));
  }
}

Intrinsic PartitionIntrinsic() {
  return {
      .name = "partition",
      .signatures = "(name: string): optional verbatim",
      .doc =
          "The value in the name of a folder above the current file, as partition(\"day\") is 7 "
          "for day=7/part-0.parquet. Absent if there is no such folder, or it stands for null.",
      .effect = Effect::kVaries,
      .bind = [](const CallSite&) { return MakeRoutine(PartitionLookup()); }};
}

}  // namespace szl
