#include "cli/results/effects.h"

#include <set>
#include <utility>

#include "job/errors.h"
#include "os/standard_streams.h"
#include "os/terminal.h"
#include "output/safe_text.h"
#include "results/deferred_output.h"

namespace szl {
namespace {

bool IsEffect(Destination kind, std::string_view name) {
  return kind != Destination::kFile || (name != kStandardOutput && name != kStandardError);
}

// Names each file that the results would write and each command that they would run, and decides.
Result<bool> MayHaveEffects(const Results& results, const Flags& flags) {
  std::set<std::pair<Destination, std::string>> effects;
  SZL_RETURN_IF_ERROR(ReplayOutput(
      results, [&](Destination kind, std::string_view name, std::string_view /*text*/) {
        if (IsEffect(kind, name)) effects.emplace(kind, name);
        return Status();
      }));
  if (effects.empty() || (flags.restrict && flags.effects.empty())) return true;
  const bool skips = flags.effects == "skip";
  for (const auto& [kind, name] : effects) {
    if (skips && flags.quiet) break;
    const bool is_file = kind == Destination::kFile;
    PrintErr(fmt::format("szl: {} '{}'\n",
                         skips     ? (is_file ? "not writing the file" : "not running the command")
                         : is_file ? "the results write the file"
                                   : "the results run the command",
                         Printable(name)));
  }
  return flags.effects.empty()
             ? AskYesOrNo("szl: let the results write files and run commands?").value_or(true)
             : !skips;
}

}  // namespace

Status WriteDeferredOutput(const Results& results, const Flags& flags, Destinations& destinations) {
  SZL_ASSIGN_OR_RETURN(const bool has_effects, MayHaveEffects(results, flags));
  return ReplayOutput(results, [&](Destination kind, std::string_view name, std::string_view text) {
    const bool is_file = kind == Destination::kFile;
    if (!has_effects && IsEffect(kind, name)) return Status();
    if (flags.restrict && !(is_file && name == kStandardOutput)) {
      return Error("--restrict forbids the results' output to {}({})", is_file ? "file" : "proc",
                   QuotedExcerpt(name));
    }
    return destinations.Write(kind, name, text);
  });
}

}  // namespace szl
