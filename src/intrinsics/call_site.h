#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codec/time/zone.h"
#include "types/constant.h"
#include "types/type.h"

namespace szl {

class FileSet;

// The environment variables that a program reads.
struct VariableUse {
  std::set<std::string> names;
  bool has_computed_name = false;
};

// The choices of a whole job that change what intrinsics do.
struct LibraryOptions {
  std::string time_zone = "PST8PDT";
  std::shared_ptr<ZoneUse> zone_use;          // Is told of the uses of that zone, if it is set.
  std::shared_ptr<VariableUse> variable_use;  // Is filled in as calls are bound, if it is set.
  std::shared_ptr<FileSet> side_files;        // Is told of the files that calls read, if it is set.
  bool restricted = false;                    // No files, commands or environment.
  std::string log_format;  // The layout that "combined" reads, if not the usual one.
  bool seeded = false;     // rand() and nrand() follow Context::seed and Context::position.
};

enum class Marker : uint8_t {
  kNone,
  // The word before an argument of saw(), sawn() or sawzall().
  kSkip,
  kSubmatch,
  kRest,
  // An argument of a file() or proc() clause that mentions no index and not the element.
  kStatic,
};

// Whether text is the record, and so has the separator and the header of its file.
enum class Provenance : uint8_t {
  kOther,
  kRecord,  // Perhaps converted, sliced or edited.
  kEither,  // Such as the parameter of a function that is given both.
};

struct Argument {
  const Type* type = nullptr;
  std::optional<Constant> constant;  // If it is known. It is passed at run time all the same.
  Marker marker = Marker::kNone;
  Provenance provenance = Provenance::kOther;
};

// How a program uses an array when all it does is take its length and index it with constants.
struct ElementUse {
  std::vector<size_t> indices;  // Ascending. Other elements may be left empty.
  bool length = false;          // If false, the array may end after the last of `indices`.
};

// What is known about one call of an intrinsic, or one conversion. The types outlive any Routine;
// the CallSite does not.
struct CallSite {
  std::vector<Argument> arguments;
  const Type* result = nullptr;
  LibraryOptions options;

  // Chances to do less work, which a routine may ignore.
  std::optional<ElementUse> element_use;
  // Whether the program can observe a field, or its inproto() bit. One that it cannot may hold
  // Value{}. Whether the result is defined must not depend on this.
  std::function<bool(const Type& tuple, size_t field)> reads_field = [](const Type&, size_t) {
    return true;
  };
};

}  // namespace szl
