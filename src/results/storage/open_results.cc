// A saved file is read where it lies, as one run for each table. State lines are sorted here, in
// memory or through a spill file: an engine orders them as text and only within each part, and only
// at their end is it known which tables they hold.
#include "results/storage/open_results.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "buckets/whole_files.h"
#include "results/carried_lineage.h"
#include "results/merge_guard.h"
#include "results/pattern_keys.h"
#include "results/storage/saved_file.h"
#include "results/storage/spill.h"
#include "results/storage/state_line.h"

namespace szl {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostOpenFiles = 40;
constexpr size_t kMostLineBytes = 32 << 20;
constexpr size_t kCopySize = 64 << 10;

Result<std::vector<std::string>> PartsOfJob(const std::string& folder,
                                            std::span<const std::string> names) {
  std::vector<std::string> parts;
  bool is_finished = false;
  for (const std::string& name : names) {
    if (name == "_SUCCESS") is_finished = true;
    if (!name.starts_with('_') && !name.starts_with('.')) parts.push_back(fs::path(folder) / name);
  }
  if (!is_finished) {
    return Error("{}: the folder has no _SUCCESS file, so it is not the output of a finished job",
                 folder);
  }
  std::ranges::sort(parts);
  return parts;
}

// `start` has been read from `pipe` already.
Result<File> CopyToTemporary(File& pipe, std::string start, const std::string& folder) {
  SZL_ASSIGN_OR_RETURN(File copy, File::Temporary(folder));
  for (std::string bytes = std::move(start); !bytes.empty();) {
    SZL_RETURN_IF_ERROR(copy.Write(bytes));
    SZL_ASSIGN_OR_RETURN(bytes, pipe.Read(kCopySize));
  }
  copy.set_name(pipe.name());
  return copy;
}

class Loader {
 public:
  Loader(const ResultOptions& options, const LoadChoices& choices)
      : choices_(choices), options_(WithDefaults(options)), spill_(options_.temp_dir) {}

  Status Load(const std::string& path) {
    SZL_ASSIGN_OR_RETURN(const auto names, NamesInFolder(path));
    if (!names) return LoadFile(path, false);
    SZL_ASSIGN_OR_RETURN(const std::vector<std::string> parts, PartsOfJob(path, *names));
    for (const std::string& part : parts) SZL_RETURN_IF_ERROR(LoadFile(part, true));
    return {};
  }

  Result<Results> Finish() {
    // Alone, or among state lines, it is the output of a reducer that had no keys.
    if (saved_files_ > 0 && !empty_file_.empty()) {
      return Error("{}: the file is empty, so the saved results are truncated", empty_file_);
    }
    std::vector<Table*> ranked;
    for (auto& [name, table] : tables_) ranked.push_back(&table);
    std::ranges::sort(ranked, {},
                      [](Table* each) { return std::tie(each->rank, each->settled.name); });

    for (size_t i = 0; i < choices_.renamings.size(); ++i) {
      if (!used_renamings_.contains(i))
        return Error("--rename: the saved results have no `{}`", choices_.renamings[i].Spell());
    }
    Results results{.threads = options_.threads, .lineage = std::move(lineage_)};
    for (Table* table : ranked) {
      SortLines(*table);
      table->Settle();
      results.tables.push_back(std::move(table->settled));
    }
    SZL_RETURN_IF_ERROR(LimitFanIn(results.tables, options_));
    return results;
  }

 private:
  struct Table {
    std::string first_file;
    size_t rank;
    ResultTable settled;  // Its runs are in the spill file.
    ResultTable recent;   // Its runs, which follow those, hold memory or an open file.
    PackedItems lines;

    void Settle() {
      std::ranges::move(recent.runs, std::back_inserter(settled.runs));
      recent.runs.clear();
    }
  };

  Status LoadFile(const std::string& path, bool is_part) {
    SZL_ASSIGN_OR_RETURN(File file, OpenFileOrObject(path, options_.temp_dir));
    const bool can_read_in_place = file.IsAtStartOfRegularFile();
    SZL_ASSIGN_OR_RETURN(std::string start, file.Read(kCopySize));
    if (start.empty() && !is_part && path != "-") empty_file_ = file.name();
    if (start.starts_with("\x1f\x8b") || start.starts_with("\x28\xb5\x2f\xfd")) {
      return Error("{}: the file is compressed; decompress it into `szl dump -` or `szl merge -`",
                   file.name());
    }
    if (!IsSavedFile(start)) return LoadLines(file, std::move(start));
    if (can_read_in_place) return LoadSaved(std::move(file));
    SZL_ASSIGN_OR_RETURN(File copy, CopyToTemporary(file, std::move(start), options_.temp_dir));
    return LoadSaved(std::move(copy));
  }

  Status LoadSaved(File opened) {
    const auto file = std::make_shared<const File>(std::move(opened));
    SZL_ASSIGN_OR_RETURN(Results saved, ReadSavedFile(file));
    if (const Status added = AddLineage(saved); !added.ok())
      return Error("{}: {}", file->name(), added.message());
    for (ResultTable& table : saved.tables) {
      for (size_t i = 0; i < choices_.renamings.size(); ++i) {
        SZL_ASSIGN_OR_RETURN(const bool applies, Rename(table, choices_.renamings[i]));
        if (applies) used_renamings_.insert(i);
      }
      if (std::ranges::count(saved.tables.data(), &table, table.name, &ResultTable::name) != 0)
        return Error("{}: --rename gives two of its tables the name `{}`", file->name(),
                     table.name);
      const SzlTableType own_type = table.writer->type();
      const auto earlier = tables_.find(table.name);
      const bool differs =
          earlier != tables_.end() && earlier->second.settled.writer->type() != own_type;
      if (const Status reconciled = ReconcileWithEarlier(table); !reconciled.ok()) {
        return Error("{}: {}", file->name(), reconciled.message());
      }
      // A query's finisher must be the one that was written for the types of its first table.
      if (differs && &table == saved.tables.data() && table.writer->type() == own_type &&
          !lineage_.query.finisher.empty())
        lineage_.query = saved.lineage.query;
      const Result<Table*> found = Find(table, *file, tables_.size());
      if (!found.ok()) return Error("{}: {}", file->name(), found.status().message());
      if (IsChosen(table)) SZL_RETURN_IF_ERROR(AddRuns(**found, table));
    }
    return ++saved_files_ % kMostOpenFiles == 0 ? SpillRecent() : Status();
  }

  Status AddRuns(Table& earlier, ResultTable& later) {
    if (KeepsPlacesForEver(*later.writer)) {
      ResultTable so_far = earlier.settled;
      std::ranges::copy(earlier.recent.runs, std::back_inserter(so_far.runs));
      SZL_RETURN_IF_ERROR(PlaceAfter(so_far, later, options_));
      earlier.settled.last_origin = so_far.last_origin;
    }
    std::ranges::copy(later.runs, std::back_inserter(earlier.recent.runs));
    return {};
  }

  Status AddLineage(const Results& results) {
    if (!choices_.is_forced) SZL_RETURN_IF_ERROR(guard_.Admit(results));
    if (lineage_.is_empty() && tables_.empty()) {
      lineage_ = results.lineage;  // With its ledger, since one file alone can be resumed.
    } else {
      lineage_.Merge(results.lineage);
    }
    return {};
  }

  Status AddCarriedLineage(std::string_view key) {
    SZL_ASSIGN_OR_RETURN(Lineage lineage, ParseLineageKey(key));
    return AddLineage({.lineage = std::move(lineage)});
  }

  bool IsChosen(const ResultTable& table) const {
    return choices_.tables.empty() || table.is_hidden() || !lineage_.query.text.empty() ||
           std::ranges::count(choices_.tables, table.name) != 0;
  }

  Status ReconcileWithEarlier(ResultTable& later) {
    const auto found = tables_.find(later.name);
    if (found == tables_.end() || !IsChosen(later) ||
        found->second.settled.writer->type() == later.writer->type())
      return {};
    Table& earlier = found->second;
    SortLines(earlier);
    earlier.Settle();
    const bool is_query = !lineage_.query.text.empty();
    if (is_query && later.runs.empty() && !earlier.settled.runs.empty()) {
      later.writer = earlier.settled.writer;  // The query had no value to tell a type by.
      return {};
    }
    const Status status = Reconcile(earlier.settled, later, options_);
    earlier.recent.writer = earlier.settled.writer;
    if (status.ok()) return {};
    if (is_query) {
      return Error(
          "{} in {}; where formats differ, say in the query how to read the field, as in `time(x)` "
          "or `string(x)`, and save them again",
          status.message(), earlier.first_file);
    }
    return Error("{} in {}{}", status.message(), earlier.first_file,
                 earlier.settled.writer->type().kind == later.writer->type().kind
                     ? "; if only a name has changed, give --rename=TABLE.OLD=NEW"
                     : "");
  }

  Status LoadLines(File& file, std::string start) {
    lineage_.ledger.clear();
    StateLineReader line(file, std::move(start));
    std::vector<Table*> by_number;
    while (true) {
      SZL_ASSIGN_OR_RETURN(const bool has_line, line.Next());
      if (!has_line) return {};
      if (line.table().table.name == LineageTable().name) {
        by_number.resize(std::max(by_number.size(), line.table().number + 1));
        const Status added = line.has_item() ? AddCarriedLineage(line.item().key) : Status();
        if (!added.ok()) return line.Locate(added);
        continue;
      }
      if (line.table().number == by_number.size()) {
        const Result<Table*> found = Find(line.table().table, file, line.table().place);
        if (!found.ok()) return line.Locate(found.status());
        by_number.push_back(*found);
      }
      if (line.has_item() && IsChosen(line.table().table))
        SZL_RETURN_IF_ERROR(AddLine(*by_number[line.table().number], line.item()));
    }
  }

  Status AddLine(Table& table, const PackedItem& item) {
    line_bytes_ -= table.lines.Memory();
    table.lines.Add(item);
    table.settled.has_orders = true;
    line_bytes_ += table.lines.Memory();
    // Growing and sorting them takes as much again.
    const bool is_full = line_bytes_ > std::min(kMostLineBytes, options_.memory_limit / 2);
    return is_full ? SpillRecent() : Status();
  }

  Result<Table*> Find(const ResultTable& table, const File& file, size_t rank) {
    const ResultTable empty{.name = table.name, .writer = table.writer, .has_orders = false};
    Table& found =
        tables_.try_emplace(table.name, Table{file.name(), rank, empty, empty}).first->second;
    if (const Status same = CheckSameType(found.settled, table); !same.ok() && IsChosen(table)) {
      return Error("{} in {}", same.message(), found.first_file);
    }
    return &found;
  }

  static void SortLines(Table& table) {
    if (table.lines.size() == 0) return;
    const auto lines = std::make_shared<PackedItems>(std::exchange(table.lines, {}));
    lines->Sort();
    table.recent.runs.push_back(MemoryRun(lines, lines->Memory(), *table.recent.writer));
  }

  Status SpillRecent() {
    for (auto& [name, table] : tables_) {
      SortLines(table);
      if (table.recent.runs.empty()) continue;
      SZL_RETURN_IF_ERROR(LimitFanIn({&table.recent, 1}, options_));
      SZL_ASSIGN_OR_RETURN(auto run, spill_.Spill(table.recent, options_.threads));
      table.recent.runs.clear();
      table.settled.runs.push_back(std::move(run));
    }
    line_bytes_ = 0;
    return {};
  }

  const LoadChoices& choices_;
  std::set<size_t> used_renamings_;
  MergeGuard guard_;
  Lineage lineage_;
  ResultOptions options_;
  SpillFile spill_;
  std::map<std::string, Table> tables_;
  size_t saved_files_ = 0;
  size_t line_bytes_ = 0;
  std::string empty_file_;
};

}  // namespace

Result<Results> OpenResults(std::span<const std::string> paths, const ResultOptions& options,
                            const LoadChoices& choices) {
  Loader loader(options, choices);
  for (const std::string& path : paths) SZL_RETURN_IF_ERROR(loader.Load(path));
  return loader.Finish();
}

}  // namespace szl
