#include "driver/partition_pruning.h"

#include <absl/container/flat_hash_map.h>

#include <mutex>

#include "engine/machine.h"

namespace szl {
namespace {

class PartitionTest {
 public:
  PartitionTest(std::unique_ptr<CheckedProgram> checked, const LibraryOptions& library,
                Dialect dialect)
      : program_(std::move(checked), library, {.native = NativeMode::kNever}),
        dialect_(std::move(dialect)) {}

  bool RulesOut(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto [verdict, is_new] = verdicts_.try_emplace(path.substr(0, path.rfind('/')));
    if (is_new) verdict->second = Run(path);
    return verdict->second;
  }

 private:
  // A test that fails in any way keeps the file, so that the job reports the failure.
  bool Run(const std::string& path) const {
    Machine machine(program_,
                    [](size_t, const TableDeclaration&) -> Result<Sink*> { return nullptr; });
    InputSource source = {.id = NewSourceId(), .name = path};
    source.dialect = dialect_;
    if (!machine.Initialize()) return false;
    machine.context().source = &source;
    return machine.Run("");
  }

  const Program program_;
  const Dialect dialect_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, bool> verdicts_;  // By folder.
};

}  // namespace

std::function<bool(const std::string&)> CompilePartitionTest(const std::string& text,
                                                             const FrontEndOptions& options,
                                                             const InputOptions& input) {
  if (text.empty()) return nullptr;
  std::unique_ptr<CheckedProgram> checked = CheckProgram({{"<partition test>", text}}, options);
  if (!checked->ok) return nullptr;
  Dialect dialect;
  dialect.null_texts = input.null_texts;
  const auto test = std::make_shared<PartitionTest>(std::move(checked), options.library, dialect);
  return [test](const std::string& path) { return test->RulesOut(path); };
}

}  // namespace szl
