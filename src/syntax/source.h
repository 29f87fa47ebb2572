#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace szl {

// A stretch of one source file, in bytes.
struct Span {
  uint32_t file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
};

// From the start of `first` to the end of `last`, unless an `include` put them in different files.
inline Span Join(Span first, Span last) {
  if (first.file == last.file && last.end > first.end) first.end = last.end;
  return first;
}

// Where a Span starts, as the user counts: from 1, and obeying #line.
struct Location {
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// The bytes from `begin` to `end` of a generated program stand for `span` of what the user wrote.
struct SourceOrigin {
  uint32_t begin = 0;
  uint32_t end = 0;
  Span span;
  std::string remedy;  // What to tell the user if that part fails.
};

// The text that a program was generated from.
struct Generator {
  std::string name;
  std::string text;
  std::vector<SourceOrigin> origins;
};

struct SourceFile {
  std::string path;
  std::optional<std::string> text;  // If absent, it is read from the path.
  std::optional<Generator> generator;
};

// The text of a program and of all that it includes. Views stay valid as long as it does.
class Sources {
 public:
  // Returns the span of the whole text, less any byte order mark. `clause` is what included it.
  Span Add(std::string name, std::string text, std::optional<Span> clause = std::nullopt);

  // Records that the line after `directive` is called `name`:`line`. An empty name changes nothing.
  void Renumber(Span directive, std::string_view name, uint32_t line);

  // From now on Locate, Line and Render show the generator's text in place of this file's.
  void SetGenerator(Span file, const Generator& generator);
  // Of the least part around `span` that has one. Null if the file is not generated.
  const SourceOrigin* OriginOf(Span span) const;

  Location Locate(Span span) const;
  std::string_view Text(Span span) const;
  // The whole of the line on which the span starts.
  std::string_view Line(Span span) const;

  // Whether the compiler meets `a` before `b`.
  bool Precedes(Span a, Span b) const;

  // "file:line:col: SEVERITY: MESSAGE", the source line and a caret, each ending in a newline.
  std::string Render(Span span, std::string_view severity, std::string_view message) const;

 private:
  struct Numbering {
    uint32_t first_row;  // Rows count the lines of the file as it is, from 0.
    std::string_view name;
    uint32_t first_line;
  };

  struct File {
    std::string name;
    std::string text;
    bool is_ascii = false;
    std::vector<uint32_t> row_starts;
    std::vector<Numbering> numberings;
    std::vector<uint32_t> route;  // The outermost file, then the offset of each including clause.
    std::vector<SourceOrigin> origins;  // If it is generated. The first is of the whole file.

    uint32_t RowAt(uint32_t offset) const;
  };

  std::deque<File> files_;
};

}  // namespace szl
