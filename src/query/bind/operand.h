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
  std::function<const Term*(const Type* type)> read;  // `type` is an optional type.
  Layout* layout = nullptr;

  const Schema* schema = nullptr;
  const SchemaField* sampled = nullptr;  // Null if the sample lacks it.
  std::string path;                      // The names that lead to it, joined by dots.
  bool is_seen = false;                  // Some record is known to have it.
  Appearance appearance = Appearance::kUnknown;

  // If it was passed through a table: that table, and the field in the previous pass.
  Barrier* carrier = nullptr;
  const OpenField* uncarried = nullptr;

  // If it may shadow a column of the same name: itself and that column. A row's value is the first
  // of the two that is present.
  std::shared_ptr<const std::pair<Operand, Operand>> alternatives;
};

// Exactly one of `term`, `field` and `choice` is set.
struct Operand {
  Span span;
  const Term* term = nullptr;
  const OpenField* field = nullptr;
  // A deferred choice between untyped text and another value, as in `orelse(ms, 0)`. Given a kind,
  // it reads both as that kind.
  std::function<const Term*(Kind kind)> choice;
};

}  // namespace szl::query
