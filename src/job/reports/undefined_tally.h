#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "engine/machine.h"
#include "syntax/source.h"

namespace szl {

// What --ignore_undefs let pass: how many records, where in the program, and why.
class UndefinedTally {
 public:
  // Returns true if this is the record's first fault. `describe` gives the fault, and a note that
  // shows the record. It is called only if they may be needed.
  template <class Describe>
  bool Add(Span span, uint64_t position, Describe describe) {
    Place& place = places_[{span.file, span.begin, span.end}];
    place.count.Add(position);
    if (position < place.first.position) {
      place.first.position = position;
      std::tie(place.first.fault, place.first.record) = describe();
    }
    return affected_.Add(position);
  }

  // `finally` has no records, so each of its faults counts.
  void AddInFinally(Span span, const std::function<Fault()>& describe);

  void Merge(const UndefinedTally& other);

  uint64_t records() const { return affected_.records; }

  // For standard error; empty if nothing was undefined. It does not depend on how records were
  // shared among tallies.
  std::string Summary(const Sources& sources, uint64_t all_records) const;

 private:
  struct RecordCount {
    // A record's faults come together, and count once.
    bool Add(uint64_t position) {
      if (latest == position) return false;
      latest = position;
      ++records;
      return true;
    }

    uint64_t records = 0;
    std::optional<uint64_t> latest;
  };

  struct Example {
    uint64_t position = UINT64_MAX;
    Fault fault;
    std::string record;
  };

  struct Place {
    RecordCount count;
    Example first;
    uint64_t times_in_finally = 0;
  };

  RecordCount affected_;
  uint64_t times_in_finally_ = 0;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Place> places_;  // By span.
};

}  // namespace szl
