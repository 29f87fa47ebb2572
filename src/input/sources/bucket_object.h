// A request takes tens of milliseconds before its first byte, so an object is fetched in pieces,
// many at once and ahead of its readers:
//
//   | head | segment 1 | segment 2 | ... | segment n |      in order, for text
//   | head |     | column |   | column |       | tail |      as they are named, for Parquet
//
// The head is small, since a sample needs no more. A segment is dropped once it has been read.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "buckets/client.h"
#include "input/sources/source.h"

namespace szl {

// What the objects of one source share.
struct BucketSession {
  static constexpr uint64_t kMostBytesAhead = uint64_t{128} << 20;

  BucketClient client;
  std::atomic<uint64_t> held_bytes = 0;  // Of all pieces, whether they have arrived or not.
};

// One version of an object. A read fails if another has replaced it.
class BucketObject final : public StoredFile {
 public:
  // `copy` has all the bytes, if the server cannot give ranges of them.
  BucketObject(std::shared_ptr<BucketSession> session, std::string url, ObjectInfo object,
               FileInfo info, std::shared_ptr<const File> copy);

  // Starts to fetch the first pieces of a reading.
  void Expect(Need need);

  FileInfo Info() const override { return info_; }
  Result<size_t> ReadAt(uint64_t offset, std::span<char> out) const override;
  std::shared_ptr<void> Prefetch(std::span<const ByteRange> ranges) const override;
  bool can_change() const override { return false; }

 private:
  struct Piece;
  using PiecePointer = std::shared_ptr<Piece>;

  // The caller of these holds `mutex_`.
  PiecePointer Fetch(ByteRange range) const;
  PiecePointer PieceAt(uint64_t offset) const;
  PiecePointer Tail() const;
  PiecePointer MoveToSegment(uint64_t index) const;

  const std::shared_ptr<BucketSession> session_;
  const std::string url_;
  const ObjectInfo object_;
  const FileInfo info_;
  const std::shared_ptr<const File> copy_;

  mutable std::mutex mutex_;
  bool is_read_whole_ = false;
  mutable std::map<uint64_t, PiecePointer> segments_;  // By index. The head is 0.
  mutable uint64_t next_ahead_ = 1;                    // The first that was never fetched ahead.
  mutable PiecePointer tail_;
  mutable std::multimap<uint64_t, std::weak_ptr<Piece>> prefetched_;  // By their ends.
};

}  // namespace szl
