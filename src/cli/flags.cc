#include "cli/flags.h"

#include <algorithm>
#include <utility>

#include "base/suggest.h"

namespace szl {
namespace {

constexpr FlagInfo kFlags[] = {
#define SZL_OPTION(group, type, name, initial, value_name, help) \
  FlagInfo::Of<&Flags::name>(group, #name, #initial, value_name, help),
#define SZL_IGNORED_FLAG(flag, takes_value) {.name = #flag, .is_switch = !(takes_value)},
// clang-format off
#include "driver/options.def"
#include "cli/flags.def"
// clang-format on
#undef SZL_OPTION
#undef SZL_IGNORED_FLAG
};

constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
    {"h", "help"},
    {"print_raw_source", "print_source"},
    {"always_print_raw_source", "print_source"},
    {"print_rewritten_source", "print_source"},
};

const FlagInfo* FindFlag(std::string_view name) {
  for (const auto& [alias, meaning] : kAliases) {
    if (name == alias) name = meaning;
  }
  const FlagInfo* found = std::ranges::find(kFlags, name, &FlagInfo::name);
  return found == std::end(kFlags) ? nullptr : found;
}

Status UnknownFlag(std::string_view name) {
  std::vector<std::string> names;
  for (const FlagInfo& flag : kFlags) {
    if (flag.help.empty()) continue;
    names.emplace_back(flag.name);
    if (flag.is_switch) names.push_back(fmt::format("no{}", flag.name));
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  if (const auto nearest = NearestName(name, candidates)) {
    return Error("unknown flag --{}; did you mean --{}?", name, *nearest);
  }
  return Error("unknown flag --{}; szl --help lists the flags", name);
}

bool IsOperand(std::string_view argument) { return !argument.starts_with('-') || argument == "-"; }

// Takes one flag, and its value if that is separate, from the front of `arguments`.
Result<CommandLine::GivenFlag> TakeFlag(std::span<const std::string_view>& arguments) {
  std::string_view text = arguments.front();
  arguments = arguments.subspan(1);
  text.remove_prefix(text.starts_with("--") ? 2 : 1);
  const size_t equals = text.find('=');
  std::string name(text.substr(0, equals));
  std::ranges::replace(name, '-', '_');

  const FlagInfo* flag = FindFlag(name);
  if (flag == nullptr) {
    flag =
        name.starts_with("no") ? FindFlag(name.substr(name.starts_with("no_") ? 3 : 2)) : nullptr;
    if (flag == nullptr || !flag->is_switch) return UnknownFlag(name);
    if (equals != std::string_view::npos) return Error("--{} takes no value", name);
    return CommandLine::GivenFlag{flag, "false"};
  }
  if (equals != std::string_view::npos) {
    return CommandLine::GivenFlag{flag, std::string(text.substr(equals + 1))};
  }
  if (flag->is_switch) return CommandLine::GivenFlag{flag, "true"};
  if (arguments.empty()) return Error("--{} needs a value", name);
  const std::string_view value = arguments.front();
  arguments = arguments.subspan(1);
  return CommandLine::GivenFlag{flag, std::string(value),
                                !arguments.empty() && IsOperand(arguments.front())};
}

bool HasText(const Flags::OptionalText& flag) { return flag && !flag->empty(); }

// As in the original, an empty -e or --program gives way to any other program.
void DropEmptyPrograms(CommandLine& line) {
  Flags& flags = line.flags;
  if (!HasText(flags.program)) flags.program.reset();
  if (!HasText(flags.e) && (flags.program || !line.operands.empty())) flags.e.reset();
}

}  // namespace

std::span<const FlagInfo> AllFlags() { return kFlags; }

Result<CommandLine> ParseCommandLine(std::span<const std::string_view> arguments) {
  CommandLine line;
  while (!arguments.empty()) {
    const std::string_view argument = arguments.front();
    if (argument == "--") {
      line.operands.insert(line.operands.end(), arguments.begin() + 1, arguments.end());
      break;
    }
    if (IsOperand(argument)) {
      line.operands.emplace_back(argument);
      arguments = arguments.subspan(1);
      continue;
    }
    SZL_ASSIGN_OR_RETURN(CommandLine::GivenFlag flag, TakeFlag(arguments));
    // The original's -v takes a level of logging, and awk's a variable.
    if (flag.info->name == "v" && flag.value.find('=') != std::string::npos)
      return Error("-v takes a number; to give a static a value, write --set={}", flag.value);
    if (flag.info->parse == nullptr) continue;
    SZL_RETURN_IF_ERROR(flag.info->Set(line.flags, flag.value));
    line.given.push_back(std::move(flag));
    if (line.operands.empty()) {
      line.starts_with_program = HasText(line.flags.e) || HasText(line.flags.program);
    }
  }
  DropEmptyPrograms(line);
  return line;
}

}  // namespace szl
