#include "sawzall/job.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace sawzall {
namespace {

using namespace std::chrono_literals;
using Code = JobError::Code;

class PublicJob : public testing::Test {
 protected:
  void SetUp() override { Append(1, 20'000); }
  void TearDown() override { std::filesystem::remove(path_); }

  void Append(int first, int last) const {
    std::ofstream out(path_, std::ios::app);
    for (int i = first; i <= last; ++i) out << "n=" << i << " parity=" << i % 2 << '\n';
  }

  JobOptions Over(std::string program) const {
    JobOptions options;
    options.set_program_text(std::move(program));
    options.add_input(path_);
    options.set_threads(3);
    return options;
  }

  static int64_t Total(const Results& results) {
    Result<Rows> rows = results.Read("n");
    return rows.ok() && rows->Next() ? rows->GetInt(0) : 0;
  }

  static JobError Failure(const JobOptions& options) {
    Job job(options);
    EXPECT_FALSE(job.Wait());
    EXPECT_TRUE(job.results().table_names().empty());
    return job.error().value();
  }

  static constexpr const char* kCount = "n: table sum of int; emit n <- 1;";
  const std::string path_ = testing::TempDir() + "szl-job-" + std::to_string(getpid());
};

TEST_F(PublicJob, RunsAProgramWithSettingsAndFinally) {
  JobOptions options = Over(
      "static step := 1; whole: table sum of int; n: table sum of int; emit whole <- step; finally "
      "{ "
      "emit n <- whole[] + 1; }");
  options.set_static("step", "2");
  Job job(options);
  ASSERT_TRUE(job.Wait());
  EXPECT_EQ(job.results().table_names(), std::vector<std::string>{"n"});
  EXPECT_EQ(Total(job.results()), 40'001);
  EXPECT_EQ(job.records_read(), 20'000);
  EXPECT_EQ(job.bytes_read(), job.total_bytes());
}

TEST_F(PublicJob, ReadsRankedRowsOfEveryType) {
  Job job(Over(R"(
      t: table rows[id: verbatim] of {n: optional number, took: duration} sort(-took) limit(2);
      n := int(matchstrs(`[0-9]+`, string(input))[0], 10);
      emit t[format("0%d", n)] <- {n % 2 == 0 ? absent : number(n), n * 1s};)"));
  ASSERT_TRUE(job.Wait());
  Result<Rows> rows = job.results().Read("t");
  ASSERT_TRUE(rows.ok() && rows->Next());
  EXPECT_EQ(rows->GetString(0), "020000");
  EXPECT_TRUE(rows->IsAbsent(1));
  EXPECT_EQ(rows->GetInt(2), 20'000'000'000'000);
  ASSERT_TRUE(rows->Next());
  EXPECT_TRUE(rows->GetNumber(1) == SzlNumber(__int128_t{19'999}));
  EXPECT_FALSE(rows->Next());
  EXPECT_TRUE(rows->status().ok());
}

TEST_F(PublicJob, AnswersAQuery) {
  JobOptions options;
  options.set_query("count where parity == 1 and n > 10");
  options.add_input(path_);
  Job job(options);
  ASSERT_TRUE(job.Wait());
  Result<Rows> rows = job.results().Read("answer");
  ASSERT_TRUE(rows.ok() && rows->Next());
  EXPECT_EQ(rows->GetInt(0), 9995);
}

TEST_F(PublicJob, FailuresHaveACodeAndAPlace) {
  const JobError compiling = Failure(Over("\n  x := y;"));
  EXPECT_EQ(std::tuple(compiling.code(), compiling.line(), compiling.column()),
            std::tuple(Code::kCompile, 2, 8));
  const JobError running = Failure(Over(R"(assert(string(input) != "n=15000 parity=0");)"));
  EXPECT_EQ(std::tuple(running.code(), running.input_file(), running.input_line()),
            std::tuple(Code::kRun, path_, 15'000));

  JobOptions options = Over(kCount);
  options.set_format("nonesuch");
  EXPECT_EQ(Failure(options).code(), Code::kOptions);
  options = Over(kCount);
  options.add_input(path_ + ".missing");
  EXPECT_EQ(Failure(options).code(), Code::kInput);
}

TEST_F(PublicJob, GivesTheTypedAnswerOfAQueryWithoutAnExplicitWait) {
  JobOptions options;
  options.set_query("max(int(n)), mean(n where n < 0) by parity");
  options.add_input(path_);
  Result<Rows> rows = Job(options).results().Read("answer");
  ASSERT_TRUE(rows.ok() && rows->Next());
  EXPECT_EQ(rows->columns()[1].type.kind, SzlType::Kind::kInt);
  EXPECT_EQ(rows->GetInt(1), 20'000);
  EXPECT_FALSE(rows->IsAbsent(0));
  EXPECT_TRUE(rows->IsAbsent(2));
  EXPECT_EQ(rows->GetFloat(2), 0);
  EXPECT_TRUE(rows->status().ok());
}

TEST_F(PublicJob, MergesTheTablesFromBeforeFinally) {
  const JobOptions options = Over(
      std::string(kCount) + "half: table collection of int; finally { emit half <- n[] / 2; }");
  Results both = Job(options).results();
  EXPECT_EQ(both.table_names(), std::vector<std::string>{"half"});
  EXPECT_FALSE(both.Merge(Job(options).results()).ok());  // The same input again.
  both.set_force(true);
  ASSERT_TRUE(both.Merge(Job(options).results()).ok());
  EXPECT_EQ(Total(both), 40'000);
  EXPECT_FALSE(both.Read("half")->Next());
}

TEST_F(PublicJob, TakesAnyOptionByTheNameOfItsFlag) {
  JobOptions options = Over(kCount);
  ASSERT_TRUE(options.Set("num_records", "7").ok());
  EXPECT_EQ(Total(Job(options).results()), 7);
  EXPECT_FALSE(options.Set("num_records", "seven").ok());
  EXPECT_FALSE(options.Set("nonesuch", "7").ok());
}

TEST_F(PublicJob, ResumesFromAState) {
  const std::string state = path_ + ".state";
  JobOptions options = Over(kCount);
  options.set_resume(state);
  EXPECT_EQ(Total(Job(options).results()), 20'000);
  Append(1, 5);
  Job again(options);
  EXPECT_EQ(Total(again.results()), 20'005);
  EXPECT_EQ(again.records_read(), 5);
  std::filesystem::remove(state);
}

TEST_F(PublicJob, FollowsAFileAndGivesSnapshots) {
  JobOptions options = Over(kCount);
  options.set_follow(true);
  Job job(options);
  const auto await = [&](int64_t total) {
    while (Total(*job.Snapshot()) != total) ASSERT_FALSE(job.WaitFor(10ms));
  };
  await(20'000);
  Append(1, 5);
  await(20'005);
  job.Finish();
  ASSERT_TRUE(job.Wait());
  EXPECT_EQ(Total(job.results()), 20'005);
}

TEST_F(PublicJob, AThousandCancelledJobsLeaveNoThread) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const JobOptions endless =
      Over("n: table sum[bytes] of int; emit n[input] <- 1; while (len(input) > 15) ;");
  std::thread([] {}).join();  // A sanitizer starts a thread of its own along with the first.
  const auto before = threads();
  for (int i = 0; i < 1000; ++i) {
    Job job(endless);
    if (i % 10 == 0) job.WaitFor(2ms);
    if (i % 2 == 0) continue;  // The destructor cancels.
    job.Cancel();
    ASSERT_FALSE(job.Wait());
    ASSERT_EQ(job.error().value().code(), Code::kCancelled);
  }
  // A thread that has been joined may be listed for a moment more.
  for (int i = 0; i < 1000 && threads() > before; ++i) std::this_thread::sleep_for(1ms);
  EXPECT_LE(threads(), before);
}

}  // namespace
}  // namespace sawzall
