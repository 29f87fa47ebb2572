// Which rows of a columnar file a program can skip. engine/row_analysis.h derives this from the
// program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "codec/time/zone.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// True or false of each row. A test of a field is false if the field is absent.
struct RowCondition {
  enum class Op : uint8_t {
    kAll,
    kAny,
    kNot,
    // The rest test a field.
    kPresent,
    kCompare,
    kContains,
    kStartsWith,
    kEndsWith,
  };

  // For kCompare: which outcomes of comparing the field with the constant make it true. NaN has
  // none of them.
  struct Orders {
    bool less = false;
    bool equal = false;
    bool greater = false;
  };

  bool tests_field() const { return op >= Op::kPresent; }

  Op op = Op::kAll;
  std::vector<RowCondition> operands;

  size_t field = 0;
  Kind kind = Kind::kVoid;  // The constant's. The field is converted to it, if it has another.
  Value constant;           // The program owns its text.
  Orders orders;
};

struct RowPlan {
  // If this is set, the program does nothing with a row that converts to it and fails `condition`.
  const Type* tuple = nullptr;
  RowCondition condition;
  TimeZone zone = TimeZone::Utc();

  // Whether rows that are equal in all that the program reads may be run as one, with its emits
  // repeated.
  bool merges_equal_rows = false;
};

}  // namespace szl
