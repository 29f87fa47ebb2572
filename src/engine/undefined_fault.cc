#include "engine/undefined_fault.h"

#include <fmt/format.h>

namespace szl {
namespace {

bool Contains(Span outer, Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

}  // namespace

Span PlaceOfUndefined(std::span<const Span> sites, ir::Site statement, ir::Site latest) {
  const Span whole = sites[Index(statement)];
  const Span part = sites[Index(latest)];
  return Contains(whole, part) ? part : whole;
}

Fault DescribeUndefined(const Sources& sources, std::span<const Span> sites, ir::Site statement,
                        ir::Site latest, const Cause& cause) {
  const Span part = sites[Index(latest)];
  const bool is_variable = !cause.variable().empty();
  const Span failed = is_variable ? sites[cause.origin()] : part;
  // The user knows none of a generated program's variables.
  if (const SourceOrigin* origin = sources.OriginOf(failed))
    return {failed, cause.Message() + (origin->remedy.empty() ? "" : "; ") + origin->remedy};

  Fault fault{PlaceOfUndefined(sites, statement, latest)};
  fault.message = is_variable
                      ? fmt::format("`{}` is undefined: {}", cause.variable(), cause.Message())
                      : "undefined value: " + cause.Message();

  const Location shown = sources.Locate(fault.span);
  const Location origin = sources.Locate(failed);
  if (origin.line != shown.line || origin.file != shown.file) {
    fault.message += fmt::format(" (at {}:{}:{})", origin.file, origin.line, origin.column);
  }
  return fault;
}

}  // namespace szl
