#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/source.h"

namespace szl {

struct Diagnostic {
  enum class Severity : uint8_t { kError, kWarning } severity;
  Span span;
  std::string message;
  std::string rendered;  // Ready to print, with the source line and any notes.
};

// Collects what is wrong with one program.
class Diagnostics {
 public:
  explicit Diagnostics(const Sources& sources) : sources_(sources) {}

  template <class... Args>
  void Error(Span span, fmt::format_string<const Args&...> pattern, const Args&... args) {
    Add(Diagnostic::Severity::kError, span, fmt::format(pattern, args...));
  }

  // The message is one of base/warnings.h.
  void Warning(Span span, std::string message) {
    Add(Diagnostic::Severity::kWarning, span, std::move(message));
  }

  // Adds a second place to the latest diagnostic.
  void Note(Span span, std::string_view message);

  size_t error_count() const { return error_count_; }

  // In source order. Warnings about a program with errors would be guesses, and are left out.
  std::vector<Diagnostic> Take();

 private:
  void Add(Diagnostic::Severity severity, Span span, std::string message);

  const Sources& sources_;
  std::vector<Diagnostic> diagnostics_;
  size_t error_count_ = 0;
};

// Source text for a message: in backquotes, on one line, and cut short if it is long.
std::string Excerpt(std::string_view text);

}  // namespace szl
