// Sawzall's types. They form a graph, since a tuple may contain arrays or maps of itself, and
// they are compared by structure: never compare their addresses.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sawzall/type.h"
#include "types/constant.h"

namespace szl {

enum class Kind : uint8_t {
  kError,  // Of an expression already reported as wrong.
  kVoid,
  kBool,
  kInt,
  kUint,
  kFloat,
  kTime,
  kFingerprint,
  kDuration,
  kString,
  kBytes,
  kVerbatim,
  kNumber,
  kArray,
  kMap,
  kTuple,
  kOptional,
  kFunction,
  kTable,
};

// Whether all types of the kind are one type, which BasicType gives.
constexpr bool HasNoParts(Kind kind) { return kind <= Kind::kNumber; }

struct Type;

// What a field of a proto tuple declares after its type: `= default @ tag: encoding traits`.
struct ProtoField {
  int32_t tag = 0;
  std::string encoding;  // As written, such as "sint32"; empty for the type's usual one.
  std::optional<Constant> default_value;

  bool operator==(const ProtoField&) const = default;

  // The traits, each written as its name.
  bool packed = false;    // An array of scalars that is encoded as one run.
  bool implicit = false;  // A basic value that is not encoded when it is zero or empty.
  std::string oneof;      // `oneof NAME`: decoding this field clears the others with that name.
  // A tuple that may contain the one it is in, with no array between. Its default contains itself,
  // so whatever walks a value must pass over this field unless it is present.
  bool recursive = false;
};

// What protobuf's JSON mapping needs to know of a field. It is no part of a type's structure.
struct JsonField {
  std::vector<std::string> names;  // `json "NAME"...`: all are read, and the first is written.
  bool is_map = false;             // `map`: an array of {key, value} that is written as an object.
};

struct EnumValue {
  std::string name;
  int64_t number = 0;
};

// A component of a type, with its optional name.
struct Field {
  std::string name;
  const Type* type = nullptr;
  ProtoField proto;
  JsonField json;
  std::string source;       // `from "NAME"`: its name in a record, if that is not `name`.
  bool is_pattern = false;  // Of a table's index to which some emit gives pattern().
};

// Where a table's values go.
enum class Destination : uint8_t { kAggregator, kFile, kProcess };

struct Type {
  Kind kind = Kind::kError;
  std::string name;  // From the type declaration, if there was one. Not part of the structure.

  std::vector<EnumValue> enum_values;  // Of `int enum {...}`. Not part of the structure.

  Field element;              // Of an array, optional or table; a map's value; a function's result.
  Field key;                  // Of a map.
  std::vector<Field> fields;  // Of a tuple; a function's parameters; a table's indices.

  bool is_proto = false;       // A tuple whose fields have tags and remember whether they were set.
  bool is_message = false;     // A proto tuple declared `parsedmessage`: a message, not a group.
  bool is_unfinished = false;  // A tuple whose fields are still being declared.
  bool has_implied_tags = false;  // A proto tuple written `proto {...}`.

  // A tuple's statics and nested types, spelled out, each with the number of fields before it.
  std::vector<std::pair<size_t, std::string>> declarations;

  std::string table_kind;  // "sum", "top", ...
  Field weight;            // Its type is null if the table has none.
  Destination destination = Destination::kAggregator;
  bool has_format = false;      // The table receives strings made by its format() clause.
  std::string table_parameter;  // The 10 of `top(10)`: its value if constant, else as written.
  std::string table_clauses;    // As written, each after a space.
  std::vector<const Type*> clause_arguments;  // Of file() or proc(), and then of format().
  std::vector<sawzall::SzlAggregate>
      aggregates;  // Of a `group`: one for each field of its element.
  sawzall::SzlRanking ranking;

  // Held in one word, and owning nothing.
  bool is_scalar() const { return kind >= Kind::kBool && kind <= Kind::kDuration; }
  // A value with no parts: a basic one, a duration, a verbatim or a number.
  bool is_simple() const { return kind >= Kind::kBool && HasNoParts(kind); }
  // One of the eight types that have literals of the original's and protobuf encodings.
  bool is_basic() const {
    return kind >= Kind::kBool && kind <= Kind::kBytes && kind != Kind::kDuration;
  }
  // Its value is a view of bytes.
  bool is_text() const { return kind >= Kind::kString && kind <= Kind::kVerbatim; }
  // Can be indexed, and has a length: a string, bytes, an array or a map.
  bool is_container() const {
    return kind == Kind::kString || kind == Kind::kBytes || kind == Kind::kArray ||
           kind == Kind::kMap;
  }
  bool is_optional() const { return kind == Kind::kOptional; }
  // The T of `optional T`, and any other type itself.
  const Type& plain() const { return is_optional() ? *element.type : *this; }
  // May hold a reference to the heap.
  bool is_counted() const {
    const Kind held = plain().kind;
    return held >= Kind::kString && held <= Kind::kTuple && held != Kind::kNumber;
  }
};

// The one instance of a kind that has no parts.
const Type* BasicType(Kind kind);

// Owns the composite types of one program. Their addresses are stable.
class TypePool {
 public:
  Type* New(Kind kind) { return &types_.emplace_back(Type{.kind = kind}); }
  const Type* ArrayOf(const Type* element);
  const Type* MapOf(const Type* key, const Type* value);
  // `type` itself if it is already optional.
  const Type* OptionalOf(const Type* type);

 private:
  std::deque<Type> types_;
};

}  // namespace szl
