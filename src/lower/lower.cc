#include "lower/lower.h"

#include "base/assert.h"
#include "ir/verifier.h"
#include "lower/function_lowerer.h"
#include "lower/module_state.h"
#include "runtime/freeze.h"

namespace szl::lower {

std::unique_ptr<ir::Module> Lower(const tree::Program& program, const Facts& facts,
                                  const Options& options, StaticSlots* static_slots) {
  auto module = std::make_unique<ir::Module>();
  ModuleState state{program, facts, options, *module};
  for (const FunctionFacts& function : facts.functions()) {
    FunctionLowerer(state, function, module->functions.emplace_back()).LowerFunction();
    module->function_texts.push_back(function.source == nullptr ? "" : function.source->text);
  }
  for (const auto& [variable, storage] : state.storage) {
    if (static_slots != nullptr && storage.place == Storage::Place::kStatic && !storage.state_index)
      static_slots->emplace(variable, storage.index);
  }
  Freeze(module->constants);
  state.constant_context.heap.TransferTo(module->constant_heap);

  const Status verified = ir::Verify(*module);
  if (!verified.ok()) AssertionFailed(verified.message().c_str(), __FILE_NAME__, __LINE__);
  return module;
}

}  // namespace szl::lower
