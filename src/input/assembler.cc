#include "input/assembler.h"

#include <algorithm>
#include <atomic>

#include "formats/csv/extra_rows.h"
#include "formats/framing/find_bytes.h"
#include "input/out_of_memory.h"

namespace szl {
namespace {

// The most that any framing adds to a record.
constexpr size_t kMaxWrapping = 16;

}  // namespace

uint64_t NewSourceId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

Assembler::Assembler(std::unique_ptr<Framer> framer, std::string name, ReadPosition start,
                     const InputOptions& options)
    : framer_(std::move(framer)),
      name_(std::move(name)),
      options_(options),
      position_(std::move(start)) {}

Status Assembler::StartAt(ReadPosition position, std::span<const std::string> directives) {
  auto source = std::make_shared<InputSource>(*position.source);
  for (const std::string& directive : directives)
    SZL_RETURN_IF_ERROR(framer_->Apply(directive, *source));
  position_ = std::move(position);
  position_.source = std::move(source);
  return {};
}

bool Assembler::Assemble(ChunkPlace place, Block& block) {
  block.is_last = place.end.has_value();
  // One long record must not leave a large buffer with every thread.
  if (block.straddler.capacity() > 4 * options_.block_size) block.straddler = {};
  block.straddler.Resize(0);
  block.records.Resize(0);
  block.framed.Resize(0);
  block.counted = {};
  block.foreign_lines = 0;

  // A busy writer fills whole pages of a pipe, so a shorter chunk means that it has paused.
  constexpr size_t kPageSize = 4096;
  const bool is_pause =
      framer_->EndsRecordsAtPauses() &&
      (block.is_last || block.text.size() < std::min(kPageSize, options_.block_size));
  FollowedBy followed_by = place.end.value_or(FollowedBy::kUnknown);
  if (is_pause && followed_by == FollowedBy::kUnknown) followed_by = FollowedBy::kGuessedBoundary;

  std::optional<Guess> guess;
  if (block.error.ok() && !block.is_last && !is_pause) {
    block.error = CatchOutOfMemory([&] {
      guess = FrameFrom(framer_->GuessBoundary(View(block.text)), block);
      return Status();
    });
  }

  if (!gate_.Await(place.number)) return false;
  block.first_record = position_.records;
  block.sections = {{0, position_.source}};
  block.straddler_line = options_.format->is_text ? position_.line : 0;
  bool needs_rewriting = false;
  if (block.error.ok())
    block.error = CatchOutOfMemory(
        [&] { return TakeTurn(std::move(guess), followed_by, block, needs_rewriting); });
  if (!block.error.ok()) {
    // Only the records before the failure have been counted.
    block.records.Resize(position_.records - block.first_record);
    block.error_line = options_.format->is_text ? position_.line : position_.records + 1;
    block.error = position_.records < options_.end_record ? Locate(block.error) : Status();
    block.is_last = true;
  } else if (place.end == FollowedBy::kEndOfFile) {
    block.error = CheckForeignLines();
    if (block.error.ok()) block.error = CheckLastRow();
  }
  block.is_last |= position_.records >= options_.end_record;
  if (block.is_last) gate_.Close();
  gate_.Pass(place.number + 1);

  KeepWantedRecords(block);
  if (needs_rewriting) Rewrite(block);
  return true;
}

std::optional<Assembler::Guess> Assembler::FrameFrom(std::optional<size_t> boundary,
                                                     Block& block) const {
  if (!boundary) return std::nullopt;
  block.records.Push({});  // Reserved for the record that straddles the previous chunk.
  return Guess{*boundary, framer_->Frame(View(block.text).substr(*boundary), 0,
                                         FollowedBy::kUnknown, block.records)};
}

Status Assembler::TakeTurn(std::optional<Guess> guess, FollowedBy followed_by, Block& block,
                           bool& needs_rewriting) {
  const std::string_view chunk = View(block.text);
  if (!guess && !block.is_last)
    guess = FrameFrom(framer_->FindBoundary(View(partial_), chunk), block);
  const size_t boundary = guess ? guess->boundary : 0;
  partial_.Append(chunk.substr(0, boundary));
  Framed head;
  if (!guess || !FrameStraddler(*guess, block, head)) {
    partial_.Append(chunk.substr(boundary));
    return FrameInTurn(followed_by, block, needs_rewriting);
  }

  needs_rewriting = head.needs_rewriting || guess->framed.needs_rewriting;
  const size_t straddlers = straddler_records_.size();
  SZL_RETURN_IF_ERROR(Advance(View(block.straddler), head, 0, block));
  position_.records += straddlers;
  block.boundary = boundary;
  block.boundary_line = position_.line;
  SZL_RETURN_IF_ERROR(Advance(chunk.substr(boundary), guess->framed, straddlers - 1, block));
  position_.records = block.first_record + block.size();
  partial_.Append(chunk.substr(boundary + guess->framed.size));
  return guess->framed.error;
}

// A long unfinished record is framed again only when it has doubled, which keeps the time linear.
bool Assembler::IsWorthFraming() const {
  constexpr size_t kLongRecord = size_t{1} << 20;
  return partial_.size() < kLongRecord || partial_.size() >= 2 * fruitless_size_;
}

// Returns false, with nothing changed, unless the guess was right.
bool Assembler::FrameStraddler(const Guess& guess, Block& block, Framed& head) {
  if (!IsWorthFraming() || partial_.size() > options_.max_record_size ||
      guess.framed.size > options_.max_record_size)
    return false;
  straddler_records_.Resize(0);
  head = framer_->Frame(View(partial_), position_.framer_state, FollowedBy::kGuessedBoundary,
                        straddler_records_);
  if (head.size != partial_.size() || head.state != 0 || !head.error.ok()) return false;

  block.records.ReplaceFirst(straddler_records_);
  std::swap(block.straddler, partial_);
  fruitless_size_ = 0;
  return true;
}

// Frames all that has been read, and makes that the block's text.
Status Assembler::FrameInTurn(FollowedBy followed_by, Block& block, bool& needs_rewriting) {
  block.records.Resize(0);
  if (!IsWorthFraming() && !block.is_last && partial_.size() <= options_.max_record_size) return {};

  partial_.Spare(1);  // Even an empty text is padded.
  const Framed framed =
      framer_->Frame(View(partial_), position_.framer_state, followed_by, block.records);
  needs_rewriting = framed.needs_rewriting;
  if (framed.size != 0 || !block.records.empty()) {
    std::swap(block.text, partial_);
    partial_.Resize(0);
    partial_.Append(View(block.text).substr(framed.size));
  }
  fruitless_size_ = partial_.size();
  block.boundary = 0;
  block.boundary_line = position_.line;

  for (size_t i = 0; framed.size > options_.max_record_size && i < block.size(); ++i) {
    if (Status status = CheckLength(block.record(i), 0); !status.ok()) {
      position_.records += i;
      position_.line = block.LineOf(i);
      return status;
    }
  }
  SZL_RETURN_IF_ERROR(Advance(View(block.text), framed, 0, block));
  position_.records += block.size();
  SZL_RETURN_IF_ERROR(framed.error);
  return CheckLength(View(partial_), kMaxWrapping);
}

// Advances the position past what was framed, but not its count of records. `shift` is added to
// each directive's index of a record, and may be -1 as an unsigned number.
Status Assembler::Advance(std::string_view text, const Framed& framed, size_t shift, Block& block) {
  for (const Directive& directive : framed.directives) {
    auto source = std::make_shared<InputSource>(*position_.source);
    source->id = NewSourceId();
    if (Status status = framer_->Apply(directive.text, *source); !status.ok()) {
      position_.records = block.first_record + directive.next_record + shift;
      position_.line = block.LineAt(directive.text.data());
      return status;
    }
    position_.source = source;
    position_.NoteDirective(directive.text.data() - text.data(), directive.text);
    block.sections.push_back({directive.next_record + shift, std::move(source)});
  }
  block.foreign_lines += framed.foreign_lines.all;
  unindented_foreign_lines_ += framed.foreign_lines.unindented;
  position_.Pass(text.substr(0, framed.size));
  position_.line += framed.line_ends;
  position_.framer_state = framed.state;
  return {};
}

Status Assembler::CheckLength(std::string_view record, size_t allowance) const {
  if (record.size() <= options_.max_record_size + allowance) return {};
  const std::string_view cause = framer_->ExplainLength(record);
  return Error("the record is longer than the limit of {} MiB{}{}", options_.max_record_size >> 20,
               cause.empty() ? "" : ": ", cause);
}

// Fails if most lines were foreign. A task's part of a file is exempt, since it may lie within one
// long stack trace.
Status Assembler::CheckForeignLines() const {
  if (unindented_foreign_lines_ <= position_.records || options_.starts_mid_file) return {};
  return Error(
      "{}: most of its lines are not in the format `{}`; leave it out with --exclude, or give "
      "--format=lines to read every line as text",
      name_, options_.format->name);
}

Status Assembler::CheckLastRow() const {
  if (!options_.refuses_total_row) return {};
  const Status status = CheckHasNoTotalRow(position_.tail, position_.source->delimiter, options_);
  return status.ok() ? status : Error("{}: {}", name_, status.message());
}

// Every failure concerns what comes after `position_`.
Status Assembler::Locate(const Status& failure) const {
  if (options_.format->is_text) return Error("{}:{}: {}", name_, position_.line, failure.message());
  return Error("{}: record {}: {}", name_, position_.records + 1, failure.message());
}

void Assembler::KeepWantedRecords(Block& block) const {
  const auto index_of = [&](uint64_t record) {
    return std::clamp(record, block.first_record, block.first_record + block.size()) -
           block.first_record;
  };
  block.records.Resize(index_of(options_.end_record));
  const size_t unwanted = index_of(options_.begin_record);
  block.records.DropFront(unwanted);
  block.first_record += unwanted;
  for (Block::Section& section : block.sections) {
    section.first = std::min(section.first - std::min(section.first, unwanted), block.size());
  }
}

void Assembler::Rewrite(Block& block) const {
  block.framed.Append(block.records);
  block.rewritten.Resize(0);
  // The buffer may move as it grows, so the views are made afterwards.
  std::vector<std::pair<size_t, size_t>> ends;
  for (size_t i = 0; i < block.size(); ++i) {
    if (framer_->Rewrite(block.record(i), block.rewritten))
      ends.emplace_back(i, block.rewritten.size());
  }
  size_t start = 0;
  for (const auto& [record, end] : ends) {
    block.records[record] = View(block.rewritten).substr(start, end - start);
    start = end;
  }
}

}  // namespace szl
