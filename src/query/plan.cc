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

}  // namespace szl::query
