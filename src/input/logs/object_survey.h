// Brings a ledger up to date with the objects that URLs name. Objects are not rotated, so a key and
// a version say which is which, and nothing that has been counted need be fetched.
//
// A new version of a key is compared with what was counted under that key. If it starts with all of
// that, as one of Azure's append blobs does, it is read on from there. If it shares no lines, it is
// a new log. Anything else is left to Doubts.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "input/folders.h"
#include "input/logs/doubts.h"
#include "input/logs/ledger.h"

namespace szl {

class ObjectSurveyor {
 public:
  // `ignored` are the job's own objects. `options` must outlive this.
  ObjectSurveyor(std::vector<std::string> urls, std::vector<std::string> ignored,
                 const InputOptions& options)
      : urls_(std::move(urls)), ignored_(std::move(ignored)), options_(options) {}

  // A listing is slow and costs money, so this does nothing if the last one was recent.
  Status Update(Ledger& ledger, const Doubts& doubts);

 private:
  using Clock = std::chrono::steady_clock;

  Status Reconcile(std::span<const ListedFile> files, Ledger& ledger, const Doubts& doubts) const;
  // Returns false if the new version is another log.
  Result<bool> Continue(Log& log, const ListedFile& file, const Doubts& doubts) const;

  const std::vector<std::string> urls_;
  const std::vector<std::string> ignored_;
  const InputOptions& options_;
  std::optional<Clock::time_point> next_listing_;
};

// Whether the object has been replaced or deleted since it was listed. This asks the server again,
// and drops all that was listed or fetched ahead, so call it only after a failure.
bool HasObjectChanged(const std::string& url, const FileInfo& listed, const InputOptions& options);

}  // namespace szl
