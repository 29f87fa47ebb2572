#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "sawzall/emitter.h"
#include "sawzall/status.h"
#include "sawzall/table.h"

namespace sawzall {

// An Emitter that aggregates in memory, with an entry for each key. A mapper overrides WriteValue
// and calls Flusher when memory runs short; a reducer calls Merge with what the mappers wrote.
class SZL_EXPORT SzlEmitter : public Emitter {
 public:
  // SzlTabWriter::CreateSzlTabWriter makes the writer of a TableInfo's type.
  SzlEmitter(std::string name, std::shared_ptr<const SzlTabWriter> writer);
  ~SzlEmitter() override;

  const std::string& name() const;
  const SzlTabWriter& writer() const;

  // Sampling is seeded at random unless this is called. Emitters to be merged need different seeds.
  void set_seed(uint64_t seed);

  // One emit, with its key and values already encoded. It is what the Put calls add up to.
  Status Add(std::string_view key, std::string_view element, std::string_view weight = {});

  // Takes in what WriteValue received, here or in any emitter of the same table type. After a
  // failure the key's state is unreliable, so the emitter refuses all calls until Clear.
  Status Merge(std::string_view key, std::string_view value);

  // Calls WriteValue for each key in ascending order, and then Clear. After a failure it still
  // holds the keys that were not written.
  Status Flusher();

  // Prints the rows as szl does, and keeps the state.
  Status DisplayResults(std::FILE* out = stdout);

  size_t GetMemoryUsage() const;  // Roughly, in bytes.
  void Clear();

  void Begin(Group group, size_t length) final;
  void End(Group group, size_t length) final;
  void PutBool(bool value) final;
  void PutInt(int64_t value) final;
  void PutUint(uint64_t value) final;
  void PutFloat(double value) final;
  void PutTime(uint64_t microseconds) final;
  void PutFingerprint(uint64_t value) final;
  void PutString(std::string_view text) final;
  void PutBytes(std::string_view bytes) final;
  Status status() const final;

 protected:
  // `key` holds the indices, encoded as in sawzall/encoding.h, and `value` is the entry's state.
  // Unless it is overridden, it prints the key's rows on standard output.
  virtual Status WriteValue(std::string_view key, std::string_view value);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sawzall
