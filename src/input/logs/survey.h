#pragma once

#include <map>
#include <string>
#include <vector>

#include "input/logs/ledger.h"
#include "input/options.h"

namespace szl {

struct SurveyedFile {
  std::string name;  // As the user would spell it.
  std::string path;  // Resolved.
  std::string home;  // See Log::home.
  FileInfo info;
  bool is_input = true;  // If not, it lies beside an input that may have been rotated into it.
  bool is_named = false;
  bool was_input = false;  // It is not an input now, but its inode was one.
  std::string original;    // If it is no input: the path that it is named after, if any.
};

// Lists the files that may hold a job's logs. A log that is named, or chosen by --include, ceases
// to be an input when it is rotated, so the files beside it are looked at too.
class Surveyor {
 public:
  // `paths` name files and folders. `ignored` are the resolved paths of the job's own files.
  // `options` must outlive this.
  Surveyor(std::vector<std::string> paths, std::vector<std::string> ignored,
           const InputOptions& options);

  // Files come and go meanwhile, so one that is missing is no error.
  Result<std::vector<SurveyedFile>> Survey(const Ledger& ledger);

 private:
  // The relevant files of a folder, cached until the folder's modification time changes.
  struct Neighbours {
    int64_t modified = 0;
    std::vector<std::string> names;
  };

  Result<std::vector<SurveyedFile>> SurveyInputs() const;
  void AddNeighbours(const Ledger& ledger, std::vector<SurveyedFile>& files);
  bool IsWanted(std::string_view home) const;

  const std::vector<std::string> paths_;
  const std::vector<std::string> ignored_;
  const InputOptions& options_;
  std::vector<std::string> homes_;  // Of `paths_`: resolved, but for a link to a file.
  std::vector<std::string> sorted_homes_;
  std::map<std::string, Neighbours> neighbours_;
};

}  // namespace szl
