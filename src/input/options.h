#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "formats/format.h"
#include "input/sources/bucket_source.h"
#include "input/sources/source.h"

namespace szl {

struct RowPlan;

// A record's position has its file's index in the high bits, and its number in that file in these
// low bits.
inline constexpr int kRecordNumberBits = 44;
inline constexpr uint64_t kMaxInputFiles = uint64_t{1} << (64 - kRecordNumberBits);

// A pipe whose first bytes have been read already, to tell its format.
struct SampledPipe {
  File file;
  std::string first_bytes;
};

// --assume: how to treat a file if --resume or --follow cannot tell whether it has been counted.
enum class Assumption : uint8_t {
  kNone,     // The job stops.
  kNew,      // They are new logs.
  kCounted,  // They hold lines that have been counted.
};

struct InputOptions : FormatOptions {
  const SampledPipe* FindSampledPipe(const std::string& path) const {
    const auto found = sampled_pipes.find(path);
    return found == sampled_pipes.end() ? nullptr : found->second.get();
  }

  std::shared_ptr<const Source> source;  // If set, all paths are read from this source.
  std::shared_ptr<const Source> buckets = NewBucketSource();                // For URLs.
  std::map<std::string, std::shared_ptr<const SampledPipe>> sampled_pipes;  // By their paths.
  std::function<Status(const std::string& path)>
      check_path;                           // If set, for each file that is listed.
  std::shared_ptr<RowStream> row_stream;    // If set, it stands for the job's one path.
  std::shared_ptr<const RowPlan> row_plan;  // If set, it tells which rows of columns to leave out.

  const Format* format = &kLinesFormat;
  std::string temp_dir;  // For a file of columns that is compressed or piped.
  std::string encoding;  // An iconv name. If empty, bytes pass unchanged.

  // Patterns for the names of the files in folders and archives.
  std::vector<std::string> include;
  std::vector<std::string> exclude;

  // If set, it tells from a file's path that the program would pass over all its records.
  std::function<bool(const std::string&)> is_ruled_out;

  // What those patterns are relative to: the job's paths as they were given, and a cluster task's
  // file.
  std::vector<std::string> roots;
  std::string task_file;

  Assumption assumption = Assumption::kNone;

  // Whether each InputSummary is to have a digest, which costs a pass over the bytes.
  bool digests_content = false;

  // Of each file, only the records numbered from `begin_record` up to `end_record` are given out.
  uint64_t begin_record = 0;
  uint64_t end_record = UINT64_MAX;

  // If not 0, exactly this many workers call Next until it returns false, and each is given the
  // same records in every run, in increasing order. The price is that they wait for each other.
  size_t repeatable_workers = 0;

  // Tests make this small, to put boundaries everywhere. A block should fit the L2 cache.
  size_t block_size = size_t{256} << 10;
};

// Which part of each file a job reads first, so that it can be prefetched.
inline Need NeedOf(const InputOptions& options) {
  return options.format->columnar == ArrowFormat::kParquet ? Need::kEnds : Need::kAll;
}

// The flags that would cut files into the same records and fields, each as "--name=value".
std::vector<std::string> FlagsOf(const InputOptions& options, std::string_view log_format);

}  // namespace szl
