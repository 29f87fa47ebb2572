#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/status.h"
#include "input/options.h"

namespace szl {

// The files that cannot be counted yet. Most are caught in the middle of a rotation, and the next
// look settles them. A doubt that lasts stops the job.
class Doubts {
 public:
  explicit Doubts(Assumption assumption) : assumption_(assumption) {}

  // Starts a look at the files. What is not raised again during it has been settled.
  void BeginLook(int64_t now);

  // For a file that may or may not have been counted. `finding` follows its name in the message.
  // Returns Assumption::kNone while waiting for the doubt to clear, and then the value of --assume,
  // or an error if there is none. A change of `progress` restarts the wait.
  Result<Assumption> Ask(const std::string& name, std::string_view finding, uint64_t progress = 0);
  // The same without waiting, for evidence that a later look would not have.
  Result<Assumption> AskNow(const std::string& name, std::string_view finding) const;

  // For a file that is still being written or moved.
  void Postpone(const std::string& name) { Note(name, "", 0); }

  // Whether another look is worth waiting for.
  bool is_waiting() const;
  // Fails if a question is open.
  Status CheckSettled() const;
  std::vector<std::string> PostponedNames() const;

 private:
  struct Doubt {
    std::string finding;  // Empty if the file is only postponed.
    int64_t since = 0;
    uint64_t progress = 0;
  };

  const Doubt& Note(const std::string& name, std::string_view finding, uint64_t progress);

  const Assumption assumption_;
  int64_t now_ = 0;
  int64_t waiting_since_ = 0;
  std::map<std::string, Doubt> current_;
  std::map<std::string, Doubt> previous_;
  std::set<std::string> answered_;  // During this look.
};

}  // namespace szl
