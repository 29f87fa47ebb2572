#include "cli/results/effects.h"

#include <set>
#include <utility>

#include "base/warnings.h"
#include "os/standard_streams.h"
#include "output/safe_text.h"
#include "results/deferred_output.h"

namespace szl {
namespace {

bool IsEffect(Destination kind, std::string_view name) {
  return kind != Destination::kFile || (name != kStandardOutput && name != kStandardError);
}

}  // namespace

Result<bool> WriteDeferredOutput(const Results& results, const Flags& flags,
                                 Destinations& destinations) {
  const bool runs = flags.effects == "run";
  const bool skips = flags.effects == "skip";
  std::set<std::pair<Destination, std::string>> undone;
  SZL_RETURN_IF_ERROR(
      ReplayOutput(results, [&](Destination kind, std::string_view name, std::string_view text) {
        if (runs || !IsEffect(kind, name)) return destinations.Write(kind, name, text);
        if (undone.emplace(kind, name).second && !(skips && flags.quiet)) {
          const auto& skipped =
              kind == Destination::kFile ? warning::kSkippedFile : warning::kSkippedCommand;
          PrintErr(fmt::format("szl: {}\n", skipped(Printable(name))));
        }
        return Status();
      }));
  return !undone.empty() && !skips;
}

}  // namespace szl
