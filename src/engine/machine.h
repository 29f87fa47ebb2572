#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "engine/program.h"
#include "runtime/context.h"
#include "runtime/sink.h"
#include "syntax/source.h"

namespace szl {

class TableReader;
struct RowPlan;

// Something that went wrong while running. Sources::Render shows it.
struct Fault {
  Span span;
  std::string message;
};

// Is told where an undefined value was met. Its message is made only if `describe` is called.
using UndefinedObserver = std::function<void(Span span, const std::function<Fault()>& describe)>;

// Consecutive records of one input.
struct RecordBlock {
  std::span<const std::string_view> records;
  // The padded buffer in which most of them lie, in order. Any record may lie elsewhere.
  std::string_view text;
  uint64_t first_number = 0;          // The `input_key` of the first record.
  std::span<const uint32_t> repeats;  // If not empty, how many equal records each stands for.
};

// Gives one Machine its tables, in the order of Program::tables(). The sinks must outlive it.
using SinkFactory = std::function<Result<Sink*>(size_t index, const TableDeclaration& table)>;

// Runs a Program on one thread, a record at a time.
class Machine {
 public:
  Machine(const Program& program, SinkFactory open_table);
  ~Machine();

  // For the driver to set the heap's limit, `seed`, `source`, `position` and additional inputs.
  Context& context();

  // With ignore_undefs, is told of each statement that an undefined value made the program skip.
  void set_undefined_observer(UndefinedObserver observer);

  // Opens the tables. The first Machine of a Program also initialises the statics, and receives
  // what that emits; any others wait for it. After false, see fault().
  [[nodiscard]] bool Initialize();

  // Which rows of columns need not be run, if no table draws samples. Null if all must be. For
  // after Initialize, since it depends on the statics and the sinks.
  std::shared_ptr<const RowPlan> PlanRows() const;

  // Runs the program on a record of at most kMaxValueSize bytes. After false, see fault(); the
  // Machine can go on to other records.
  [[nodiscard]] bool Run(std::string_view record, std::string_view key = {});

  // Runs the program on each record, which is much faster than a Run for each. The first has the
  // Context's `position`, which goes up by one for each. After false it is that of the failure.
  [[nodiscard]] bool RunBlock(const RecordBlock& block);

  // Runs one of the program's `finally` blocks. `readers` has one for each of Program::tables()
  // that the block reads. After false, see fault().
  [[nodiscard]] bool RunFinally(size_t block, std::span<TableReader* const> readers);

  // Makes the run in progress fail soon, even in an endless loop, and all later ones too. Any
  // thread may call it.
  void Interrupt();

  const Fault& fault() const;

  // With EngineOptions::profile, the instructions or native calls of each piece of the source.
  struct ProfileEntry {
    Span span;
    uint64_t count = 0;
  };
  std::vector<ProfileEntry> Profile() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace szl
