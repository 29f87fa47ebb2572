// What pattern() does for each record. The checker allows it only where that is enough: see
// check/expressions/pattern.cc.
#include <memory>

#include "intrinsics/groups.h"
#include "patterns/templates.h"
#include "runtime/strings.h"

namespace szl {
namespace {

Routine BindMask(const CallSite& site) {
  const bool is_string = site.arguments[0].type->kind == Kind::kString;
  return MakeRoutine([is_string, masker = patterns::Masker()](Context& context, const Value* args,
                                                              Value& result) mutable {
    const std::string_view mask = masker.Mask(args[0].text());
    result = CopyBytes(context.heap, mask);
    if (!is_string) return;
    const size_t characters = args[0].is_ascii() ? mask.size() : CountCharacters(mask);
    result = Value::String(result.text(), characters, result.owner);
  });
}

// Keeps the latest template, which is nearly always a constant. A copy starts empty, so that each
// thread has its own.
class TemplateComparison {
 public:
  TemplateComparison() = default;
  TemplateComparison(const TemplateComparison& /*other*/) {}
  TemplateComparison& operator=(const TemplateComparison&) = delete;

  void operator()(Context& /*context*/, const Value* args, Value& result) {
    if (test_ == nullptr || test_->text() != args[1].text())
      test_ = std::make_unique<patterns::TemplateTest>(std::string(args[1].text()));
    result = Value::Bool(test_->Fits(args[0].text()));
  }

 private:
  std::unique_ptr<patterns::TemplateTest> test_;
};

}  // namespace

std::vector<Intrinsic> PatternIntrinsics() {
  constexpr std::string_view kSignatures =
      "(text: string): string\n(text: verbatim): verbatim\n(text: bytes): bytes";
  return {
      {"pattern", kSignatures,
       "The kind of a message, shown as a template such as \"Received block <*> from <*>\". It "
       "depends on the other messages, so it has two uses: as an index of an emit, and compared "
       "to a template with == or !=."},
      {"$pattern", kSignatures, "The mask of a message.", Effect::kPure, BindMask},
      {"$fitspattern",
       "(text: string, template: string): bool\n(text: verbatim, template: verbatim): bool\n"
       "(text: bytes, template: bytes): bool",
       "Whether a message fits a template.", Effect::kPure,
       [](const CallSite& /*site*/) { return MakeRoutine(TemplateComparison()); }},
  };
}

}  // namespace szl
