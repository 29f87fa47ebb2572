// Every warning and notice that szl gives. Each is raised by calling its entry:
//
//   context.diagnostics.Warning(span, warning::kOutsideText(length));
//
// None may mean "this answer may be wrong": such a case gets the right answer or an error. An entry
// belongs here only if the result is what the program says, and its author may have meant another.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace szl {

// A message with typed arguments. It says what happened and then the remedy.
template <class... Args>
class WarningKind {
 public:
  consteval explicit WarningKind(fmt::format_string<const Args&...> pattern) : pattern_(pattern) {}

  std::string operator()(const Args&... args) const { return fmt::format(pattern_, args...); }

 private:
  fmt::format_string<const Args&...> pattern_;
};

namespace warning {

using Text = std::string_view;

// The compiler's. The language is the original's, so these programs must compile.

inline constexpr WarningKind<Text, Text> kLostEscape(
    "in double quotes, {} is just {}; to keep the backslash, as for a regular expression, use "
    "backquotes");
inline constexpr WarningKind<> kNoBase(
    "with no base, \"010\" is read as 8 and \"08\" is undefined; add `, 10` for decimal");
inline constexpr WarningKind<Text> kSwappedPattern(
    "`{}` takes the pattern first, and then the text to search; are they swapped?");
inline constexpr WarningKind<Text, Text> kNoShortCircuit(
    "`{}` always evaluates both sides; `{}` does not");
inline constexpr WarningKind<> kWhenIsIf("with no quantifier, `when` is the same as `if`");
inline constexpr WarningKind<> kDefaultIsNoConstant(
    "this default is not a constant, so it is ignored");

// The compiler's, for code that fails if it is ever run.

inline constexpr WarningKind<size_t> kOutsideText("the length is {}, so this element is undefined");
inline constexpr WarningKind<> kDivisionByZero("this divides by zero, so it is undefined");
inline constexpr WarningKind<Text> kUnassigned(
    "`{}` has not been given a value, so it is undefined here");
inline constexpr WarningKind<> kNoReturn("this function can reach its end without a `return`");

// A job's, where the program or a flag has said what to leave out, and has done so.

// The field is `optional`, has a default, or is tested for. Any other missing field is undefined.
inline constexpr WarningKind<Text> kMissingField(
    "no record had the field {}; `szl describe` shows which have values");
// The program has caught each failure to parse.
inline constexpr WarningKind<> kNoJson(
    "no record was JSON; `szl describe` names the format, and --format=json reads JSON that spans "
    "lines");
inline constexpr WarningKind<Text, Text, Text> kForeignLines(
    "passed over {} of {} that {} like a record; --format=lines reads every line");
// To drop such keys is what the language defines `set` to do.
inline constexpr WarningKind<Text, Text, int64_t> kSetOverflow(
    "`{}` leaves out {} that had more than {} elements; raise its parameter, or count them with "
    "`unique`");
inline constexpr WarningKind<Text, Text> kUndefinedInRecords(
    "undefined values were ignored in {} of {}");
inline constexpr WarningKind<Text> kUndefinedInFinally(
    "undefined values were ignored {} in `finally`");
inline constexpr WarningKind<Text> kNothingEmitted(
    "{} read and nothing was emitted; check the program's conditions against `szl describe`");
inline constexpr WarningKind<Text> kSkippedFile("not writing the file '{}'");
inline constexpr WarningKind<Text> kSkippedCommand("not running the command '{}'");

// What is slow, or is still to come.

inline constexpr WarningKind<Text> kInterpreted(
    "the job was interpreted, which is slower: {}; --nonative chooses that");
inline constexpr WarningKind<Text> kUnfinishedLog(
    "{} is still being written; a later run counts the rest");
inline constexpr WarningKind<> kAwaitsFinally("the tables are shown again once `finally` succeeds");
inline constexpr WarningKind<Text> kAwaitsState("waiting for another run that resumes {}");
inline constexpr WarningKind<> kAwaitsInput(
    "waiting for standard input; to run the program once, give `< /dev/null`");

}  // namespace warning
}  // namespace szl
