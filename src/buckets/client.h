// Requests to S3, Google Cloud Storage, Azure and web servers, which Apache's `object_store` makes.
// That is in lib/szl/szl-buckets.so, which is made of module/ and loaded when it is first needed.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "os/file.h"

namespace szl {

inline constexpr std::string_view kBucketsModule = "lib/szl/szl-buckets.so";

struct ObjectInfo {
  std::string key;      // From the top of the bucket.
  std::string version;  // Changes whenever the content does.
  uint64_t size = 0;
  int64_t modified = 0;  // In nanoseconds since 1970.
  bool is_folder = false;
};

// Runs in the background, with retries, and is cancelled when its last copy goes. Any threads may
// use it at once. Every method waits for it to end.
class BucketRequest {
 public:
  // As in module/src/failure.rs.
  enum class Failure : int { kNone, kMissing, kDenied, kNoRanges, kCutShort, kOther };

  // An error gives the cause, and has no URL or secret.
  Status status() const;
  Failure failure() const;

  // What Stat, List or Download has found.
  Result<std::vector<ObjectInfo>> Objects() const;
  // Fills `out` from the bytes of a Fetch. `offset` counts from the first of them.
  Status CopyTo(uint64_t offset, std::span<char> out) const;

 private:
  friend class BucketClient;

  std::shared_ptr<void> session_;
  std::shared_ptr<void> task_;  // Null if it could not be started.
  Status not_started_;
};

// A pool of connections, and the credentials of each bucket. It costs nothing until its first
// request. Any threads may use it at once.
class BucketClient {
 public:
  BucketRequest Stat(const std::string& url);
  // What is directly in a folder, or else every object below it and the markers of folders.
  BucketRequest List(const std::string& url, bool is_recursive);
  // Fails unless the object still has the version and the size of `object`.
  BucketRequest Fetch(const std::string& url, const ObjectInfo& object, ByteRange range);

  // These take a regular file, whatever its offset. An upload appears whole or not at all.
  BucketRequest Download(const std::string& url, const File& file);
  BucketRequest Upload(const std::string& url, const File& file);

 private:
  struct Arguments;

  BucketRequest Start(const Arguments& arguments);

  std::mutex mutex_;
  std::shared_ptr<void> session_;
};

}  // namespace szl
