#include "input/sources/bucket_object.h"

#include <algorithm>
#include <utility>

namespace szl {
namespace {

constexpr uint64_t kObjectHeadSize = uint64_t{128} << 10;
constexpr uint64_t kObjectTailSize = uint64_t{64} << 10;  // Enough for most footers of Parquet.
constexpr uint64_t kSegmentSize = uint64_t{2} << 20;

// The read-ahead window grows in steps, so that a reader that stops early wastes little. A reader
// gets kLeastWindow even if others hold all the memory.
constexpr uint64_t kWindowStep = 16;
constexpr uint64_t kLeastWindow = 2;

// Threads read neighbouring blocks in any order, but none lags by more segments than this.
constexpr uint64_t kMostLag = 16;

// To fetch a gap of this size costs less than another request.
constexpr uint64_t kLargestGapFetched = uint64_t{32} << 10;

uint64_t SegmentOf(uint64_t offset) {
  return offset < kObjectHeadSize ? 0 : (offset - kObjectHeadSize) / kSegmentSize + 1;
}

uint64_t SegmentBegin(uint64_t index) {
  return index == 0 ? 0 : kObjectHeadSize + (index - 1) * kSegmentSize;
}

}  // namespace

struct BucketObject::Piece {
  Piece(std::shared_ptr<BucketSession> owner, ByteRange range, BucketRequest request)
      : session(std::move(owner)), range(range), request(std::move(request)) {
    session->held_bytes += range.size();
  }
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;
  ~Piece() { session->held_bytes -= range.size(); }

  const std::shared_ptr<BucketSession> session;
  const ByteRange range;
  const BucketRequest request;
  std::atomic<uint64_t> bytes_read = 0;
};

BucketObject::BucketObject(std::shared_ptr<BucketSession> session, std::string url,
                           ObjectInfo object, FileInfo info, std::shared_ptr<const File> copy)
    : session_(std::move(session)),
      url_(std::move(url)),
      object_(std::move(object)),
      info_(info),
      copy_(std::move(copy)) {}

void BucketObject::Expect(Need need) {
  if (copy_ || object_.size == 0) return;
  const std::scoped_lock lock(mutex_);
  is_read_whole_ = need == Need::kAll;
  next_ahead_ = 1;
  MoveToSegment(0);
  if (need == Need::kEnds && object_.size > kObjectHeadSize) Tail();
}

Result<size_t> BucketObject::ReadAt(uint64_t offset, std::span<char> out) const {
  if (copy_) return copy_->ReadAt(offset, out);
  const uint64_t end = std::min(offset + out.size(), std::max(offset, object_.size));
  for (uint64_t at = offset; at < end;) {
    std::unique_lock lock(mutex_);
    const PiecePointer piece = PieceAt(at);
    lock.unlock();
    const uint64_t size = std::min(end, piece->range.end) - at;
    SZL_RETURN_IF_ERROR(
        piece->request.CopyTo(at - piece->range.begin, out.subspan(at - offset, size)));
    piece->bytes_read += size;
    at += size;
  }
  return end - offset;
}

std::shared_ptr<void> BucketObject::Prefetch(std::span<const ByteRange> ranges) const {
  if (copy_) return nullptr;
  std::vector<ByteRange> sorted(ranges.begin(), ranges.end());
  std::ranges::sort(sorted, {}, &ByteRange::begin);
  std::vector<ByteRange> joined;
  for (ByteRange range : sorted) {
    range = {std::max(range.begin, kObjectHeadSize), std::min(range.end, object_.size)};
    if (range.begin >= range.end) continue;
    if (joined.empty() || range.begin > joined.back().end + kLargestGapFetched) {
      joined.push_back(range);
    } else {
      joined.back().end = std::max(joined.back().end, range.end);
    }
  }

  const auto pieces = std::make_shared<std::vector<PiecePointer>>();
  const std::scoped_lock lock(mutex_);
  std::erase_if(prefetched_, [](const auto& entry) { return entry.second.expired(); });
  for (const ByteRange& range : joined) {
    for (uint64_t begin = range.begin; begin < range.end; begin += kSegmentSize) {
      pieces->push_back(Fetch({begin, std::min(begin + kSegmentSize, range.end)}));
      prefetched_.emplace(pieces->back()->range.end, pieces->back());
    }
  }
  return pieces;
}

BucketObject::PiecePointer BucketObject::Fetch(ByteRange range) const {
  return std::make_shared<Piece>(session_, range, session_->client.Fetch(url_, object_, range));
}

BucketObject::PiecePointer BucketObject::PieceAt(uint64_t offset) const {
  for (auto entry = prefetched_.upper_bound(offset);
       entry != prefetched_.end() && entry->first <= offset + kSegmentSize; ++entry) {
    if (PiecePointer piece = entry->second.lock(); piece && piece->range.begin <= offset)
      return piece;
  }
  const uint64_t index = SegmentOf(offset);
  const bool is_in_tail = index != 0 && offset + kObjectTailSize >= object_.size;
  return is_in_tail && !segments_.contains(index) ? Tail() : MoveToSegment(index);
}

BucketObject::PiecePointer BucketObject::Tail() const {
  if (!tail_)
    tail_ = Fetch({std::max(object_.size - kObjectTailSize, kObjectHeadSize), object_.size});
  return tail_;
}

BucketObject::PiecePointer BucketObject::MoveToSegment(uint64_t index) const {
  const auto segment = [&](uint64_t i) {
    PiecePointer& piece = segments_[i];
    if (!piece) piece = Fetch({SegmentBegin(i), std::min(SegmentBegin(i + 1), object_.size)});
    return piece;
  };
  // The head stays, since an object may be opened again.
  for (auto behind = segments_.upper_bound(0);
       behind != segments_.end() && behind->first + 1 < index;) {
    const Piece& piece = *behind->second;
    const bool is_done = piece.bytes_read >= piece.range.size() || behind->first + kMostLag < index;
    behind = is_done ? segments_.erase(behind) : std::next(behind);
  }
  PiecePointer current = segment(index);

  // A reading may start over, as when a grown object is compared with what has been counted.
  if (!segments_.contains(index + 1)) next_ahead_ = index + 1;
  const uint64_t steps = is_read_whole_ ? index + 1 : index - std::min<uint64_t>(index, 1);
  const uint64_t last = std::min(index + steps * kWindowStep, SegmentOf(object_.size - 1));
  while (next_ahead_ <= last && (next_ahead_ <= index + kLeastWindow ||
                                 session_->held_bytes < BucketSession::kMostBytesAhead))
    segment(next_ahead_++);
  return current;
}

}  // namespace szl
