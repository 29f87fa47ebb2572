// A fixture for tests that spill, save and reduce.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "base/assert.h"
#include "os/file.h"
#include "results/reduce.h"
#include "results/storage/saved_file.h"

namespace szl {

inline constexpr size_t kAmple = size_t{1} << 30;

template <class T>
T Must(Result<T> result) {
  EXPECT_EQ(result.status().message(), "");
  SZL_ASSERT(result.ok());
  return *std::move(result);
}

#define EXPECT_OK(status) EXPECT_EQ((status).message(), "")

class ScratchTest : public testing::Test {
 protected:
  ScratchTest() { std::filesystem::create_directory(folder_); }
  ~ScratchTest() override { std::filesystem::remove_all(folder_); }

  ResultOptions Options(int threads = 1, size_t limit = kAmple) {
    return {threads, limit, folder_};
  }
  std::string NewPath() { return fmt::format("{}/{}", folder_, ++files_); }

  std::string Put(std::string_view contents) {
    const std::string path = NewPath();
    std::ofstream(path) << contents;
    return path;
  }

  // What `write` writes to a file.
  template <class Write>
  std::string Written(Write write) {
    const std::string path = NewPath();
    AtomicFile target = Must(AtomicFile::Create(path));
    write(File(dup(target.file().descriptor()), path));
    EXPECT_OK(target.Commit());
    return Must(ReadFile(path, kAmple));
  }

  std::string Save(const Results& results) {
    const std::string path = NewPath();
    EXPECT_OK(SaveResults(results, Must(AtomicFile::Create(path))));
    return path;
  }

  std::string Reduce(const std::string& lines) {
    File in = Must(File::Open(Put(lines)));
    return Written([&](File out) { EXPECT_OK(ReduceStateLines(in, out)); });
  }

  const std::string folder_ = fmt::format("{}szl-results-{}", testing::TempDir(), getpid());
  int files_ = 0;
};

}  // namespace szl
