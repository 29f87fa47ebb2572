#include "input/logs/old_ledger.h"

#include <xxhash.h>

#include <algorithm>

#include "input/logs/ledger_codec.h"
#include "input/read_position.h"

namespace szl {
namespace {

void ReadOldLog(LedgerReader& in, OldLog& log) {
  // The place and the columns are found again when the log is read up to its offset.
  uint64_t unused = 0;
  std::vector<std::string> columns;
  std::string head;
  std::string tail;
  in.Fields(log.offset, unused, unused, unused, head, tail);
  in.Array(log.samples, [&](OldLog::Sample& at) { in.Fields(at.end, at.size, at.hash); });
  in.Fields(log.name, unused);
  for (int names_and_types = 0; names_and_types < 2; ++names_and_types)
    in.Array(columns, [&](std::string& text) { in.Fields(text); });

  log.head = Checksum::Of(head);
  std::erase_if(log.samples,
                [&](const OldLog::Sample& at) { return at.end + tail.size() > log.offset; });
  log.samples.push_back({log.offset, tail.size(), XXH3_64bits(tail.data(), tail.size())});
}

}  // namespace

std::optional<OldLedger> OldLedger::Parse(std::string_view bytes) {
  OldLedger ledger;
  LedgerReader in(bytes);
  in.Array(ledger.logs, [&](OldLog& log) { ReadOldLog(in, log); });
  in.Array(ledger.whole_files, [&](uint64_t& hash) { in.Fields(hash); });
  return in.Finish() ? std::optional(std::move(ledger)) : std::nullopt;
}

bool OldLedger::IsSound() const {
  return std::ranges::all_of(logs, [](const OldLog& log) {
    return log.head.size <= ReadPosition::kHeadSize &&
           std::ranges::all_of(log.samples, [](const OldLog::Sample& at) {
             return at.size <= std::min<uint64_t>(at.end, ReadPosition::kTailSize);
           });
  });
}

}  // namespace szl
