#include "sawzall/results.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "api/results_access.h"
#include "driver/saved_query.h"
#include "input/folders.h"
#include "job/destinations/destinations.h"
#include "results/deferred_output.h"
#include "results/merge_guard.h"
#include "results/ranking.h"
#include "results/rows.h"
#include "results/storage/open_results.h"
#include "results/storage/saved_file.h"

namespace sawzall {

struct Rows::State {
  using Kind = SzlType::Kind;

  explicit State(szl::Rows table) : rows(std::move(table)), cursor(rows) {
    for (SzlColumn& column : columns) column.type = SzlType(szl::PresentType(column.type));
  }

  // The encoded value of a column of the current row. Its type must be one of `kinds`, if any are
  // given. An absent value, or any value after a misuse, is empty, and so decodes as zero.
  std::string_view Cell(size_t column, std::string_view getter, std::initializer_list<Kind> kinds) {
    if (!misuse.ok()) return {};
    if (!has_row) {
      misuse = szl::Error("{}: there is no current row of `{}`", getter, rows.name());
    } else if (column >= columns.size()) {
      misuse = szl::Error("{}({}): `{}` has {} columns, counted from 0", getter, column,
                          rows.name(), columns.size());
    } else if (kinds.size() > 0 && std::ranges::count(kinds, columns[column].type.kind) == 0) {
      misuse = szl::Error("{}({}): column `{}` of `{}` has the type {}", getter, column,
                          columns[column].name, rows.name(), columns[column].type.ToString());
    }
    if (!misuse.ok()) return {};
    const SzlType& declared = rows.columns().all[column].type;
    if (szl::IsAbsent(declared, cursor.cells()[column])) return {};
    SzlDecoder in(cursor.Encoded(column));
    if (szl::MayBeAbsent(declared)) in.GetPresent();
    return in.GetEncoded(columns[column].type);
  }

  const szl::Rows rows;
  std::vector<SzlColumn> columns = rows.columns().all;
  szl::RowCursor cursor;
  bool has_row = false;
  Status misuse;
};

Rows::Rows(std::unique_ptr<State> state) : state_(std::move(state)) {}
Rows::Rows(Rows&& other) noexcept = default;
Rows& Rows::operator=(Rows&& other) noexcept = default;
Rows::~Rows() = default;

const SzlTableType& Rows::type() const { return state_->rows.writer().type(); }
const std::vector<SzlColumn>& Rows::columns() const { return state_->columns; }
size_t Rows::key_column_count() const { return state_->rows.columns().index_count; }

bool Rows::Next() { return state_->has_row = state_->misuse.ok() && state_->cursor.Next(); }

Status Rows::status() const {
  SZL_RETURN_IF_ERROR(state_->cursor.status());
  return state_->misuse;
}

bool Rows::IsAbsent(size_t column) {
  return state_->Cell(column, "IsAbsent", {}).empty() && state_->misuse.ok() &&
         state_->columns[column].type != state_->rows.columns().all[column].type;
}

bool Rows::GetBool(size_t column) {
  return SzlDecoder(state_->Cell(column, "GetBool", {State::Kind::kBool})).GetBool();
}

int64_t Rows::GetInt(size_t column) {
  return SzlDecoder(state_->Cell(column, "GetInt", {State::Kind::kInt, State::Kind::kDuration}))
      .GetInt();
}

uint64_t Rows::GetUint(size_t column) {
  using enum SzlType::Kind;
  return SzlDecoder(state_->Cell(column, "GetUint", {kUint, kTime, kFingerprint})).GetUint();
}

double Rows::GetFloat(size_t column) {
  return SzlDecoder(state_->Cell(column, "GetFloat", {State::Kind::kFloat})).GetFloat();
}

SzlNumber Rows::GetNumber(size_t column) {
  return SzlDecoder(state_->Cell(column, "GetNumber", {State::Kind::kNumber})).GetNumber();
}

std::string_view Rows::GetString(size_t column) {
  using enum SzlType::Kind;
  if (state_->Cell(column, "GetString", {kString, kVerbatim}).empty()) return {};
  return state_->cursor.cells()[column].text();
}

std::string Rows::GetBytes(size_t column) {
  return SzlDecoder(state_->Cell(column, "GetBytes", {State::Kind::kBytes})).GetBytes();
}

std::string_view Rows::GetEncoded(size_t column) { return state_->Cell(column, "GetEncoded", {}); }

struct Results::State {
  const szl::Results& mergeable() const {
    return contents.unfinished ? *contents.unfinished : contents;
  }

  szl::Results contents;
  szl::ResultOptions options;
  bool is_forced = false;
};

Results::Results() : state_(std::make_unique<State>()) {}
Results::Results(const Results& other) : state_(std::make_unique<State>(*other.state_)) {}
Results::~Results() = default;

Results& Results::operator=(const Results& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

void Results::set_threads(int threads) {
  state_->contents.threads = state_->options.threads = std::max(threads, 1);
}

void Results::set_memory_limit(size_t bytes) { state_->options.memory_limit = bytes; }
void Results::set_temp_dir(std::string folder) { state_->options.temp_dir = std::move(folder); }
void Results::set_force(bool forces) { state_->is_forced = forces; }

Status Results::Load(const std::vector<std::string>& paths) {
  SZL_ASSIGN_OR_RETURN(const std::vector<std::string> expanded, szl::ExpandBucketGlobs(paths));
  SZL_ASSIGN_OR_RETURN(szl::Results loaded, szl::OpenResults(expanded, state_->options,
                                                             {.is_forced = state_->is_forced}));
  return Merge(szl::ResultsAccess::Wrap(std::move(loaded), state_->options));
}

Status Results::Merge(const Results& other) {
  if (!state_->is_forced) {
    szl::MergeGuard guard;
    SZL_RETURN_IF_ERROR(guard.Admit(state_->mergeable()));
    SZL_RETURN_IF_ERROR(guard.Admit(other.state_->mergeable()));
  }
  SZL_ASSIGN_OR_RETURN(
      szl::Results merged,
      szl::MergeResults(state_->mergeable(), other.state_->mergeable(), state_->options));
  SZL_ASSIGN_OR_RETURN(state_->contents, szl::AnswerSavedQuery(std::move(merged), state_->options));
  return {};
}

Status Results::Save(const std::string& path) const {
  SZL_ASSIGN_OR_RETURN(auto target, szl::CreateSavedFile(path));
  return szl::SaveResults(state_->mergeable(), std::move(target));
}

std::vector<std::string> Results::table_names() const {
  std::vector<std::string> names;
  for (const szl::ResultTable& table : state_->contents.tables) {
    if (!table.is_hidden()) names.push_back(table.name);
  }
  return names;
}

Result<Rows> Results::Read(std::string_view table, const std::vector<std::string>& sort,
                           std::optional<uint64_t> limit) const {
  SZL_ASSIGN_OR_RETURN(szl::Rows rows, szl::ResultsAccess::Read(*this, table, sort, limit,
                                                                szl::UnsetFields::kDefault));
  return Rows(std::make_unique<Rows::State>(std::move(rows)));
}

bool Results::has_deferred_output() const {
  return std::ranges::any_of(state_->contents.tables, [](const szl::ResultTable& table) {
    return table.is_hidden() && !table.runs.empty();
  });
}

Status Results::WriteDeferredOutput() const {
  szl::Destinations destinations;
  const Status written = szl::ReplayOutput(
      state_->contents, [&](szl::Destination kind, std::string_view name, std::string_view bytes) {
        return destinations.Write(kind, name, bytes);
      });
  const Status closed = destinations.Close();
  return written.ok() ? closed : written;
}

}  // namespace sawzall

namespace szl {

sawzall::Results ResultsAccess::Wrap(Results contents, ResultOptions options) {
  sawzall::Results results;
  *results.state_ = {std::move(contents), std::move(options)};
  return results;
}

Result<Rows> ResultsAccess::Read(const sawzall::Results& results, std::string_view table,
                                 const std::vector<std::string>& sort,
                                 std::optional<uint64_t> limit, UnsetFields unset) {
  const ResultOptions& options = results.state_->options;
  SZL_ASSIGN_OR_RETURN(const ResultTable* found, FindTable(Contents(results), table));
  const Columns columns(*found->writer);
  SZL_RETURN_IF_ERROR(CheckSortColumns(sort, {&columns, 1}));
  return Rows::Ranked(*found, {sort, limit}, unset, options);
}

const Results& ResultsAccess::Contents(const sawzall::Results& results) {
  return results.state_->contents;
}

}  // namespace szl
