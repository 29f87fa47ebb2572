// Logs whose lines that start with `#` describe the rows below them.
#pragma once

#include <string>
#include <string_view>

#include "formats/format.h"
#include "formats/framing/line_framer.h"

namespace szl {

class DirectiveFramer : public FilteringLineFramer {
 public:
  using FilteringLineFramer::FilteringLineFramer;

 private:
  bool IsDirective(std::string_view /*line*/) const final { return true; }
};

// For Format::open. Among files whose format was inferred, one that starts with no directive is
// rejected.
template <class Framer>
Status OpenWithDirectives(OpenFile& file, const FormatOptions& options) {
  const std::string_view head = file.stream->peeked();
  const size_t first = head.find_first_not_of(" \t\r\n");
  if (options.is_inferred && first != std::string_view::npos && head[first] != '#') {
    return Error(
        "it does not start with a `#` line, as the other files do; leave it out with --exclude, "
        "or give --format=lines to read every line as text");
  }
  return UseLineFramer(file, options, std::make_unique<Framer>(file.line_filter));
}

inline std::string DirectiveOr(const InputSource& source, std::string_view name,
                               std::string_view usual) {
  const auto found = source.directives.find(name);
  return found == source.directives.end() ? std::string(usual) : found->second;
}

}  // namespace szl
