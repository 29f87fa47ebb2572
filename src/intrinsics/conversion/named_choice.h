// A conversion's parameter that chooses an encoding by name, in any mix of cases.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "intrinsics/call_site.h"
#include "runtime/routine.h"

namespace szl {

using ConvertFunction = bool (*)(Context& context, const Value& value, Value& result);

struct NamedChoice {
  std::string_view name;  // In lower case.
  ConvertFunction convert;
};

inline const NamedChoice* FindChoice(std::span<const NamedChoice> choices, std::string_view name) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  const auto found = std::ranges::find_if(choices, [&](const NamedChoice& choice) {
    return std::ranges::equal(choice.name, name, {}, {}, lower);
  });
  return found == choices.end() ? nullptr : &*found;
}

// The choice, if it is known now. With no parameter it is the first.
inline const NamedChoice* ConstantChoice(const CallSite& site,
                                         std::span<const NamedChoice> choices) {
  if (site.arguments.size() == 1) return choices.data();
  const std::optional<Constant>& name = site.arguments[1].constant;
  return name ? FindChoice(choices, name->text) : nullptr;
}

// `choices` must last for ever.
inline Routine BindChoice(const CallSite& site, std::span<const NamedChoice> choices) {
  return MakeRoutine([choices, constant = ConstantChoice(site, choices)](
                         Context& context, const Value* args, Value& result) {
    const NamedChoice* choice =
        constant != nullptr ? constant : FindChoice(choices, args[1].text());
    if (choice == nullptr) {
      return context.Undefined("{text} is not an encoding for this conversion", args[1].text());
    }
    return choice->convert(context, args[0], result);
  });
}

}  // namespace szl
