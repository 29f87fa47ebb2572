#include "input/logs/ledger.h"

#include <algorithm>
#include <bit>

#include "input/logs/ledger_codec.h"

namespace szl {
namespace {

// A ledger of szl 1.1 starts with 0 or 1.
constexpr char kLedgerVersion = 2;

constexpr size_t kGoneLogsKept = 32;

void VisitBookmark(auto& io, auto& bookmark) {
  const auto number = [&](auto& hash) { io.Fields(hash); };
  auto& digest = bookmark.digest;
  io.Fields(digest.whole.size, digest.whole.crc);
  io.Array(digest.marks, number);
  io.Array(digest.spaced_lines, number);
  io.Fields(digest.last_lines[0], digest.last_lines[1], bookmark.records, bookmark.line,
            bookmark.framer_state, bookmark.tail_crc, bookmark.fingerprint,
            bookmark.is_inside_line);
  io.Array(bookmark.directives, [&](auto& at) { io.Fields(at.offset, at.size, at.kind); });
}

void VisitLedger(auto& io, auto& ledger) {
  io.Array(ledger.logs, [&](auto& log) {
    auto& file = log.file;
    io.Fields(log.id, log.copy_of, log.path, log.home, file.identity.device, file.identity.inode,
              file.size, file.modified, file.changed, file.created, log.is_compressed, log.has_rest,
              log.first_seen, log.watched_since, log.fate, log.left_at, log.is_accounted_for);
    VisitBookmark(io, log.counted);
  });
  auto& forgotten = ledger.forgotten;
  io.Fields(ledger.last_id, forgotten.first_modified, forgotten.last_modified,
            forgotten.last_created, ledger.old.upgraded_at);
  io.Array(ledger.old.logs, [&](auto& log) {
    io.Fields(log.name, log.offset, log.head.size, log.head.crc);
    io.Array(log.samples, [&](auto& sample) { io.Fields(sample.end, sample.size, sample.hash); });
  });
  io.Array(ledger.old.whole_files, [&](auto& hash) { io.Fields(hash); });
  io.Array(ledger.objects, [&](auto& log) {
    io.Fields(log.path, log.file.identity.inode, log.file.size, log.has_rest);
    VisitBookmark(io, log.counted);
  });
}

bool IsSound(const Log& log) {
  const uint64_t size = log.counted.offset();
  return log.fate <= Log::Fate::kOverwritten && size < uint64_t{1} << 62 &&
         std::cmp_equal(log.counted.digest.marks.size(),
                        std::bit_width(size / Digest::MarkSize(0))) &&
         std::ranges::all_of(
             log.counted.directives,
             [&](const DirectivePlace& at) {
               return at.offset <= size && at.size <= size - at.offset;
             });
}

}  // namespace

Bookmark Bookmark::At(const ReadPosition& position) {
  return {.digest = position.digest.value_or(Digest()),
          .records = position.records,
          .line = position.line,
          .framer_state = position.framer_state,
          .directives = position.directives,
          .tail_crc = Checksum::Of(position.tail).crc,
          .fingerprint = position.Fingerprint()};
}

void Log::Update(const FileInfo& now) {
  if (now.size != file.size) {
    has_rest = true;
    last_reading.reset();
  }
  file = now;
}

void Ledger::Prune() {
  std::vector<std::list<Log>::iterator> gone;
  for (auto log = logs.begin(); log != logs.end(); ++log) {
    if (!log->is_present() && !log->kept_open) gone.push_back(log);
  }
  std::ranges::sort(gone, std::greater(),
                    [](auto log) { return std::pair(log->left_at, log->id); });
  size_t kept = 0;
  for (const auto log : gone) {
    const bool matters = log->counted.offset() != 0;
    if ((matters || !log->is_accounted_for) && ++kept <= kGoneLogsKept) continue;
    if (matters) {
      forgotten = {std::min(forgotten.first_modified, log->file.modified),
                   std::max(forgotten.last_modified, log->file.modified),
                   std::max(forgotten.last_created, log->file.created)};
    }
    logs.erase(log);
  }
}

std::string Ledger::Serialize() const {
  std::string bytes(1, kLedgerVersion);
  LedgerWriter writer(bytes);
  VisitLedger(writer, *this);
  return bytes;
}

Result<Ledger> Ledger::Parse(std::string_view bytes) {
  const auto damaged = [] { return Error("the record of what has been counted is damaged"); };
  Ledger ledger;
  if (bytes.starts_with(kLedgerVersion)) {
    LedgerReader reader(bytes.substr(1));
    VisitLedger(reader, ledger);
    if (!reader.Finish() || !std::ranges::all_of(ledger.logs, IsSound) ||
        !std::ranges::all_of(ledger.objects, IsSound))
      return damaged();
  } else if (std::optional<OldLedger> old = OldLedger::Parse(bytes)) {
    ledger.old = *std::move(old);
  } else {
    return damaged();
  }
  if (!ledger.old.IsSound()) return damaged();
  for (Log& log : ledger.logs) log.name = log.path;
  for (Log& log : ledger.objects) log.name = log.path;
  return ledger;
}

}  // namespace szl
