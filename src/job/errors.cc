#include "job/errors.h"

#include "base/url_secrets.h"
#include "check/front_end.h"
#include "output/safe_text.h"
#include "runtime/utf8.h"

namespace szl {

std::string RenderError(const Status& failure) {
  return failure.message().empty()
             ? ""
             : fmt::format("szl: error: {}\n", Printable(MaskUrlSecrets(failure.message())));
}

JobFailure FailureAt(const Sources& sources, const Fault& fault, JobFailure::Code code) {
  const Location at = sources.Locate(fault.span);
  return {.code = code,
          .message = MaskUrlSecrets(fault.message),
          .program_file = std::string(at.file),
          .line = static_cast<int>(at.line),
          .column = static_cast<int>(at.column),
          .rendered = sources.Render(fault.span, "error", Printable(fault.message))};
}

JobFailure FailureOf(const CheckedProgram& checked) {
  const Diagnostic& first = checked.diagnostics.front();
  JobFailure failure =
      FailureAt(checked.sources, {first.span, first.message}, JobFailure::Code::kCompile);
  failure.rendered.clear();
  for (const Diagnostic& diagnostic : checked.diagnostics) failure.rendered += diagnostic.rendered;
  return failure;
}

std::string QuotedExcerpt(std::string_view bytes) {
  constexpr size_t kMostShown = 300;
  if (bytes.size() <= kMostShown) return fmt::format("'{}'", Printable(bytes));
  size_t shown = kMostShown;
  while (shown > kMostShown - 3 && IsContinuationByte(bytes[shown])) --shown;
  return fmt::format("'{}'... ({} bytes)", Printable(bytes.substr(0, shown)), bytes.size());
}

}  // namespace szl
