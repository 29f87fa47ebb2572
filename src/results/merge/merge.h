// Reads a table as one stream of merged items in key order. A table may be read many times.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "results/merge/merged_item.h"
#include "results/results.h"

namespace szl {

// On the calling thread. Stops at the first failure.
Status ForEachItem(const ResultTable& table, const std::function<Status(MergedItem&)>& visit);

// Appends what stands for the item. Each thread has its own copy, so it may keep scratch space.
using ItemFormatter = std::function<void(MergedItem& item, std::string& out)>;
using ByteWriter = std::function<Status(std::string_view bytes)>;

// Merges and formats on up to `threads` threads. `write` gets the bytes of whole items, in order
// and from one thread at a time.
Status FormatItems(const ResultTable& table, int threads, const ItemFormatter& format,
                   const ByteWriter& write, KeyOrder order = KeyOrder::kAscending);

}  // namespace szl
