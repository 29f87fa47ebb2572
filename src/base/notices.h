#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace szl {

// Likely mistakes, each to be mentioned in one line at the end of a job.
//
// Many can be judged only over the whole input: a field is suspect if some record lacked it and no
// record had it. So each thread raises and dismisses topics in a Notices of its own, and these are
// merged. Both calls look up a map: code that runs for each record should make each only once.
class Notices {
 public:
  // `topic` is any name that tells this notice from others, such as "zone".
  // `message` says what happened and then the remedy, with no prefix and no line end.
  void Raise(std::string_view topic, std::string message);
  // The topic will not be mentioned, whoever has raised it or raises it later.
  void Dismiss(std::string_view topic);

  // For a field that the program reads. `name` is as the message is to show it.
  void RaiseMissingField(const std::string& name);
  void DismissMissingField(const std::string& name);
  // The names of those that have been raised and not dismissed.
  std::vector<std::string> MissingFields() const;

  // For lines of `file` that were passed over, since they do not begin as its records do.
  void CountForeignLines(const std::string& file, uint64_t count) { foreign_lines_[file] += count; }

  void Merge(const Notices& other);

  // In the order of their topics. Of a topic's messages the least is kept, so that the choice does
  // not depend on which thread came first.
  std::vector<std::string> Messages() const;

 private:
  std::map<std::string, std::optional<std::string>, std::less<>> topics_;  // Empty if dismissed.
  std::map<std::string, uint64_t> foreign_lines_;
};

}  // namespace szl
