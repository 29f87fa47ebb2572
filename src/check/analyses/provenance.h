// Finds which texts are the record, so that each call that splits text can be given its separator
// and header when it is compiled.
//
// The record stays the record through variables, parameters, results, conversions, slices, joins
// and the intrinsics that edit text. A piece that was split from it is other text.
#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "check/tree.h"
#include "intrinsics/call_site.h"

namespace szl {

class ProvenanceAnalysis {
 public:
  explicit ProvenanceAnalysis(const tree::Program& program);

  Provenance Of(const tree::Expr& text) const;

  // The tuples to which the program may convert the record, in the format of this name.
  std::vector<const Type*> RowTypes(std::string_view format) const;

  // Whether each use of `input` is as the argument of a conversion in one of these formats.
  bool IsOnlyConverted(std::span<const std::string_view> formats) const;

  // As the argument of T(input, "parquet"), `input` only stands for the current row. If the program
  // converts rows in no other way, a row's text need not be made until another use asks for it.
  bool makes_row_text_on_demand() const { return !row_handles_.empty(); }
  bool AsksForRowText(const tree::Expr& input) const {
    return makes_row_text_on_demand() && !row_handles_.contains(&input);
  }

 private:
  class Solver;

  void FindRowHandles();

  // What a text may be. A literal is neither, so that `s := ""` decides nothing.
  enum Origins : uint8_t { kNeither = 0, kFromRecord = 1, kFromElsewhere = 2 };

  std::unordered_map<const tree::Expr*, unsigned> origins_;
  std::vector<const tree::Expr*> conversions_;  // To tuples, with a constant parameter.
  std::unordered_set<const tree::Expr*> row_handles_;
  size_t uses_of_input_ = 0;
};

}  // namespace szl
