// What an expression of a query stands for, before its use has decided how it is read.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "formats/schema.h"
#include "query/term.h"

namespace szl::query {

// The types that the uses of a field have asked for. The tuples grow as members are named.
struct Layout {
  Type* tuple = nullptr;
  std::map<std::string, Layout, std::less<>> members;
  std::unique_ptr<Layout> elements;
};

struct Barrier;
struct Operand;

// A field of a record, or a part of one. It has no type of its own: each use reads it as what that
// use needs, and the record's tuple gains a field for each such reading.
struct OpenField {
  std::function<const Term*(const Type* type)> read;  // `type` is optional.
  Layout* layout = nullptr;

  const Schema* schema = nullptr;
  const SchemaField* sampled = nullptr;  // Null if the sample lacks it.
  std::string path;                      // The names that lead to it, joined by dots.
  bool is_seen = false;                  // Some record is known to have it.
  Appearance appearance = Appearance::kUnknown;

  // If it has come through a table: that table, and what it was before.
  Barrier* carrier = nullptr;
  const OpenField* uncarried = nullptr;

  // If it stands for the first that a row has of two columns with one name, those two.
  std::shared_ptr<const std::pair<Operand, Operand>> alternatives;
};

// Exactly one of `term`, `field` and `choice` is set.
struct Operand {
  Span span;
  const Term* term = nullptr;
  const OpenField* field = nullptr;
  // Chooses between text of no type yet and another value, as `orelse(ms, 0)` does. It reads both
  // as the kind that it is given.
  std::function<const Term*(Kind kind)> choice;
};

}  // namespace szl::query
