#include "cli/delivery.h"

#include <utility>

#include "cli/options.h"
#include "results/saved_file.h"

namespace szl {

Result<Delivery> Delivery::Prepare(const Flags& flags, bool adapt_to_terminal) {
  OutputOptions output = OutputOptionsOf(flags, adapt_to_terminal);
  if (flags.save.empty()) return Delivery(std::move(output), std::nullopt);
  SZL_ASSIGN_OR_RETURN(AtomicFile saved, AtomicFile::Create(flags.save));
  return Delivery(std::move(output), std::move(saved));
}

Status Delivery::Check(size_t table_count) const {
  return saved_ ? Status() : CheckOutputOptions(output_, table_count);
}

Status Delivery::Deliver(const Results& results) && {
  return saved_ ? SaveResults(results, *std::move(saved_)) : PrintResults(results, output_);
}

}  // namespace szl
