#include "results/merge/merge.h"

#include "os/ordered_gate.h"
#include "os/thread.h"

namespace szl {
namespace {

// A slice's text is written early, out of parallel with the others, rather than grow past this.
constexpr size_t kMostBufferedBytes = 2 << 20;

Status StatusOf(const MergedItem& item, const ResultTable& table) {
  return item.status().ok() ? Status()
                            : Error("table `{}`: {}", table.name, item.status().message());
}

// Each thread takes the next slice, formats it, and waits for its turn to write.
class Pipeline {
 public:
  Pipeline(const ResultTable& table, const ItemFormatter& format, const ByteWriter& write,
           KeyOrder order)
      : table_(table), format_(format), write_(write), slices_(table, order) {}

  Status Run(int threads) {
    // Most tables are one slice, and not worth a thread.
    Work(/*most_slices=*/1);
    if (status_.ok() && !slices_.done()) {
      OnThreads(threads, [&] {
        try {
          Work(SIZE_MAX);
        } catch (...) {
          Stop(Error("table `{}` could not be merged", table_.name));
          throw;
        }
      });
    }
    return status_;
  }

 private:
  void Work(size_t most_slices) {
    const ItemFormatter format = format_;
    size_t turn = 0;
    MergedItem item(table_, [&](std::string& text) { return Drain(turn, item, text); });
    std::string text;
    for (size_t i = 0; i < most_slices; ++i) {
      const std::optional<SliceDealer::Dealt> dealt = slices_.Next();
      if (!dealt) return;
      if (!dealt->slice.ok()) return Stop(dealt->slice.status());
      turn = dealt->number;

      for (item.Start(*dealt->slice); item.Next();) {
        format(item, text);
        if (!Drain(turn, item, text)) return;
      }
      if (!Write(turn, item, text)) return;
      gate_.Pass(turn + 1);
    }
  }

  bool Drain(size_t turn, const MergedItem& item, std::string& text) {
    return text.size() <= kMostBufferedBytes || Write(turn, item, text);
  }

  // Empties `text`. False if this or another thread has failed.
  bool Write(size_t turn, const MergedItem& item, std::string& text) {
    if (!gate_.Await(turn)) return false;
    Status status = StatusOf(item, table_);
    if (status.ok() && !text.empty()) status = write_(text);
    text.clear();
    if (!status.ok()) Stop(status);
    return status.ok();
  }

  void Stop(const Status& failure) {
    if (gate_.Close()) status_ = failure;
  }

  const ResultTable& table_;
  const ItemFormatter& format_;
  const ByteWriter& write_;

  SliceDealer slices_;
  OrderedGate<> gate_;
  Status status_;
};

}  // namespace

Status ForEachItem(const ResultTable& table, const std::function<Status(MergedItem&)>& visit) {
  MergedItem item(table);
  for (Slicer slicer(table); !slicer.done();) {
    SZL_ASSIGN_OR_RETURN(const Slice slice, slicer.Next());
    for (item.Start(slice); item.Next();) SZL_RETURN_IF_ERROR(visit(item));
    SZL_RETURN_IF_ERROR(StatusOf(item, table));
  }
  return {};
}

Status FormatItems(const ResultTable& table, int threads, const ItemFormatter& format,
                   const ByteWriter& write, KeyOrder order) {
  return Pipeline(table, format, write, order).Run(threads);
}

}  // namespace szl
