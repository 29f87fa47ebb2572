#include "results/storage/frames.h"

#include <xxhash.h>

#include "results/merge/merge.h"
#include "results/pattern_keys.h"

namespace szl {
namespace {

constexpr size_t kWordSize = 8;

void AppendWord(uint64_t word, std::string& out) {
  for (size_t i = 0; i < kWordSize; ++i) out += static_cast<char>(word >> 8 * i);
}

uint64_t WordAt(std::string_view bytes, size_t offset) {
  uint64_t word = 0;
  for (size_t i = 0; i < kWordSize; ++i) {
    word |= uint64_t{static_cast<uint8_t>(bytes[offset + i])} << 8 * i;
  }
  return word;
}

// The offset is the seed, so a frame that was moved, repeated or follows a lost one is noticed.
uint64_t Checksum(std::string_view payload, uint64_t offset) {
  return XXH3_64bits_withSeed(payload.data(), payload.size(), offset);
}

Result<std::string> ReadExactly(const File& file, uint64_t offset, uint64_t size) {
  SZL_ASSIGN_OR_RETURN(std::string bytes, file.ReadAt(offset, size));
  if (bytes.size() < size) return Truncated(file);
  return bytes;
}

// Moves `offset` past the frame.
Result<PackedItems> ReadItems(const File& file, uint64_t& offset) {
  const uint64_t start = offset;
  SZL_ASSIGN_OR_RETURN(std::string payload, ReadFrame(file, offset));
  SZL_ASSIGN_OR_RETURN(ItemFrame frame, ParseItemFrame(std::move(payload), file, start));
  return std::move(frame.items);
}

bool EndsContinued(const PackedItems& items) { return items[items.size() - 1].order == kContinued; }

class FrameRun final : public Run {
 public:
  FrameRun(std::shared_ptr<const File> file, FrameRange frames)
      : file_(std::move(file)), frames_(frames) {}

  Result<ItemSpan> Read(uint64_t& cursor) const override {
    const uint64_t start = frames_.begin + cursor;
    if (start >= frames_.end) return ItemSpan{};
    uint64_t next = start;
    SZL_ASSIGN_OR_RETURN(PackedItems items, ReadItems(*file_, next));
    const size_t frame_size = next - start;
    if (frames_.has_sequels && EndsContinued(items)) {
      SZL_ASSIGN_OR_RETURN(PieceSource sequel, PassSequel(next));
      items.SetSequelOfLast(std::move(sequel));
    }
    cursor = next - frames_.begin;
    const size_t size = items.size();
    return ItemSpan{std::make_shared<PackedItems>(std::move(items)), 0, size, frame_size};
  }

  size_t largest_buffer() const override { return frames_.largest_frame; }

 private:
  // Moves `offset` past the sequel that starts there, and returns a way to read it later.
  Result<PieceSource> PassSequel(uint64_t& offset) const {
    const uint64_t begin = offset;
    for (bool is_continued = true; is_continued;) {
      if (offset >= frames_.end) return DamagedFrame(*file_, offset);
      SZL_ASSIGN_OR_RETURN(const PackedItems items, ReadItems(*file_, offset));
      is_continued = EndsContinued(items);
    }
    return
        [file = file_, begin, end = offset](uint64_t& cursor, std::string& piece) -> Result<bool> {
          uint64_t next = begin + cursor;
          if (next == end) return false;
          SZL_ASSIGN_OR_RETURN(const PackedItems items, ReadItems(*file, next));
          cursor = next - begin;
          piece = items[0].state;
          return true;
        };
  }

  std::shared_ptr<const File> file_;
  FrameRange frames_;
};

}  // namespace

Status FrameWriter::WriteFrame(std::string_view payload) {
  AddFrame(payload, "");
  return Flush();
}

Status FrameWriter::WriteItems(const ResultTable& table, uint64_t number, Orders orders,
                               int threads) {
  std::string head;
  AppendWord(number, head);
  const bool keeps = orders == Orders::kKeep || KeepsPlacesForEver(*table.writer);
  const auto pack = [keeps](MergedItem& item, std::string& out) {
    item.AppendState(
        keeps ? kKeepPlaces : kDropPlaces, out, [&](std::string_view state, bool is_continued) {
          const std::string_view order = keeps ? item.Order() : "";
          PackedItem{item.key(), is_continued ? kContinued : order, state}.AppendTo(out);
        });
  };
  const bool aggregates = table.writer->Aggregates();
  bool is_continued = false;
  // Frames are small, so that many runs can be read at once.
  const auto write = [&](std::string_view items) {
    while (!items.empty()) {
      std::string_view rest = items;
      for (bool ends_frame = false; !ends_frame;) {
        const bool is_in_sequel = is_continued;
        is_continued = TakeItem(rest).value_or(PackedItem()).order == kContinued && aggregates;
        written_.has_sequels |= is_continued;
        ends_frame = is_in_sequel || is_continued || rest.empty() ||
                     items.size() - rest.size() >= kSpanBytes;
      }
      AddFrame(head, items.substr(0, items.size() - rest.size()));
      items = rest;
    }
    return Flush();
  };
  return FormatItems(table, threads, pack, write);
}

void FrameWriter::AddFrame(std::string_view head, std::string_view rest) {
  const size_t start = pending_.size();
  const uint64_t size = head.size() + rest.size();
  AppendWord(size, pending_);
  AppendWord(~size, pending_);
  pending_.append(head).append(rest);
  AppendWord(Checksum(std::string_view(pending_).substr(pending_.size() - size), written_.end),
             pending_);
  written_.Extend(pending_.size() - start);
}

Status FrameWriter::Flush() {
  const Status status = file_.Write(pending_);
  pending_.clear();
  return status;
}

Result<std::string> ReadFrame(const File& file, uint64_t& offset) {
  SZL_ASSIGN_OR_RETURN(const std::string sizes, ReadExactly(file, offset, 2 * kWordSize));
  const uint64_t size = WordAt(sizes, 0);
  if (WordAt(sizes, kWordSize) != ~size || size > INT64_MAX) return DamagedFrame(file, offset);

  SZL_ASSIGN_OR_RETURN(std::string payload,
                       ReadExactly(file, offset + sizes.size(), size + kWordSize));
  const uint64_t checksum = WordAt(payload, size);
  payload.resize(size);
  if (checksum != Checksum(payload, offset)) {
    return Error("{}: the saved results are damaged: the frame at byte {} fails its checksum",
                 file.name(), offset);
  }
  offset += size + 3 * kWordSize;
  return payload;
}

Result<ItemFrame> ParseItemFrame(std::string payload, const File& file, uint64_t offset) {
  if (payload.size() <= kWordSize) return DamagedFrame(file, offset);
  const uint64_t number = WordAt(payload, 0);
  std::optional<PackedItems> items = PackedItems::Parse(std::move(payload), kWordSize);
  if (!items) return DamagedFrame(file, offset);
  return ItemFrame{number, *std::move(items)};
}

Status Truncated(const File& file) {
  return Error("{}: the saved results are truncated", file.name());
}

Status DamagedFrame(const File& file, uint64_t offset) {
  return Error("{}: the saved results are damaged: the frame at byte {} is malformed", file.name(),
               offset);
}

std::shared_ptr<const Run> DiskRun(std::shared_ptr<const File> file, FrameRange frames) {
  return std::make_shared<FrameRun>(std::move(file), frames);
}

}  // namespace szl
