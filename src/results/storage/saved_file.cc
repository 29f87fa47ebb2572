#include "results/storage/saved_file.h"

#include <algorithm>
#include <optional>
#include <string>

#include "buckets/whole_files.h"
#include "results/storage/frames.h"
#include "tables/kinds/group.h"

namespace szl {
namespace {

// No text starts with the first byte, and the rest show whether line ends were converted.
constexpr std::string_view kSignature = "\x89SZL\r\n\x1a";
constexpr uint8_t kFileVersion = 2;
constexpr size_t kPreambleSize = kSignature.size() + 1;

Result<uint8_t> ReadVersion(const File& file) {
  SZL_ASSIGN_OR_RETURN(const std::string preamble, file.ReadAt(0, kPreambleSize));
  if (preamble.size() < kPreambleSize) return Truncated(file);
  const auto version = static_cast<uint8_t>(preamble.back());
  if (!preamble.starts_with(kSignature) || version == 0) {
    return Error("{}: the saved results are damaged: their signature has been altered",
                 file.name());
  }
  if (version > kFileVersion) {
    return Error(
        "{}: the saved results have format version {}, which needs a newer szl; "
        "this one reads up to version {}",
        file.name(), version, kFileVersion);
  }
  return version;
}

Result<Lineage> ReadLineage(const File& file, uint64_t& offset) {
  const uint64_t start = offset;
  SZL_ASSIGN_OR_RETURN(const std::string payload, ReadFrame(file, offset));
  Result<Lineage> lineage = Lineage::Parse(payload);
  if (!lineage.ok()) return DamagedFrame(file, start);
  return lineage;
}

Result<std::vector<ResultTable>> ReadTables(const File& file, uint64_t& offset) {
  SZL_ASSIGN_OR_RETURN(const std::string payload, ReadFrame(file, offset));
  std::vector<ResultTable> tables;
  for (std::string_view rest = payload; !rest.empty();) {
    const auto name = TakeSized(rest);
    const auto type = TakeSized(rest);
    if (!name || !type) return DamagedFrame(file, kPreambleSize);
    Result<ResultTable> table = StoredTable(*name, *type);
    if (!table.ok()) return Error("{}: {}", file.name(), table.status().message());
    tables.push_back(*std::move(table));
  }
  return tables;
}

// Where one table's frames lie. It checks what merging relies on.
class Section {
 public:
  bool Add(const PackedItems& items, const SzlTabWriter& writer, uint64_t begin, uint64_t end) {
    const bool is_first = frames_.empty();
    if (!is_first && begin != frames_.end) return false;
    const bool is_in_sequel = is_continued_;
    if (is_in_sequel && (items.size() != 1 || items.key(0) != last_key_)) return false;
    const GroupWriter* group = GroupWriter::Of(writer);
    is_continued_ =
        group != nullptr && group->has_bags() && items[items.size() - 1].order == kContinued;

    std::string_view previous = last_key_;
    for (size_t i = 0; i < items.size(); ++i) {
      const PackedItem item = items[i];
      const bool ascends = (is_first && i == 0) || previous < item.key ||
                           (previous == item.key && (is_in_sequel || !writer.Aggregates()));
      const bool has_valid_order = item.order.empty() || (is_continued_ && i + 1 == items.size());
      if (!ascends || !has_valid_order || !IsValidKey(item.key, writer.type())) return false;
      previous = item.key;
    }
    last_key_ = previous;
    if (is_first) frames_ = {begin, begin};
    frames_.has_sequels |= is_continued_;
    frames_.Extend(end - begin);
    return true;
  }

  void AddRunTo(ResultTable& table, const std::shared_ptr<const File>& file) const {
    if (!frames_.empty()) table.runs.push_back(DiskRun(file, frames_));
  }

 private:
  FrameRange frames_;
  std::string last_key_;
  bool is_continued_ = false;  // The last item is.
};

Status CheckEndOfFile(const File& file, uint64_t offset) {
  SZL_ASSIGN_OR_RETURN(const std::string more, file.ReadAt(offset, 1));
  if (more.empty()) return {};
  return Error(
      "{}: the saved results are damaged: more follows their end at byte {}; "
      "use `szl merge` to combine files",
      file.name(), offset);
}

}  // namespace

Result<AtomicFile> CreateSavedFile(const std::string& path) {
  SZL_ASSIGN_OR_RETURN(const std::string start, StartOfFileOrObject(path, kSignature.size()));
  if (start.empty() || IsSavedFile(start)) return CreateFileOrObject(path);
  return Error(
      "--save would replace {}, which is not saved results; name another file, or remove it first",
      path);
}

Status SaveResults(const Results& results, AtomicFile target) {
  SZL_RETURN_IF_ERROR(
      target.file().Write(std::string(kSignature) + static_cast<char>(kFileVersion)));
  FrameWriter frames(target.file(), kPreambleSize);

  std::string declarations;
  for (const ResultTable& table : results.tables) {
    AppendRecordio(table.name, declarations);
    AppendRecordio(table.writer->type().Serialize(), declarations);
  }
  SZL_RETURN_IF_ERROR(frames.WriteFrame(declarations));
  SZL_RETURN_IF_ERROR(frames.WriteFrame(results.lineage.Serialize()));
  for (size_t i = 0; i < results.tables.size(); ++i) {
    if (results.tables[i].runs.empty()) continue;  // Reading would give an empty `group` its row.
    SZL_RETURN_IF_ERROR(
        frames.WriteItems(results.tables[i], i, FrameWriter::Orders::kDrop, results.threads));
  }
  SZL_RETURN_IF_ERROR(frames.WriteFrame(""));
  return target.Commit();
}

bool IsSavedFile(std::string_view start) {
  return !start.empty() && kSignature.starts_with(start.substr(0, 4));
}

Result<Results> ReadSavedFile(const std::shared_ptr<const File>& file) {
  SZL_ASSIGN_OR_RETURN(const uint8_t version, ReadVersion(*file));
  uint64_t offset = kPreambleSize;
  SZL_ASSIGN_OR_RETURN(std::vector<ResultTable> tables, ReadTables(*file, offset));

  SZL_ASSIGN_OR_RETURN(Lineage lineage, version == 1 ? Lineage() : ReadLineage(*file, offset));
  std::vector<Section> sections(tables.size());
  while (true) {
    const uint64_t start = offset;
    SZL_ASSIGN_OR_RETURN(std::string payload, ReadFrame(*file, offset));
    if (payload.empty()) break;
    SZL_ASSIGN_OR_RETURN(const ItemFrame frame, ParseItemFrame(std::move(payload), *file, start));
    const uint64_t number = frame.table_number;
    if (number >= tables.size() ||
        !sections[number].Add(frame.items, *tables[number].writer, start, offset)) {
      return DamagedFrame(*file, start);
    }
  }
  SZL_RETURN_IF_ERROR(CheckEndOfFile(*file, offset));
  for (size_t i = 0; i < tables.size(); ++i) sections[i].AddRunTo(tables[i], file);
  return Results{.tables = std::move(tables), .lineage = std::move(lineage)};
}

}  // namespace szl
