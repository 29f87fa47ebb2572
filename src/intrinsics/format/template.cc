#include "intrinsics/format/template.h"

#include <algorithm>
#include <charconv>

#include "base/assert.h"
#include "runtime/utf8.h"
#include "types/spelling.h"

namespace szl {
namespace {

constexpr size_t kMaxWidth = 1'000'000;

struct VerbRule {
  std::string_view letters;
  std::string_view wanted;
  bool (*accepts)(Kind);
};

template <Kind... kKinds>
bool IsOneOf(Kind kind) {
  return ((kind == kKinds) || ...);
}

constexpr VerbRule kRules[] = {
    {"b", "a bool", IsOneOf<Kind::kBool>},
    {"cdikouxX", "an int or a uint", IsOneOf<Kind::kInt, Kind::kUint>},
    {"eEfgG", "a float", IsOneOf<Kind::kFloat>},
    {"p", "a fingerprint", IsOneOf<Kind::kFingerprint>},
    {"qs", "a string", IsOneOf<Kind::kString>},
    {"t", "a time", IsOneOf<Kind::kTime>},
    {"T", "a value", [](Kind kind) { return kind != Kind::kVoid; }},
};

// False if `c` is no flag.
bool SetFlag(char c, Verb& verb) {
  switch (c) {
    case '-':
      verb.left = true;
      break;
    case '#':
      verb.alternate = true;
      break;
    case '\'':
      verb.grouped = true;
      break;
    case '+':
      verb.plus = '+';
      break;
    case ' ':
      verb.plus = verb.plus == '+' ? '+' : ' ';
      break;
    case '.':
      verb.precision = 0;
      break;
    case '0':
      if (verb.precision) return false;
      verb.zeros = true;
      break;
    default:
      return false;
  }
  return true;
}

// Reads from after a `%` to the end of the verb.
Result<Verb> ReadVerb(std::string_view& rest) {
  Verb verb;
  while (!rest.empty()) {
    if (SetFlag(rest[0], verb)) {
      rest.remove_prefix(1);
    } else if (rest[0] >= '0' && rest[0] <= '9') {
      size_t number = SIZE_MAX;
      rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), number).ptr - rest.begin());
      if (number > kMaxWidth) return Error("a width or precision may be at most {}", kMaxWidth);
      (verb.precision ? *verb.precision : verb.width) = number;
    } else {
      verb.letter = rest[0];
      rest.remove_prefix(SequenceLength(rest[0]));
      return verb;
    }
  }
  return Error("the format ends in the middle of a verb; write %% for a percent sign");
}

// `written` is the verb as it stands in the format.
Status CheckVerb(const Verb& verb, std::string_view written, const CallSite& site,
                 size_t argument) {
  const auto* rule = std::ranges::find_if(kRules, [&](const VerbRule& candidate) {
    return candidate.letters.find(verb.letter) != std::string_view::npos;
  });
  if (rule == std::end(kRules)) {
    const bool is_size = verb.letter == 'l' || verb.letter == 'h';
    return Error("`{}` is not a format verb{}", written,
                 is_size ? "; numbers have one size, so leave out `l` and `h`" : "");
  }
  if (argument == site.arguments.size()) {
    return Error("the format has no argument for `{}`", written);
  }
  const Type& type = *site.arguments[argument].type;
  if (rule->accepts(type.kind)) return {};
  const bool wants_text = type.kind == Kind::kBytes && rule->accepts(Kind::kString);
  return Error("`{}` needs {}, but argument {} has type {}{}", written, rule->wanted, argument + 1,
               Spell(type), wants_text ? "; write `string(...)` around it" : "");
}

}  // namespace

std::string VerbsOf(std::string_view format) {
  std::string letters;
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%')) {
    format.remove_prefix(at + 1);
    const Result<Verb> verb = ReadVerb(format);
    if (!verb.ok()) break;
    if (verb->letter != '%') letters += verb->letter;
  }
  return letters;
}

Result<FormatTemplate> FormatTemplate::Parse(const CallSite& site) {
  SZL_ASSERT(site.arguments[0].constant.has_value());
  std::string_view rest = site.arguments[0].constant->text;
  FormatTemplate format;
  size_t argument = 1;
  while (!rest.empty()) {
    std::string& literal =
        format.placeholders.empty() ? format.start : format.placeholders.back().after;
    const char* first = rest.data();
    rest.remove_prefix(1);
    if (*first != '%') {
      literal += *first;
      continue;
    }
    SZL_ASSIGN_OR_RETURN(const Verb verb, ReadVerb(rest));
    if (verb.letter == '%') {
      literal += '%';
      continue;
    }
    SZL_RETURN_IF_ERROR(CheckVerb(verb, {first, rest.data()}, site, argument));
    if (verb.letter == 'T') {
      literal += (verb.alternate ? SpellExpanded : Spell)(*site.arguments[argument].type);
    } else {
      format.placeholders.push_back({verb, argument});
    }
    ++argument;
  }
  if (argument < site.arguments.size()) {
    return Error("the format has no verb for argument {}", argument + 1);
  }
  return format;
}

}  // namespace szl
