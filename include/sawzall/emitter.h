#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "sawzall/executable.h"
#include "sawzall/status.h"

namespace sawzall {

// Receives the emits of one Process to one table. `emit t[1] <- {"foo": 1, "bar": 0};` is:
//
//   Begin(kEmit, 1)
//     Begin(kIndex, 1)  PutInt(1)  End(kIndex, 1)
//     Begin(kElement, 1)
//       Begin(kMap, 2)  PutString("foo")  PutInt(1)  PutString("bar")  PutInt(0)  End(kMap, 2)
//     End(kElement, 1)
//   End(kEmit, 1)
//
// kIndex is left out if the table has no indices, and kWeight follows kElement if it has a weight.
// The length counts indices, fields, elements or entries. Views last only as long as the call.
// An optional comes as an array of at most one element, a number as an int or a float, a verbatim
// as bytes, and a duration as an int of nanoseconds.
class SZL_EXPORT Emitter {
 public:
  enum class Group : uint8_t { kEmit, kIndex, kElement, kWeight, kArray, kMap, kTuple };

  virtual ~Emitter() = default;

  virtual void Begin(Group group, size_t length) = 0;
  virtual void End(Group group, size_t length) = 0;

  virtual void PutBool(bool value) = 0;
  virtual void PutInt(int64_t value) = 0;
  virtual void PutUint(uint64_t value) = 0;
  virtual void PutFloat(double value) = 0;
  virtual void PutTime(uint64_t microseconds) = 0;
  virtual void PutFingerprint(uint64_t value) = 0;
  virtual void PutString(std::string_view text) = 0;
  virtual void PutBytes(std::string_view bytes) = 0;

  // Asked after each emit. A failure stops the record, and Process::Run returns it.
  virtual Status status() const { return {}; }
};

class SZL_EXPORT EmitterFactory {
 public:
  virtual ~EmitterFactory() = default;

  // Called by Process::Initialize for each table. A null emitter drops the table's emits.
  virtual Result<std::shared_ptr<Emitter>> NewEmitter(const TableInfo& table) = 0;
};

}  // namespace sawzall
