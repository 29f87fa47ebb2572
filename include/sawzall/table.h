// The interface of every table kind, built in or not. A kind is a SzlTabWriter, which makes a
// SzlTabEntry for each key. Emits are added to entries; entries that were filled apart (on other
// threads, machines or days) meet by Flush and Merge; and at the end each gives its SzlResults.
//
// Keys, elements, weights and rows are in the encoding of sawzall/encoding.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sawzall/encoding.h"
#include "sawzall/registration.h"
#include "sawzall/status.h"
#include "sawzall/type.h"

namespace sawzall {

// One emit. Its views last only as long as the call that receives it.
struct SzlEmit {
  std::string_view element;
  std::string_view weight;  // Empty if the table has none.
  // Random bits, if the writer Samples(). In a job they depend on --seed, the record and its place
  // in the input, and not on which thread ran it.
  uint64_t random = 0;
};

// One part of a result row.
struct SzlColumn {
  enum class Role : uint8_t {
    kValue,
    kWeight,
    kErrorBound,
    kLabel,  // Says which row this is, such as which quantile. The `szl` output format omits it.
  };

  std::string name;  // The declared name if there is one. Never empty.
  SzlType type;
  Role role = Role::kValue;
};

// The result rows of one key. A row is a value for each of the writer's columns, one after another.
// A row of no bytes at all stands for a key that has nothing to show, as in a `maximum(0)` table.
class SzlResults {
 public:
  // Starts a row. The caller writes its columns before starting another.
  SzlEncoder AddRow() {
    starts_.push_back(bytes_.size());
    return SzlEncoder(bytes_);
  }

  size_t size() const { return starts_.size(); }
  // Valid until the next change.
  std::string_view operator[](size_t row) const {
    const size_t end = row + 1 < size() ? starts_[row + 1] : bytes_.size();
    return {bytes_.data() + starts_[row], end - starts_[row]};
  }

  // Says that the rows are wrong, as when a total does not fit its type.
  void Fail(Status cause) { status_ = std::move(cause); }
  const Status& status() const { return status_; }

  // Keeps the memory, for the next key.
  void Clear() {
    bytes_.clear();
    starts_.clear();
    if (!status_.ok()) status_ = {};
  }

 private:
  std::string bytes_;
  std::vector<size_t> starts_;
  Status status_;
};

// The state of one key. One thread uses it at a time, and its writer outlives it.
class SZL_EXPORT SzlTabEntry {
 public:
  virtual ~SzlTabEntry() = default;

  // The element and weight are sure to be of the table's types.
  virtual void Add(const SzlEmit& emit) = 0;

  // Appends the state to `state`, and keeps it. Saved results hold these bytes.
  virtual void Flush(std::string& state) = 0;
  // Takes in what an entry of the same table type flushed. The bytes may be damaged: after an
  // error, the entry is good only to be cleared or destroyed.
  virtual Status Merge(std::string_view state) = 0;

  // Appends the key's rows, and keeps the state.
  virtual void Results(SzlResults& results) = 0;

  // Makes it as new, so that it can serve another key.
  virtual void Clear() = 0;
  // Roughly the bytes it holds, with its own. Called after each Add, so it must be quick.
  virtual size_t Memory() const = 0;
};

// A table kind, applied to one table type. It never changes, and all threads share it.
class SZL_EXPORT SzlTabWriter {
 public:
  // Finds the type's kind, which may refuse the type.
  static Result<std::unique_ptr<SzlTabWriter>> CreateSzlTabWriter(const SzlTableType& type);

  SzlTabWriter(const SzlTabWriter&) = delete;
  SzlTabWriter& operator=(const SzlTabWriter&) = delete;
  virtual ~SzlTabWriter() = default;

  virtual std::unique_ptr<SzlTabEntry> CreateEntry() const = 0;

  // False if an entry only keeps its elements, as a collection does. One key may then have many
  // entries, whose rows follow one another in input order, so that it need not fit in memory.
  virtual bool Aggregates() const { return true; }
  // False if emits go straight to the output and never become results, as with `text`.
  virtual bool WritesToMill() const { return true; }
  // True if every key has exactly one row.
  virtual bool HasOneRow() const { return false; }
  // True if its entries read SzlEmit::random.
  virtual bool Samples() const { return false; }
  // False if any split of the emits, merged in any order, gives the same rows. Otherwise a job
  // deals its input to threads in a fixed way, so that it prints the same each time.
  virtual bool DependsOnOrder() const { return true; }

  const SzlTableType& type() const { return type_; }
  const std::vector<SzlColumn>& columns() const { return columns_; }

 protected:
  SzlTabWriter(SzlTableType type, std::vector<SzlColumn> columns)
      : type_(std::move(type)), columns_(std::move(columns)) {}

 private:
  SzlTableType type_;
  std::vector<SzlColumn> columns_;
};

// What a program needs to declare tables of a kind.
struct SzlTabKind {
  std::string_view name;  // Must last as long as the process.
  bool has_parameter = false;
  bool has_weight = false;
  // The type has a parameter, from 0 to 2^31 - 1, and a weight exactly if the kind does.
  Result<std::unique_ptr<SzlTabWriter>> (*create)(const SzlTableType& type) = nullptr;
};

// Adds a kind, for programs compiled afterwards. It hides a built-in kind of the same name, other
// than `collection` and `sum`, which szl's own tables use. If a kind of that name has been added
// before, this fails and tables of that name are refused, since either might be meant.
SZL_EXPORT Status RegisterSzlTabKind(const SzlTabKind& kind);

}  // namespace sawzall

// At namespace scope, adds the kind `name`. The class `Writer` must have:
//   static constexpr bool kHasParameter, kHasWeight;
//   static Result<std::unique_ptr<SzlTabWriter>> Create(const SzlTableType& type);
#define REGISTER_SZL_TAB_WRITER(name, Writer)                                          \
  SZL_REGISTER_AT_STARTUP(szl_registered_kind_##name,                                  \
                          ::sawzall::RegisterSzlTabKind({#name, Writer::kHasParameter, \
                                                         Writer::kHasWeight, &Writer::Create}))
