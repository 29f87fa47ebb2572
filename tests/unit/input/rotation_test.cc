// Logs are written, rotated and compressed in small steps, between any two operations of a reader
// that is killed now and then. The lines that it counts must be those that were written.
#include <gtest/gtest.h>
#include <zlib.h>

#include <cstdlib>
#include <deque>
#include <map>
#include <random>

#include "input/logs/log_tracker.h"
#include "input/reader.h"
#include "memory_source.h"

namespace szl {
namespace {

using LineCounts = std::map<std::string, int>;

constexpr int64_t kMillisecond = 1'000'000;

std::string Gzipped(std::string bytes) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 4, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// A job that counts lines, and the state that outlives it.
class Counter {
 public:
  explicit Counter(std::vector<std::string> paths = {std::string(MemorySource::kFolder)})
      : paths_(std::move(paths)) {
    options_.source = files_;
    options_.block_size = 1500;
  }

  MemorySource& files() { return *files_; }
  const LineCounts& saved_counts() const { return saved_counts_; }
  const std::string& state() const { return state_; }

  // Whatever the job before has not saved is lost.
  void Start(bool follows) {
    tracker_.emplace(TrackingOptions{.paths = paths_, .follows = follows}, *Ledger::Parse(state_),
                     options_);
    counts_ = saved_counts_;
    next_position_ = 0;
  }

  Status ReadRound() {
    SZL_ASSIGN_OR_RETURN(auto planned, tracker_->Plan());
    Reader reader(std::move(planned), 0, options_);
    for (Block block; reader.Next(block);) {
      for (size_t i = 0; i < block.size(); ++i) ++counts_[std::string(block.record(i))];
      if (block.size() != 0) {
        const uint64_t first = block.position_base + block.first_record;
        EXPECT_GE(first, next_position_) << "later records must have later positions";
        next_position_ = first + block.size();
      }
      SZL_RETURN_IF_ERROR(block.error);
    }
    tracker_->CommitRound();
    if (!tracker_->has_backlog()) files_->Wait(200 * kMillisecond);
    return {};
  }

  void Save() {
    state_ = tracker_->ledger().Serialize();
    saved_counts_ = counts_;
  }

  Status Resume() {
    Start(/*follows=*/false);
    do {
      SZL_RETURN_IF_ERROR(ReadRound());
    } while (tracker_->has_backlog() || tracker_->is_waiting());
    Save();
    return {};
  }

 private:
  const std::shared_ptr<MemorySource> files_ = std::make_shared<MemorySource>();
  const std::vector<std::string> paths_;
  InputOptions options_;
  std::optional<LogTracker> tracker_;
  uint64_t next_position_ = 0;
  LineCounts counts_;
  LineCounts saved_counts_;
  std::string state_ = Ledger().Serialize();
};

enum class Lines : uint8_t {
  kUnique,
  kAfterBanner,  // Each file of each program starts with the same banner.
  kIdentical,    // All programs write the same series of lines.
  kRepeated,     // There are only two different lines.
};

// A program that writes a log, and the logrotate that looks after it.
class Writer {
 public:
  Writer(std::string name, Lines lines, MemorySource& files, std::mt19937& random,
         LineCounts& written)
      : name_(std::move(name)), lines_(lines), files_(files), random_(random), written_(written) {
    files_.Create(name_);
  }

  void Step() {
    if (steps_.empty()) Pick(4) == 0 ? PlanRotation() : PlanWriting();
    const std::function<void()> step = std::move(steps_.front());
    steps_.pop_front();
    step();
  }
  void Finish() {
    while (!steps_.empty()) Step();
  }

 private:
  size_t Pick(size_t choices) { return random_() % choices; }
  std::string Rotated(int age) const { return fmt::format("{}.{}", name_, age); }

  void PlanWriting() {
    std::vector<std::string> lines;
    for (int i = 0; lines_ == Lines::kAfterBanner && files_.Bytes(name_).empty() && i < 30; ++i)
      lines.push_back(fmt::format("setting {} has its usual value, as ever", i));
    for (size_t count = Pick(2) == 0 ? 1 + Pick(3) : Pick(260); count > 0; --count) {
      lines.push_back(lines_ == Lines::kRepeated ? (Pick(8) == 0 ? "failed" : "ok")
                      : lines_ == Lines::kIdentical
                          ? fmt::format("request {} was served", ++serial_)
                          : fmt::format("{} served {}", name_, ++serial_));
    }
    std::string text;
    for (const std::string& line : lines) {
      text += line + '\n';
      ++written_[line];
    }
    PlanAppending(name_, text);
  }

  void PlanAppending(const std::string& name, const std::string& bytes) {
    const size_t cut = Pick(bytes.size() + 1);
    for (const std::string& part : {bytes.substr(0, cut), bytes.substr(cut)}) {
      steps_.emplace_back([=, this] {
        if (!part.empty()) files_.Append(name, part);
      });
    }
  }

  void PlanRotation() {
    const bool is_newest_plain = files_.Has(Rotated(1));
    for (int age = rotations_++; age > 0; --age) {
      const std::string suffix = files_.Has(Rotated(age)) ? "" : ".gz";
      steps_.emplace_back(
          [=, this] { files_.Rename(Rotated(age) + suffix, Rotated(age + 1) + suffix); });
    }
    if (is_newest_plain && Pick(2) == 0) PlanCompressing(Rotated(2), files_.Bytes(Rotated(1)));
    if (Pick(2) == 0) {
      steps_.emplace_back([this] { files_.Rename(name_, Rotated(1)); });
      steps_.emplace_back([this] { files_.Create(name_); });
    } else {
      steps_.emplace_back([this] { files_.Create(Rotated(1)); });
      PlanAppending(Rotated(1), files_.Bytes(name_));
      steps_.emplace_back([this] { files_.Write(name_, ""); });
    }
    if (Pick(2) == 0) PlanCompressing(Rotated(1), files_.Bytes(name_));
  }

  void PlanCompressing(const std::string& name, const std::string& bytes) {
    steps_.emplace_back([=, this] { files_.Create(name + ".gz"); });
    PlanAppending(name + ".gz", Gzipped(bytes));
    steps_.emplace_back([=, this] { files_.CopyTime(name, name + ".gz"); });
    steps_.emplace_back([=, this] { files_.Remove(name); });
  }

  const std::string name_;
  const Lines lines_;
  MemorySource& files_;
  std::mt19937& random_;
  LineCounts& written_;
  std::deque<std::function<void()>> steps_;
  int serial_ = 0;
  int rotations_ = 0;
};

std::string FirstDifference(const LineCounts& written, LineCounts counted) {
  for (const auto& [line, count] : written) {
    if (counted[line] != count)
      return fmt::format("`{}` was written {} times and counted {}", line, count, counted[line]);
    counted.erase(line);
  }
  return counted.empty() ? "" : fmt::format("`{}` was never written", counted.begin()->first);
}

// Fails if the job stops. Otherwise gives a line that was lost or doubled, or nothing.
Result<std::string> Simulate(uint32_t seed, Lines lines) {
  std::mt19937 random(seed);
  const bool names_logs = seed % 2 == 0;
  Counter counter = names_logs ? Counter({"/logs/api.log", "/logs/web.log"}) : Counter();
  MemorySource& files = counter.files();
  LineCounts written;
  std::deque<Writer> writers;
  for (const char* name : {"api.log", "web.log"})
    writers.emplace_back(name, lines, files, random, written);
  SZL_RETURN_IF_ERROR(counter.Resume());

  int steps_left = 120;
  const auto step = [&] {
    if (--steps_left > 0) writers[random() % writers.size()].Step();
  };
  const uint32_t calm = 2 + random() % 30;
  files.interleave = [&] {
    if (random() % calm == 0) step();
  };
  while (steps_left > 0) {
    for (uint32_t unseen = random() % 25; unseen > 0; --unseen) step();
    files.Wait(random() % 3000 * kMillisecond);
    if (random() % 2 == 0) {
      SZL_RETURN_IF_ERROR(counter.Resume());
      continue;
    }
    counter.Start(/*follows=*/true);
    for (uint32_t rounds = random() % 10; rounds > 0; --rounds) {
      SZL_RETURN_IF_ERROR(counter.ReadRound());
      if (random() % 3 == 0) counter.Save();
    }
  }
  for (Writer& writer : writers) writer.Finish();
  SZL_RETURN_IF_ERROR(counter.Resume());
  return FirstDifference(written, counter.saved_counts());
}

// Returns the share of the histories in which the job stopped, saying that it could not tell.
// SZL_ROTATION_SEEDS is for a longer run.
double ExpectEachLineOnce(Lines lines) {
  const char* const wanted = std::getenv("SZL_ROTATION_SEEDS");
  const uint32_t seeds = wanted != nullptr ? std::stoul(wanted) : 60;
  double stops = 0;
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    const Result<std::string> difference = Simulate(seed, lines);
    if (difference.ok()) {
      EXPECT_EQ(*difference, "") << "seed " << seed;
    } else {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "--assume", difference.status().message())
          << "seed " << seed;
      ++stops;
    }
  }
  return stops / seeds;
}

TEST(Rotation, UniqueLines) { EXPECT_EQ(ExpectEachLineOnce(Lines::kUnique), 0); }
TEST(Rotation, SharedBanner) { EXPECT_LT(ExpectEachLineOnce(Lines::kAfterBanner), 0.1); }
TEST(Rotation, IdenticalLogs) { EXPECT_LT(ExpectEachLineOnce(Lines::kIdentical), 0.1); }
TEST(Rotation, RepeatedLines) { EXPECT_LT(ExpectEachLineOnce(Lines::kRepeated), 0.2); }

void Put(MemorySource& files, const std::string& name, const std::string& bytes) {
  files.Create(name);
  files.Append(name, bytes);
}

TEST(Rotation, RecordsKeepTheirOrderWhenABurstComesAtAnyMoment) {
  for (int moment = 0; moment < 40; ++moment) {
    Counter counter;
    MemorySource& files = counter.files();
    files.Create("log");
    files.Append("log", "first\n");
    counter.Start(/*follows=*/true);
    ASSERT_TRUE(counter.ReadRound().ok());

    files.Append("log", "a\n");
    int operations = 0;
    files.interleave = [&] {
      if (operations++ != moment) return;
      for (int i = 0; i < 100; ++i) files.Append("log", "burst\n");
    };
    ASSERT_TRUE(counter.ReadRound().ok());
    files.Append("log", "last\n");
    ASSERT_TRUE(counter.ReadRound().ok());
    counter.Save();
    EXPECT_EQ(counter.saved_counts().count("last"), 1);
  }
}

TEST(Ledger, UntouchedFilesAreNotOpened) {
  Counter counter;
  for (int i = 0; i < 50; ++i) Put(counter.files(), fmt::format("{}.log", i), "line\n");
  ASSERT_TRUE(counter.Resume().ok());
  const size_t opened = counter.files().opened();
  ASSERT_TRUE(counter.Resume().ok());
  EXPECT_EQ(counter.files().opened(), opened);
  EXPECT_EQ(counter.saved_counts(), (LineCounts{{"line", 50}}));
}

TEST(Ledger, FilesWithOneBannerAreEachOpenedAFewTimes) {
  constexpr int kFiles = 300;
  Counter counter;
  MemorySource& files = counter.files();
  const std::string banner = std::string(2000, '#') + '\n';
  for (int i = 0; i < kFiles; ++i)
    Put(files, fmt::format("{}.log", i), banner + fmt::format("{}\n", i));
  ASSERT_TRUE(counter.Resume().ok());
  for (int i = 0; i < kFiles; ++i) {
    const std::string name = fmt::format("{}.log", i);
    Put(files, name + ".gz", Gzipped(files.Bytes(name) + "more\n"));
    files.Remove(name);
  }
  ASSERT_TRUE(counter.Resume().ok());
  EXPECT_LE(files.opened(), 4 * kFiles);
  EXPECT_EQ(counter.saved_counts().at(std::string(2000, '#')), kFiles);
  EXPECT_EQ(counter.saved_counts().at("more"), kFiles);
}

TEST(Ledger, StopsGrowingWhenOldFilesAreDeleted) {
  Counter counter;
  std::vector<size_t> sizes;
  for (int day = 1000; day < 1200; ++day) {
    Put(counter.files(), fmt::format("day{}", day), fmt::format("{}\n", day));
    ASSERT_TRUE(counter.Resume().ok());
    counter.files().Remove(fmt::format("day{}", day));
    sizes.push_back(counter.state().size());
  }
  EXPECT_EQ(counter.saved_counts().size(), 200);
  EXPECT_LT(sizes[199], sizes[50] * 11 / 10);
}

TEST(Ledger, DamageIsAnError) {
  Counter counter;
  Put(counter.files(), "app.log", "line\n");
  ASSERT_TRUE(counter.Resume().ok());
  for (size_t size = 1; size < counter.state().size(); ++size)
    EXPECT_FALSE(Ledger::Parse(counter.state().substr(0, size)).ok()) << size;
}

}  // namespace
}  // namespace szl
