#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "types/type.h"

namespace szl {

struct CheckedProgram;
struct Format;
struct FormatOptions;
struct LibraryOptions;

enum class NativeMode : uint8_t {
  kNever,
  kAuto,    // Interpret at once, and compile beside a job that runs long enough to repay it.
  kAlways,  // Compile before running anything.
};

struct EngineOptions {
  NativeMode native = NativeMode::kAuto;
  bool ignore_undefs = false;
  bool check_leaks = false;  // Release every value, and fail a record that leaves any behind.
  bool profile = false;      // Count the work done by each source line. kAuto then interprets.
};

struct TableDeclaration {
  std::string name;
  const Type* type = nullptr;
  std::string place;  // "file:line:col"
  bool is_predeclared = false;
  // The 10 of `top(10)`. Statics compute it, so only a SinkFactory is sure to see it.
  std::optional<int64_t> parameter;
};

// A program ready to run. Any number of Machines, on any threads, may share one.
class Program {
 public:
  // `checked` must be free of errors.
  Program(std::unique_ptr<CheckedProgram> checked, const LibraryOptions& library,
          const EngineOptions& options);
  ~Program();

  const CheckedProgram& checked() const;
  std::span<const TableDeclaration> tables() const;

  bool uses_input() const;
  bool uses_input_key() const;
  // Tells a format what the program converts its records to.
  void DescribeConversions(const Format& format, FormatOptions& options) const;

  const LibraryOptions& library() const;
  const EngineOptions& options() const;

  // The IR, as text.
  std::string PrintCode() const;

  // Tell how many bytes of input there are, and that some more of them are about to run, so that a
  // long job can get native code sooner.
  void ExpectInput(uint64_t bytes) const;
  void AddInput(uint64_t bytes) const;
  // Whether native code has taken over, and if it could not be made, why not.
  bool is_native() const;
  Status native_status() const;

 private:
  friend class Machine;
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace szl
