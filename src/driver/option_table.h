// What tables of options are made of: the types that an option may have, and how each is set from
// text. The tables themselves are driver/options.def and cli/flags.def.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/status.h"
#include "engine/program.h"

namespace szl {

// A command takes whole groups of options. The values are bits, to be combined with |.
enum OptionGroup : uint32_t {
  kProgram = 1 << 0,
  kInput = 1 << 1,
  kRunning = 1 << 2,
  kTables = 1 << 3,
  kSaving = 1 << 4,
  kPrinting = 1 << 5,
  kInspection = 1 << 6,
  kCluster = 1 << 7,
  kSpark = 1 << 8,
  kTask = 1 << 9,
  kQuery = 1 << 10,
  kLive = 1 << 11,
  kLoading = 1 << 12,
  kMerging = 1 << 13,
  kEffects = 1 << 14,
  kEvaluation = 1 << 15,  // These matter to `finally` too, and so to `szl dump`.
  kGeneral = 1 << 16,
};
using OptionGroups = uint32_t;

// The types of options, besides bool and NativeMode.
struct OptionTypes {
  using Text = std::string;  // Empty only if it was not given.
  using OptionalText = std::optional<std::string>;
  using OptionalInt = std::optional<int64_t>;
  using Seed = std::optional<uint64_t>;
  using Period = std::optional<std::chrono::milliseconds>;  // Written as 500ms, 2s or 1h30m.
  using List = std::vector<std::string>;                    // Each use adds an item.
  struct CommaList : List {};  // Each use adds the items between its commas.
  struct MemoryLimit {         // Written in megabytes.
    size_t bytes = 0;          // 0 stands for the default.
  };
};

// The message of a failure is what the option takes, such as "an integer".
Status ParseOption(std::string_view text, bool& option);
Status ParseOption(std::string_view text, NativeMode& option);
Status ParseOption(std::string_view text, OptionTypes::Text& option);
Status ParseOption(std::string_view text, OptionTypes::OptionalText& option);
Status ParseOption(std::string_view text, OptionTypes::OptionalInt& option);
Status ParseOption(std::string_view text, OptionTypes::Seed& option);
Status ParseOption(std::string_view text, OptionTypes::Period& option);
Status ParseOption(std::string_view text, OptionTypes::List& option);
Status ParseOption(std::string_view text, OptionTypes::CommaList& option);
Status ParseOption(std::string_view text, OptionTypes::MemoryLimit& option);

// Passes an option that was not given.
Status CheckRange(std::string_view name, OptionTypes::OptionalInt value, int64_t least,
                  int64_t most = INT64_MAX);

// Two options that cannot be used together, as messages name them.
struct OptionConflict {
  bool is_found;
  std::string_view first;
  std::string_view second;
};
Status CheckConflicts(std::initializer_list<OptionConflict> conflicts);

// One line of a table whose options are members of `Options`.
template <class Options>
struct OptionInfo {
  template <auto kMember>
  static constexpr OptionInfo Of(OptionGroup group, std::string_view name, std::string_view initial,
                                 std::string_view value_name, std::string_view help) {
    using Type = std::remove_reference_t<decltype(std::declval<Options>().*kMember)>;
    return {.name = name,
            .group = group,
            .is_switch = std::is_same_v<Type, bool> || std::is_same_v<Type, NativeMode>,
            .is_list = std::is_base_of_v<OptionTypes::List, Type>,
            .on_by_default = initial == "true",
            .value_name = value_name,
            .help = help,
            .parse = [](std::string_view text, Options& options) {
              return ParseOption(text, options.*kMember);
            }};
  }

  Status Set(Options& options, std::string_view text) const {
    const Status parsed = parse(text, options);
    return parsed.ok() ? parsed : Error("--{} takes {}, not '{}'", name, parsed.message(), text);
  }

  std::string_view name;
  OptionGroup group = kGeneral;
  bool is_switch = false;  // As a flag it needs no value, and has a --no form.
  bool is_list = false;
  bool on_by_default = false;  // So --help shows the --no form.
  std::string_view value_name;
  std::string_view help;
  Status (*parse)(std::string_view text, Options& options) = nullptr;  // Null if it is ignored.
};

}  // namespace szl
