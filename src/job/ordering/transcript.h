#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/errors.h"

namespace szl {

// What running a block did that must take effect in input order.
class Transcript {
 public:
  enum class Event : uint8_t {
    kFileOutput,
    kCommandOutput,
    kRows,             // Of the streamed table.
    kCountedRow,       // The same, but one to an event, since the table has a limit.
    kQuotaRow,         // Counts towards the job's RowQuota.
    kUndefinedRecord,  // Counts towards --max_undefs. The text, if any, is the report if it is too
                       // many.
    kFailure,          // The first is Transcript::failure.
  };

  struct Entry {
    Event event;
    std::string_view name;  // Of the file or command.
    std::string_view text;
    const char* place;  // Of the table to blame if the output cannot be written. May be null.
  };

  // Returns the string to append the event's text to. Output to one place runs together.
  std::string& Add(Event event, std::string_view name, const char* place) {
    const bool continues = !starts_.empty() && starts_.back().event == event &&
                           event <= Event::kRows && NameAt(starts_.back()) == name;
    if (!continues) {
      starts_.push_back({bytes_.size(), static_cast<uint32_t>(name.size()), event, place});
      bytes_ += name;
    }
    return bytes_;
  }

  void Fail(JobFailure failure) {
    Add(Event::kFailure, {}, nullptr);
    if (failure_ == nullptr) failure_ = std::make_shared<JobFailure>(std::move(failure));
  }
  const JobFailure& failure() const { return *failure_; }

  bool empty() const { return starts_.empty(); }
  size_t size() const { return starts_.size(); }
  size_t footprint() const { return bytes_.size() + starts_.size() * sizeof(Start); }

  Entry operator[](size_t index) const {
    const Start& start = starts_[index];
    const size_t end = index + 1 < size() ? starts_[index + 1].offset : bytes_.size();
    return {start.event, NameAt(start),
            std::string_view(bytes_.data(), end).substr(start.offset + start.name_size),
            start.place};
  }

  void Clear() {
    bytes_.clear();
    starts_.clear();
    failure_.reset();
  }

 private:
  struct Start {
    size_t offset;
    uint32_t name_size;
    Event event;
    const char* place;
  };

  std::string_view NameAt(const Start& start) const {
    return {bytes_.data() + start.offset, start.name_size};
  }

  std::string bytes_;  // Each entry's name, then its text.
  std::vector<Start> starts_;
  std::shared_ptr<const JobFailure> failure_;
};

}  // namespace szl
