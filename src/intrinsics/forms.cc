// Names that look like functions but are forms of the language. The compiler knows each by name;
// these entries are their manual.
#include "intrinsics/groups.h"

namespace szl {

std::vector<Intrinsic> FormIntrinsics() {
  return {
      {"def", "(value: T): bool",
       "Whether the value is defined, and not absent. An undefined argument does not stop the "
       "program."},
      {"present", "(value: T): bool",
       "Whether the value is not absent. Undefined if the value is."},
      {"orelse", "(value: T, fallback: T): T",
       "The value if it is defined and not absent, or else the fallback, which is evaluated only "
       "then."},
      {"len",
       "(s: string): int\n(b: bytes): int\n(a: array of T): int\n(m: map[K] of V): int\n(v: "
       "verbatim): int",
       "The number of characters, bytes, elements or keys."},
      {"convert", "(T, value: V, ...): T",
       "The value as the type T, also written T(value, ...). A further argument gives a base, "
       "an encoding or a time zone."},
      {"regex", "(T, base?: int): string",
       "A regular expression for the text of a number. T is int or float. For int, the base may "
       "be 8, 10 or 16; without one, any int literal matches."},
      {"inproto", "(field: T): bool",
       "Whether a field of a proto tuple, written t.f, was in the message or has been assigned."},
      {"clearproto", "(field: T)",
       "Marks a field of a proto tuple as absent, so that inproto is false and encoding omits it.",
       Effect::kVaries},
      {"___undefine", "(variable: T)", "Makes a variable undefined. For tests.", Effect::kVaries},
      {"DEBUG", "(command: string, ...): int",
       "DEBUG(\"print\", format, ...) writes formatted text to standard output, with no newline "
       "added.",
       Effect::kVaries},
  };
}

}  // namespace szl
