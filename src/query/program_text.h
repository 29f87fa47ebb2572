#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/term.h"
#include "syntax/source.h"

namespace szl::query {

// The text of a query's program. It remembers which parts stand for which parts of the query, so
// that a message can show what the user wrote.
class ProgramText {
 public:
  ProgramText& operator<<(std::string_view text) {
    text_ += text;
    return *this;
  }
  ProgramText& operator<<(const Term& term);
  // On one line.
  ProgramText& operator<<(const Type& type);

  // With a line for each field of a tuple.
  void WriteLongType(const Type& type, const std::string& indent);
  // The `from` clause of a field, unless the name is empty.
  void WriteSource(std::string_view name);

  const std::string& text() const { return text_; }
  const std::vector<SourceOrigin>& origins() const { return origins_; }

 private:
  void WriteForm(const Term& term);
  void WriteOperand(const Term& operand, int lowest_precedence);
  void WriteList(std::span<const Term* const> items, bool are_pairs = false);

  std::string text_;
  std::vector<SourceOrigin> origins_;
};

// Terms with the same text have the same value, so this serves as a key for sharing them.
inline std::string TextOf(const Term& term) { return (ProgramText() << term).text(); }

}  // namespace szl::query
