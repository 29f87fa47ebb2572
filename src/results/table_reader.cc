#include "results/table_reader.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "os/file.h"
#include "results/pattern_keys.h"
#include "results/storage/packed_items.h"
#include "tables/kinds/rows.h"

namespace szl {
namespace {

bool IsLabel(const SzlColumn& column) { return column.role == SzlColumn::Role::kLabel; }

}  // namespace

SzlType TypeOfResult(const SzlTabWriter& writer) {
  if (IsRowsTable(writer.type())) return writer.type().element.type;
  SzlType tuple{SzlType::Kind::kTuple};
  std::vector<std::string> names;
  for (const SzlColumn& column : writer.columns()) {
    if (!IsLabel(column)) tuple.fields.push_back({ClaimName(column.name, names), column.type});
  }
  const SzlType& row = tuple.fields.size() == 1 ? tuple.fields[0].type : tuple;
  return writer.HasOneRow() ? row : SzlType{SzlType::Kind::kArray, {{"", row}}};
}

// One pass over the table, a key at a time. It starts at the first key.
class TableReader::Scan {
 public:
  // `slice` is nothing, or a Slice.
  explicit Scan(const Rows& rows, auto... slice)
      : writer_(rows.writer()),
        is_rows_table_(IsRowsTable(writer_.type())),
        has_one_row_(writer_.HasOneRow()),
        has_one_group_(rows.has_one_group_per_key()),
        has_labels_(std::ranges::any_of(writer_.columns(), IsLabel)),
        groups_(rows, std::move(slice)...),
        group_(groups_.Next()) {
    Load();
  }

  // Null at the end.
  const KeyResult* current() const { return current_ ? &*current_ : nullptr; }
  uint64_t position() const { return position_; }
  const RowGroup& group() const { return *group_; }
  Status status() const { return groups_.status(); }

  void Next() {
    ++position_;
    if (has_one_group_ && !is_rows_table_) group_ = groups_.Next();
    Load();
  }

 private:
  void Load() {
    if (is_one_plain_row_ && group_ && group_->rows().size() == 1) {
      current_.emplace(group_->key(), group_->rows()[0]);
    } else {
      LoadOther();
    }
  }

  void LoadOther() {
    current_.reset();
    if (is_rows_table_) return LoadNextRow();
    if (!group_) return;
    key_ = group_->key();
    result_.clear();
    const bool has_rows = group_->rows().size() > 0;
    do {
      for (size_t i = 0; i < group_->rows().size(); ++i) AddRow(group_->rows()[i]);
    } while (!has_one_group_ && (group_ = groups_.Next()) && group_->key() == key_);
    if (has_rows && !has_one_row_) SzlEncoder(result_).PutEnd();
    if (status().ok()) current_ = {key_, result_};
  }

  // A row of a `rows` table starts with its indices.
  void LoadNextRow() {
    for (; group_ && next_row_ == group_->rows().size(); next_row_ = 0) group_ = groups_.Next();
    if (!group_) return;
    const std::string_view row = group_->rows()[next_row_++];
    SzlDecoder in(row);
    for (const SzlField& index : writer_.type().indices) in.GetEncoded(index.type);
    if (!in.ok()) return group_->CheckRead(in);
    current_ = {row.substr(0, row.size() - in.rest().size()), in.rest()};
  }

  void AddRow(std::string_view row) {
    if (row.empty()) return;
    if (!has_one_row_) SzlEncoder(result_).PutNext();
    if (!has_labels_) return void(result_ += row);
    SzlDecoder in(row);
    for (const SzlColumn& column : writer_.columns()) {
      const std::string_view cell = in.GetEncoded(column.type);
      if (!IsLabel(column)) result_ += cell;
    }
    group_->CheckRead(in);
  }

  const SzlTabWriter& writer_;
  const bool is_rows_table_;
  const bool has_one_row_;
  const bool has_one_group_;
  const bool has_labels_;
  const bool is_one_plain_row_ = has_one_row_ && has_one_group_ && !has_labels_ && !is_rows_table_;

  GroupCursor groups_;
  std::optional<RowGroup> group_;  // The current key's, or if it has several the next key's first.
  size_t next_row_ = 0;            // In `group_`, of a `rows` table.
  std::string key_;
  std::string result_;
  std::optional<KeyResult> current_;
  uint64_t position_ = 0;
};

// The keys and results in order, each after its size, and cut into pages. A search finds the page
// in a directory and then goes through it. The first pages are in memory, and the rest in a file.
class TableReader::SearchableCopy {
 public:
  SearchableCopy(const Rows& rows, size_t memory, const std::string& temp_dir) {
    status_ = Fill(rows, memory, temp_dir);
    if (!status_.ok()) pages_.clear();
  }

  const KeyResult* At(uint64_t position) {
    return Seek(walk_, position, [](const auto& place) { return place.position; });
  }
  const KeyResult* Find(std::string_view key) {
    return Seek(lookup_, key, [](const auto& place) { return std::string_view(place.key); });
  }
  const Status& status() const { return status_; }

 private:
  struct Page {
    std::string key;  // The first, and its position.
    uint64_t position = 0;
    uint64_t offset = 0;  // In `in_memory_` and the file, taken as one.
    uint64_t size = 0;
  };

  struct Cursor : KeyResult {
    const Page* page = nullptr;
    uint64_t position = 0;
    std::string_view rest;  // Of the page.
    std::string buffer;
  };

  // A page in memory is short, to be quick to go through. In a large file they are long, so that
  // the directory stays small.
  static uint64_t PageSize(uint64_t offset, size_t memory) {
    return offset < memory ? 512 : std::max<uint64_t>(offset >> 16, 2048);
  }

  Status Fill(const Rows& rows, size_t memory, const std::string& temp_dir) {
    constexpr size_t kWriteSize = 256 << 10;
    std::string unwritten;
    uint64_t size = 0;
    Scan scan(rows);
    for (; scan.current() != nullptr; scan.Next()) {
      if (pages_.empty() || pages_.back().size >= PageSize(size, memory)) {
        pages_.push_back({std::string(scan.current()->key), scan.position(), size});
      }
      Page& page = pages_.back();
      std::string& out = page.offset < memory ? in_memory_ : unwritten;
      const size_t before = out.size();
      AppendRecordio(scan.current()->key, out);
      AppendRecordio(scan.current()->result, out);
      page.size += out.size() - before;
      size = page.offset + page.size;
      if (unwritten.size() >= kWriteSize) SZL_RETURN_IF_ERROR(Write(unwritten, temp_dir));
    }
    SZL_RETURN_IF_ERROR(scan.status());
    return unwritten.empty() ? Status() : Write(unwritten, temp_dir);
  }

  Status Write(std::string& bytes, const std::string& temp_dir) {
    if (!file_) {
      SZL_ASSIGN_OR_RETURN(file_, File::Temporary(temp_dir));
    }
    SZL_RETURN_IF_ERROR(file_->Write(bytes));
    bytes.clear();
    return {};
  }

  // `where` gives the key or the position of a Page or a Cursor.
  const KeyResult* Seek(Cursor& cursor, auto wanted, auto where) {
    const bool is_ahead_in_page = cursor.page != nullptr && where(cursor) <= wanted &&
                                  (cursor.page == &pages_.back() || wanted < where(cursor.page[1]));
    if (!is_ahead_in_page) {
      const auto after = std::ranges::upper_bound(pages_, wanted, {}, where);
      if (after == pages_.begin() || !Open(after[-1], cursor)) return nullptr;
    }
    while (where(cursor) < wanted && !cursor.rest.empty()) {
      ++cursor.position;
      TakeNext(cursor);
    }
    return where(cursor) == wanted ? &cursor : nullptr;
  }

  bool Open(const Page& page, Cursor& cursor) {
    const bool is_in_memory = page.offset < in_memory_.size();
    if (!is_in_memory && cursor.page != &page) {
      cursor.page = nullptr;
      cursor.buffer.resize(page.size);
      const Result<size_t> read = file_->ReadAt(page.offset - in_memory_.size(), cursor.buffer);
      if (!read.ok() || *read != page.size) {
        status_ = read.ok() ? Error("a temporary file has been cut short") : read.status();
        return false;
      }
    }
    cursor.page = &page;
    cursor.position = page.position;
    cursor.rest = is_in_memory ? std::string_view(in_memory_).substr(page.offset, page.size)
                               : std::string_view(cursor.buffer);
    TakeNext(cursor);
    return true;
  }

  static void TakeNext(Cursor& cursor) {
    cursor.key = TakeSized(cursor.rest).value_or("");
    cursor.result = TakeSized(cursor.rest).value_or("");
  }

  std::vector<Page> pages_;
  std::string in_memory_;
  std::optional<File> file_;
  Cursor walk_;
  Cursor lookup_;
  Status status_;
};

TableReader::TableReader(ResultTable table, ResultOptions options)
    : table_(std::move(table)), options_(std::move(options)) {
  Result<ResultTable> shown = WithTemplates(table_, options_);
  status_ = shown.status();
  if (shown.ok()) table_ = *std::move(shown);
  lookup_.rows.emplace(table_, /*threads=*/1);
}

TableReader::TableReader(const Rows& rows) { walk_.rows.emplace(rows); }

TableReader::~TableReader() = default;

void TableReader::WalkOnly(Result<Slice> slice) {
  current_ = nullptr;
  status_ = slice.status();
  walk_.scan.reset();
  if (slice.ok()) slice_ = *std::move(slice);
}

const RowGroup& TableReader::group() const { return walk_.scan->group(); }

const KeyResult* TableReader::MoveTo(uint64_t position) {
  position_ = position;
  return current_ = Walk(position);
}

const KeyResult* TableReader::Walk(uint64_t position) {
  if (!status_.ok()) return nullptr;
  if (!walk_.rows) {
    Result<Rows> ranked = Rows::Ranked(table_, {}, UnsetFields::kFlagged, options_);
    status_ = ranked.status();
    if (!ranked.ok()) return nullptr;
    walk_.rows.emplace(*std::move(ranked));
  }
  if (walk_.scan && position < walk_.scan->position()) MakeCopy(walk_);
  if (walk_.copy) return walk_.copy->At(position);

  if (!walk_.scan) {
    walk_.scan = slice_ ? std::make_unique<Scan>(*walk_.rows, *std::move(slice_))
                        : std::make_unique<Scan>(*walk_.rows);
  }
  Scan& scan = *walk_.scan;
  while (scan.current() != nullptr && scan.position() < position) scan.Next();
  return scan.current();
}

const KeyResult* TableReader::Find(std::string_view key) {
  if (lookup_.scan && key < last_key_sought_) MakeCopy(lookup_);
  if (lookup_.copy) return lookup_.copy->Find(key);

  if (!lookup_.scan) lookup_.scan = std::make_unique<Scan>(*lookup_.rows);
  last_key_sought_ = key;
  for (Scan& scan = *lookup_.scan; scan.current() != nullptr; scan.Next()) {
    const int sign = scan.current()->key.compare(key);
    if (sign >= 0) return sign == 0 ? scan.current() : nullptr;
  }
  return nullptr;
}

Status TableReader::status() const {
  for (const Access* access : {&walk_, &lookup_}) {
    if (access->scan) SZL_RETURN_IF_ERROR(access->scan->status());
    if (access->copy) SZL_RETURN_IF_ERROR(access->copy->status());
  }
  return status_;
}

// One copy serves both orders if they are the same.
void TableReader::MakeCopy(Access& access) {
  current_ = nullptr;
  const bool is_ranked = table_.writer->type().ranking != SzlRanking();
  const auto copy = std::make_shared<SearchableCopy>(
      *access.rows, options_.memory_limit / (is_ranked ? 2 : 1), options_.temp_dir);
  for (Access* each : {&walk_, &lookup_}) {
    if (is_ranked && each != &access) continue;
    each->scan.reset();
    each->copy = copy;
  }
}

}  // namespace szl
