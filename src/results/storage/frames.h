// Saved results and spill files are both series of frames: a size, a payload and a checksum. A
// stretch of frames that hold one table's items is a run on disk.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "os/file.h"
#include "results/results.h"
#include "results/storage/packed_items.h"

namespace szl {

// The order of an item whose state goes on in the next item, in a table that aggregates. That next
// item has the same key, and a frame to itself. See tables/kinds/group.h.
inline constexpr std::string_view kContinued = "+";

// Adjacent frames of one file.
struct FrameRange {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t largest_frame = 0;
  bool has_sequels = false;  // Some item is kContinued.

  bool empty() const { return begin == end; }
  void Extend(uint64_t frame_size) {
    end += frame_size;
    largest_frame = std::max(largest_frame, frame_size);
  }
};

class FrameWriter {
 public:
  // `offset` is how much `file` holds already.
  FrameWriter(File& file, uint64_t offset) : file_(file), written_{offset, offset} {}

  const FrameRange& written() const { return written_; }

  Status WriteFrame(std::string_view payload);

  // Once a job's items are merged, the run's place among others says all that their orders, and the
  // places in their states, do.
  enum class Orders : uint8_t { kKeep, kDrop };

  // The merged items of `table`, in frames marked with `number`.
  Status WriteItems(const ResultTable& table, uint64_t number, Orders orders, int threads);

 private:
  void AddFrame(std::string_view head, std::string_view rest);
  Status Flush();

  File& file_;
  FrameRange written_;
  std::string pending_;
};

// The payload of the frame at `offset`, which is moved to the next.
Result<std::string> ReadFrame(const File& file, uint64_t& offset);

struct ItemFrame {
  uint64_t table_number;
  PackedItems items;  // At least one.
};

Result<ItemFrame> ParseItemFrame(std::string payload, const File& file, uint64_t offset);

// The errors for a file that ends too soon, and for a frame that cannot be right.
Status Truncated(const File& file);
Status DamagedFrame(const File& file, uint64_t offset);

// `frames` are of one table.
std::shared_ptr<const Run> DiskRun(std::shared_ptr<const File> file, FrameRange frames);

}  // namespace szl
