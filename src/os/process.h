// This process, the commands that it starts, and the libraries that it loads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "os/file.h"

namespace szl {

// A shell command that reads what we write to it, and shares our standard output and error.
class ShellCommand {
 public:
  // Errors call it `name`.
  static Result<ShellCommand> Start(std::string command, std::string name);

  // Waits if the command is slow to read. As in a pipeline, one that stops reading has not failed
  // unless its exit status says so.
  Status Write(std::string_view text);

  // Ends the command's input and waits for it to exit. Later calls do nothing.
  Status Finish();

 private:
  ShellCommand(int process_id, File input) : process_id_(process_id), input_(std::move(input)) {}

  int process_id_;
  std::optional<File> input_;  // Until it has been waited for.
};

// Replaces this process by the program `arguments[0]`, from the PATH. Returns only on failure.
Status ReplaceProcess(std::vector<std::string> arguments);

// The real path of the running program. Empty if it cannot be found.
std::string ProgramPath();
// A file of szl's installation, such as "lib/szl/szl-jit.so". The program or shared library that
// holds this code lies one folder below the installation's top.
std::string InstalledPath(std::string_view name);

// Loads a shared library for the rest of the process's life. The error is the loader's own text.
enum class Binding : bool { kLazy, kImmediate };
Result<void*> LoadSharedLibrary(const std::string& path, Binding binding);
Result<void*> FindSymbol(void* library, const char* name);

// Loads one of szl's own modules, and finds its functions until something fails.
class ModuleLoader {
 public:
  explicit ModuleLoader(std::string_view name)
      : library_(LoadSharedLibrary(InstalledPath(name), Binding::kLazy)) {}

  template <class Function>
  void Find(const char* name, Function*& function) {
    const Result<void*> symbol = library_.ok() ? FindSymbol(*library_, name) : library_;
    if (symbol.ok()) function = reinterpret_cast<Function*>(*symbol);
    if (!symbol.ok()) library_ = symbol;
  }

  Status status() const { return library_.status(); }

 private:
  Result<void*> library_;
};

// For the start of a command's main(), never for a library: sets up signals, the standard streams
// and the allocator. `on_interrupt` runs in the handler of Ctrl-C, before the process dies of it.
void PrepareProcess(void (*on_interrupt)());

}  // namespace szl
