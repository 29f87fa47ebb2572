#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sawzall/status.h"
#include "sawzall/type.h"

namespace szl {
struct ExecutableState;
}

namespace sawzall {

struct CompileOptions {
  enum class Native : uint8_t {
    kNever,
    kAuto,    // Interpret at once, and change to native code if the work goes on for long.
    kAlways,  // Compile first. It is an error if that is not possible.
  };

  std::vector<std::string> include_paths;  // For `include` and `proto` clauses.
  std::string time_zone = "PST8PDT";
  bool ignore_undefs = false;  // Skip a statement that meets an undefined value.
  bool restricted = false;     // Forbid files, commands and the environment.
  Native native = Native::kAuto;
};

struct Diagnostic {
  enum class Severity : uint8_t { kError, kWarning };

  Severity severity = Severity::kError;
  std::string file;
  uint32_t line = 0;  // From 1, or 0 if the fault has no place.
  uint32_t column = 0;
  std::string message;
  std::string text;  // All of the above as szl prints it, with the source line.
};

// A table whose emits go to an Emitter: one that has no file() or proc() clause.
struct TableInfo {
  std::string name;
  // A parameter that statics compute is absent until an EmitterFactory is asked for the table.
  SzlTableType type;
  bool is_predeclared = false;  // `_undef_cnt` or `_undef_details`.
};

// A compiled program. Copies are cheap and share it, and any number of threads may use them at
// once.
class SZL_EXPORT Executable {
 public:
  static Executable FromFile(const std::string& path, const CompileOptions& options = {});
  // `name` stands for the file in messages, and includes are found relative to it.
  static Executable FromString(std::string source, const std::string& name = "<string>",
                               const CompileOptions& options = {});

  // Whether it can run. If not, the message is the text of all the errors.
  Status status() const;
  const std::vector<Diagnostic>& diagnostics() const;
  const std::vector<TableInfo>& tables() const;

  // Whether records now run as native code.
  bool is_native() const;

 private:
  friend class Process;

  explicit Executable(std::shared_ptr<const szl::ExecutableState> state)
      : state_(std::move(state)) {}

  std::shared_ptr<const szl::ExecutableState> state_;
};

}  // namespace sawzall
