// Decides which chunk each worker gets. The lock is held only to decide: opening, reading,
// decompressing and finding records all happen outside it.
//
// A worker takes from the earliest file that has something for it. A plain file always has, since
// its chunks are read in parallel. A pipe or a compressed file occupies one worker at a time, and
// the others move on to later files. If there are none they wait, and the one that is reading then
// stays at it and queues its chunks for them, so that a decompressor never stands idle.
#include "input/reader.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "input/decoders/decoders.h"
#include "input/file_reader.h"

namespace szl {
namespace {

constexpr size_t kFilesAheadPerWorker = 2;
constexpr size_t kChunksAheadPerWorker = 2;

// For repeatable reading: the workers that take the blocks of a file in rotation.
struct WorkerGroup {
  bool Has(size_t worker) const { return worker % stride == first; }
  size_t Member(uint64_t block) const {
    const size_t size = (workers - first + stride - 1) / stride;
    return first + block % size * stride;
  }

  size_t first;
  size_t stride;
  size_t workers;
};

}  // namespace

class Reader::Scheduler {
 public:
  Scheduler(std::vector<std::string> paths, InputOptions options)
      : paths_(std::move(paths)), options_(std::move(options)) {
    options_.buckets->Expect(paths_, NeedOf(options_));
  }

  Scheduler(std::vector<std::shared_ptr<FileReader>> files, size_t first_index,
            InputOptions options)
      : paths_(files.size()),
        options_(std::move(options)),
        given_(std::move(files)),
        first_index_(first_index) {}

  bool Next(Block& block, Lookahead lookahead, size_t worker) {
    while (true) {
      Chunk chunk{.text = std::move(block.text)};
      const std::shared_ptr<ActiveFile> file = Claim(chunk, lookahead, worker);
      if (file == nullptr) return false;
      if (file->reader.parallel_chunks()) file->reader.Read(chunk);
      if (!file->reader.Assemble(chunk, block)) continue;
      block.id = {first_index_ + file->index, chunk.sequence};
      if (chunk.summary) Keep(block.id, *std::move(chunk.summary));
      if (block.is_last) Retire(*file);
      return true;
    }
  }

  void StopAfter(BlockId id) {
    const std::scoped_lock lock(mutex_);
    last_wanted_ = std::min(last_wanted_, {id.file - std::min(id.file, first_index_), id.sequence});
    while (!open_.empty() && !IsWanted(*open_.back())) Close(*open_.back());
    WakeAll();
  }

  void EndEarly() {
    const std::scoped_lock lock(mutex_);
    is_ending_early_ = true;
    for (const std::shared_ptr<ActiveFile>& file : open_) file->reader.Stop();
  }

  std::vector<InputSummary> Summaries() {
    const std::scoped_lock lock(mutex_);
    std::vector<InputSummary> summaries;
    for (const auto& [id, summary] : summaries_) summaries.push_back(summary);
    return summaries;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct ActiveFile {
    ActiveFile(size_t index, std::shared_ptr<FileReader> owned)
        : index(index), owned(std::move(owned)) {}

    const size_t index;
    const std::shared_ptr<FileReader> owned;
    FileReader& reader = *owned;
    bool is_opened = false;
    bool is_busy = false;    // A worker is opening it, or reading its next chunk.
    bool is_closed = false;  // No more of it is wanted.
    uint64_t read = 0;       // Chunks that have been read in order.
    uint64_t claimed = 0;
    std::deque<Chunk> queue;  // Read, but not claimed.
  };

  // What a worker can do now: take from `file`, or else open another, or else wait.
  struct Choice {
    std::shared_ptr<ActiveFile> file;
    bool may_open = false;
    bool may_wait = false;
  };

  // Gives the chunk, or for a parallel file only its sequence. Null when all have been claimed.
  std::shared_ptr<ActiveFile> Claim(Chunk& chunk, Lookahead lookahead, size_t worker) {
    Lock lock(mutex_);
    highest_worker_ = std::max(highest_worker_, worker);
    while (true) {
      const auto [file, may_open, may_wait] = Choose(lookahead, worker);
      if (file != nullptr) {
        if (file->queue.empty() && !file->reader.parallel_chunks()) ReadInOrder(*file, chunk, lock);
        if (Take(*file, chunk)) return file;
      } else if (may_open) {
        OpenAnother(lock);
      } else if (may_wait) {
        ++idle_;
        changed_[worker % changed_.size()].wait(lock);
        --idle_;
      } else {
        return nullptr;
      }
    }
  }

  Choice Choose(Lookahead lookahead, size_t worker) const {
    const size_t workers = options_.repeatable_workers;
    bool may_wait = false;
    for (const std::shared_ptr<ActiveFile>& file : open_) {
      if (workers == 0) {
        if (!file->queue.empty() || !file->is_busy) return {.file = file};
        may_wait = true;
      } else if (!file->is_opened || WorkerGroupOf(*file).Has(worker)) {
        const bool is_turn =
            !file->is_busy && WorkerGroupOf(*file).Member(NextBlock(*file)) == worker;
        return {.file = is_turn ? file : nullptr, .may_wait = true};
      }
      if (lookahead == Lookahead::kNone) return {.may_wait = true};
    }
    if (opened_ == paths_.size() || opened_ > last_wanted_.file) return {.may_wait = may_wait};
    // Standard input waits its turn, in case it is named twice.
    const bool must_wait = (!open_.empty() && paths_[opened_] == kStandardInputPath) ||
                           (workers != 0 && open_.size() > kFilesAheadPerWorker * workers);
    return {.may_open = !must_wait, .may_wait = true};
  }

  // For repeatable reading, in which no chunk is read ahead. Nobody may be reading the file.
  static uint64_t NextBlock(const ActiveFile& file) {
    return file.reader.parallel_chunks() ? file.claimed : file.reader.next_block();
  }

  // All workers share a plain file. Other files are each given to a group of workers, so that they
  // are read in parallel.
  WorkerGroup WorkerGroupOf(const ActiveFile& file) const {
    const size_t workers = options_.repeatable_workers;
    const size_t teams = file.reader.parallel_chunks() ? 1 : std::min(workers, paths_.size());
    return {.first = file.index % teams, .stride = teams, .workers = workers};
  }

  void OpenAnother(Lock& lock) {
    const bool is_given = !given_.empty();
    const auto file = std::make_shared<ActiveFile>(
        opened_,
        is_given ? given_[opened_] : std::make_shared<FileReader>(paths_[opened_], options_));
    ++opened_;
    open_.push_back(file);
    if (is_ending_early_) file->reader.Stop();
    if (!is_given) {
      file->reader.set_position_base(file->index << kRecordNumberBits);
      Occupy(*file, lock, [&] { file->reader.Open(); });
    }
    file->is_opened = true;
    WakeAll();
  }

  // Queues at least one chunk, and more for as long as other workers are waiting for them, or will
  // be soon because no other file is left.
  void ReadInOrder(ActiveFile& file, Chunk& own, Lock& lock) {
    if (own.text.capacity() != 0) spare_buffers_.push_back(std::move(own.text));
    bool more = true;
    while (more) {
      Chunk chunk{.sequence = file.read++, .text = TakeSpareBuffer()};
      Occupy(file, lock, [&] { file.reader.Read(chunk); });
      const bool is_only_file = opened_ == paths_.size() && open_.size() == 1;
      const size_t wanted = is_only_file ? kChunksAheadPerWorker * highest_worker_ : idle_;
      more = !chunk.is_end && !file.is_closed && file.queue.size() < wanted &&
             options_.repeatable_workers == 0;
      file.queue.push_back(std::move(chunk));
      if (options_.repeatable_workers == 0) WakeAll();
    }
  }

  // Runs `work` outside the lock, while no other worker may read the file in order.
  template <class Work>
  static void Occupy(ActiveFile& file, Lock& lock, Work work) {
    file.is_busy = true;
    lock.unlock();
    work();
    lock.lock();
    file.is_busy = false;
  }

  bool Take(ActiveFile& file, Chunk& chunk) {
    if (file.is_closed) return false;
    if (file.queue.empty()) {
      chunk.sequence = file.claimed;
    } else {
      if (chunk.text.capacity() != 0) spare_buffers_.push_back(std::move(chunk.text));
      chunk = std::move(file.queue.front());
      file.queue.pop_front();
    }
    ++file.claimed;
    if (options_.repeatable_workers != 0)
      changed_[WorkerGroupOf(file).Member(NextBlock(file))].notify_one();
    if (chunk.is_end || file.claimed == file.reader.parallel_chunks() || !IsWanted(file))
      Close(file);
    return true;
  }

  void WakeAll() {
    for (std::condition_variable& changed : changed_) changed.notify_all();
  }

  Buffer<char> TakeSpareBuffer() {
    if (spare_buffers_.empty()) return {};
    Buffer<char> buffer = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
    return buffer;
  }

  bool IsWanted(const ActiveFile& file) const {
    return BlockId{file.index, file.claimed} <= last_wanted_;
  }

  void Keep(BlockId id, InputSummary summary) {
    const std::scoped_lock lock(mutex_);
    summaries_.emplace(id, std::move(summary));
  }

  // After a file's last block, which an error or --end_record may have made an early one.
  void Retire(ActiveFile& file) {
    const std::scoped_lock lock(mutex_);
    Close(file);
  }

  void Close(ActiveFile& file) {
    if (std::exchange(file.is_closed, true)) return;
    if (file.is_busy) file.reader.Stop();
    std::erase_if(open_, [target = &file](const auto& other) { return other.get() == target; });
    WakeAll();
  }

  const std::vector<std::string> paths_;
  const InputOptions options_;
  const std::vector<std::shared_ptr<FileReader>> given_;
  const size_t first_index_ = 0;

  std::mutex mutex_;
  // For repeatable reading each worker has its own, so that a turn wakes only the next.
  std::vector<std::condition_variable> changed_{std::max<size_t>(options_.repeatable_workers, 1)};
  std::vector<std::shared_ptr<ActiveFile>> open_;  // In order. Each has chunks yet to be claimed.
  size_t opened_ = 0;
  size_t idle_ = 0;
  size_t highest_worker_ = 0;
  BlockId last_wanted_ = {SIZE_MAX, UINT64_MAX};
  bool is_ending_early_ = false;
  std::vector<Buffer<char>> spare_buffers_;
  std::map<BlockId, InputSummary> summaries_;
};

Reader::Reader(std::vector<std::string> paths, InputOptions options)
    : scheduler_(std::make_unique<Scheduler>(std::move(paths), std::move(options))) {}

Reader::Reader(std::vector<std::shared_ptr<FileReader>> files, size_t first_index,
               InputOptions options)
    : scheduler_(std::make_unique<Scheduler>(std::move(files), first_index, std::move(options))) {}

Reader::~Reader() = default;

void Reader::EndEarly() { scheduler_->EndEarly(); }

std::vector<InputSummary> Reader::Summaries() const { return scheduler_->Summaries(); }

bool Reader::Next(Block& block, Lookahead lookahead, size_t worker) {
  return scheduler_->Next(block, lookahead, worker);
}

void Reader::StopAfter(BlockId id) { scheduler_->StopAfter(id); }

Status CheckInputOptions(const InputOptions& options) {
  SZL_RETURN_IF_ERROR(CheckFormatOptions(*options.format, options));
  if (options.encoding.empty()) return {};
  if (!options.format->is_text)
    return Error("--encoding means nothing to the format `{}`", options.format->name);
  return DecodeCharset(nullptr, options.encoding).status();
}

Result<std::optional<uint64_t>> MeasureInputs(std::span<const std::string> paths,
                                              const InputOptions& options) {
  std::optional<uint64_t> total = 0;
  for (const std::string& path : paths) {
    SZL_ASSIGN_OR_RETURN(const FileInfo info, SourceOf(path, options).Stat(path));
    if (info.type == FileInfo::Type::kFolder)
      return Error("cannot read {}: it is a directory", path);
    total = total && info.is_regular() ? std::optional(*total + info.size) : std::nullopt;
  }
  return total;
}

}  // namespace szl
