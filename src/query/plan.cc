#include "query/plan.h"

#include <algorithm>

#include "check/predeclared.h"
#include "intrinsics/intrinsic.h"
#include "syntax/token.h"

namespace szl::query {

std::string Plan::ClaimName(std::string_view wanted) {
  const bool is_reserved = std::ranges::count(kKeywords, wanted, &FixedToken::spelling) != 0 ||
                           std::ranges::count(AllPredeclared(), wanted, &Predeclared::name) != 0 ||
                           FindIntrinsic(wanted) != nullptr || wanted == "finally" ||
                           wanted == "optional" || wanted == "in";
  const std::string name = FreeName(std::string(wanted) + (is_reserved ? "_" : ""),
                                    [&](const std::string& each) { return names_.contains(each); });
  names_.insert(name);
  return name;
}

void ForEachTerm(const Pass& pass, const std::function<void(const Term&)>& visit) {
  for (const Step& step : pass.steps) {
    if (const auto* filter = std::get_if<Filter>(&step)) visit(*filter->condition);
    if (const auto* evaluation = std::get_if<Evaluation>(&step))
      visit(*evaluation->variable->value);
    if (const auto* assertion = std::get_if<Assertion>(&step)) visit(*assertion->call);
    if (const auto* loop = std::get_if<const Loop*>(&step)) {
      for (const Loop::Reading& reading : (*loop)->readings) visit(*reading.collection);
      if ((*loop)->keys != nullptr) visit(*(*loop)->keys);
    }
  }
  for (const TableColumn& index : pass.sink->indices) visit(*index.value);
  for (const TableColumn& column : pass.sink->columns) visit(*column.value);
}

void Plan::DropUnusedTotals() {
  std::set<const Variable*> used;
  const std::function<void(const Term&)> note_uses = [&](const Term& term) {
    for (const Term* operand : term.operands) note_uses(*operand);
    if (term.variable != nullptr && term.variable->value != nullptr &&
        used.insert(term.variable).second)
      note_uses(*term.variable->value);
  };
  for (auto pass = passes.end(); pass != passes.begin();) {
    --pass;
    if (pass->result != nullptr && !used.contains(pass->result)) {
      pass = passes.erase(pass);
    } else {
      ForEachTerm(*pass, note_uses);
    }
  }
}

}  // namespace szl::query
