#include "cli/explain.h"

#include <absl/strings/str_split.h>

#include <vector>

#include "base/suggest.h"
#include "check/reports.h"
#include "intrinsics/intrinsic.h"

namespace szl {
namespace {

std::vector<std::string> Split(std::string_view text, char separator) {
  return absl::StrSplit(std::string(text), separator, absl::SkipEmpty());
}

template <class Words>
std::string Wrap(const Words& words) {
  constexpr size_t kWidth = 80;
  std::string text;
  size_t line_start = 0;
  for (const std::string_view word : words) {
    if (!text.empty()) {
      const bool fits = text.size() - line_start + 1 + word.size() <= kWidth;
      text += fits ? ' ' : '\n';
      if (!fits) line_start = text.size();
    }
    text += word;
  }
  return text + '\n';
}

std::vector<std::string_view> AllNames() {
  std::vector<std::string_view> names = PredeclaredNames();
  for (const Intrinsic* intrinsic : AllIntrinsics()) names.push_back(intrinsic->name);
  return names;
}

std::string ExplainIntrinsic(const Intrinsic& intrinsic) {
  std::string text;
  for (const std::string& signature : Split(intrinsic.signatures, '\n')) {
    text += fmt::format("{}: function{};\n", intrinsic.name, signature);
  }
  for (const std::string& paragraph : Split(intrinsic.doc, '\n')) {
    text += '\n' + Wrap(Split(paragraph, ' '));
  }
  return text;
}

}  // namespace

Result<std::string> Explain(std::string_view name) {
  if (name.empty()) return Wrap(AllNames());
  if (const Intrinsic* intrinsic = FindIntrinsic(name)) return ExplainIntrinsic(*intrinsic);
  if (std::optional<std::string> text = ExplainPredeclared(name)) return *std::move(text);
  if (const auto nearest = NearestName(name, AllNames())) {
    return Error("`{}` is not predeclared; did you mean `{}`?", name, *nearest);
  }
  return Error("`{}` is not predeclared; --explain= lists the names that are", name);
}

}  // namespace szl
