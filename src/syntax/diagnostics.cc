#include "syntax/diagnostics.h"

#include <algorithm>
#include <utility>

#include "runtime/utf8.h"

namespace szl {
namespace {

// Past this many, a file is no program, and listing its faults would only use up memory.
constexpr size_t kMaxErrors = 20'000;

}  // namespace

void Diagnostics::Add(Diagnostic::Severity severity, Span span, std::string message) {
  const bool is_error = severity == Diagnostic::Severity::kError;
  if (is_error) ++error_count_;
  if (error_count_ > kMaxErrors) return;
  std::string rendered = sources_.Render(span, is_error ? "error" : "warning", message);
  diagnostics_.push_back({severity, span, std::move(message), std::move(rendered)});
}

void Diagnostics::Note(Span span, std::string_view message) {
  if (error_count_ > kMaxErrors) return;
  diagnostics_.back().rendered += sources_.Render(span, "note", message);
}

std::vector<Diagnostic> Diagnostics::Take() {
  if (error_count_ > 0) {
    std::erase_if(diagnostics_, [](const Diagnostic& diagnostic) {
      return diagnostic.severity == Diagnostic::Severity::kWarning;
    });
  }
  std::ranges::sort(diagnostics_, [&](const Diagnostic& a, const Diagnostic& b) {
    return sources_.Precedes(a.span, b.span) ||
           (!sources_.Precedes(b.span, a.span) && a.message < b.message);
  });
  return std::move(diagnostics_);
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 40;
  size_t size = 0;
  while (size < text.size() && size < kLongest && static_cast<uint8_t>(text[size]) >= ' ') {
    const size_t length = ValidSequenceLength(text.substr(size));
    if (length == 0) break;
    size += length;
  }
  return fmt::format("`{}{}`", text.substr(0, size), size < text.size() ? "..." : "");
}

}  // namespace szl
