// The types of tables and of the values in them. They stand alone, with no program behind them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sawzall/status.h"

namespace sawzall {

struct SzlField;

struct SZL_EXPORT SzlType {
  // The numbers are stored in saved results.
  enum class Kind : uint8_t {
    kBool = 0,
    kInt = 1,
    kUint = 2,
    kFloat = 3,
    kTime = 4,
    kFingerprint = 5,
    kString = 6,
    kBytes = 7,
    kArray = 8,
    kMap = 9,
    kTuple = 10,
    kOptional = 11,
    kNumber = 12,
    kVerbatim = 13,
    kDuration = 14,
  };

  Kind kind = Kind::kInt;
  // A tuple's fields, the one element of an array or optional, or a map's key and value.
  std::vector<SzlField> fields;

  // Whether it is an array, map, tuple or optional.
  bool is_composite() const { return kind >= Kind::kArray && kind <= Kind::kOptional; }
  bool is_optional() const { return kind == Kind::kOptional; }
  // The T of `optional T`, and any other type itself.
  const SzlType& plain() const;
  // `optional T`, or `type` itself if it is already optional.
  static SzlType OptionalOf(SzlType type);

  // As a program would write it.
  std::string ToString() const;
  // Names count.
  bool operator==(const SzlType& other) const;
};

struct SzlField {
  std::string name;  // Empty if none was declared.
  SzlType type;
  // Of an index that gets pattern(): its states are of masked messages, and its rows of templates.
  bool is_pattern = false;

  bool operator==(const SzlField& other) const = default;
};

inline const SzlType& SzlType::plain() const { return is_optional() ? fields[0].type : *this; }

// What a `group` table does with one field of its element, such as `percentile(50, 99)`.
struct SzlAggregate {
  std::string name;
  std::vector<double> parameters;

  bool operator==(const SzlAggregate& other) const = default;
};

// Which of a table's rows are shown, and in what order: its `sort(...)` and `limit(...)` clauses.
struct SzlRanking {
  std::vector<std::string> sort;  // Names of columns, each after a `-` if its order is descending.
  std::optional<uint64_t> limit;
  std::vector<std::string> limit_by;  // If any: the limit is for each group of these columns.

  bool operator==(const SzlRanking& other) const = default;
};

// `table kind(parameter)[indices] of element weight weight`
struct SZL_EXPORT SzlTableType {
  std::string kind;
  std::optional<int64_t> parameter;
  std::vector<SzlField> indices;
  SzlField element;  // A string if the table has a format() clause.
  std::optional<SzlField> weight;
  std::vector<SzlAggregate> aggregates;  // Of a `group`: one for each field of the element.
  SzlRanking ranking;

  // Bytes that Parse reads back, in this and every later release.
  std::string Serialize() const;
  static Result<SzlTableType> Parse(std::string_view bytes);

  // As a program would write it.
  std::string ToString() const;
  // Names count.
  bool operator==(const SzlTableType& other) const = default;
};

}  // namespace sawzall
