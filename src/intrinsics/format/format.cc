#include <algorithm>
#include <charconv>
#include <utility>

#include "base/assert.h"
#include "intrinsics/format/clauses.h"
#include "intrinsics/format/template.h"
#include "intrinsics/format/verbs.h"
#include "intrinsics/groups.h"

namespace szl {
namespace {

// Most formats only join text, with a bare `%s`, and `%d` or `%02d`. The size of the result is then
// known well enough to write it in place, and its characters need no counting.
class Splice {
 public:
  static bool Suits(const FormatTemplate& format) {
    return std::ranges::all_of(
        format.placeholders, [](const FormatTemplate::Placeholder& placeholder) {
          Verb verb = placeholder.verb;
          if (verb.letter == 'd' && !verb.left) {
            verb.width = 0;
            verb.zeros = false;
          }
          return verb.is_bare() && (verb.letter == 's' || verb.letter == 'd');
        });
  }

  explicit Splice(FormatTemplate format) : format_(std::move(format)) {
    Reserve(format_.start);
    for (const FormatTemplate::Placeholder& placeholder : format_.placeholders) {
      Reserve(placeholder.after);
      if (placeholder.verb.letter == 'd') room_ += std::max(kLongestInt, placeholder.verb.width);
    }
  }

  void operator()(Context& context, const Value* args, Value& result) const {
    size_t room = room_;
    size_t continuations = continuations_;
    for (const FormatTemplate::Placeholder& placeholder : format_.placeholders) {
      if (placeholder.verb.letter != 's') continue;
      room += args[placeholder.argument].size();
      continuations += args[placeholder.argument].size() - args[placeholder.argument].characters();
    }
    const Value space = NewBytes(context.heap, room);
    char* out = Copy(format_.start, space.pointer<char>());
    for (const FormatTemplate::Placeholder& placeholder : format_.placeholders) {
      const Value& value = args[placeholder.argument];
      out = placeholder.verb.letter == 's' ? Copy(value.text(), out)
                                           : WriteInt(value.as_int(), placeholder.verb, out);
      out = Copy(placeholder.after, out);
    }
    const std::string_view text(space.pointer<char>(), out);
    result = Value::String(text, text.size() - continuations, space.owner);
  }

 private:
  static constexpr size_t kLongestInt = 20;

  static char* WriteInt(int64_t number, const Verb& verb, char* out) {
    char* const end = std::to_chars(out, out + kLongestInt, number).ptr;
    char* const padded_end = out + verb.width;
    if (end >= padded_end) return end;
    if (verb.zeros && number < 0) ++out;
    std::fill(out, std::copy_backward(out, end, padded_end), verb.zeros ? '0' : ' ');
    return padded_end;
  }

  static char* Copy(std::string_view text, char* out) {
    if (text.size() == 1) {  // A separator, too short to be worth a call.
      *out = text[0];
    } else if (!text.empty()) {
      text.copy(out, text.size());
    }
    return out + text.size();
  }

  void Reserve(std::string_view literal) {
    room_ += literal.size();
    continuations_ += literal.size() - CountCharacters(literal);
  }

  FormatTemplate format_;
  size_t room_ = 0;
  size_t continuations_ = 0;  // Bytes that start no character.
};

Routine BindTextFormat(const CallSite& site, FormatTemplate format) {
  if (Splice::Suits(format)) return MakeRoutine(Splice(std::move(format)));
  return MakeRoutine(
      [format = std::move(format), display = Display(site.options), text = std::string()](
          Context& context, const Value* args, Value& result) mutable {
        text = format.start;
        for (const FormatTemplate::Placeholder& placeholder : format.placeholders) {
          AppendVerb(placeholder.verb, args[placeholder.argument], display, text);
          text += placeholder.after;
        }
        // A `%c` of 0 ends the string, which cannot hold it.
        result = CopyString(context.heap, std::string_view(text).substr(0, text.find('\0')));
      });
}

template <Routine (*kBind)(const CallSite&, FormatTemplate)>
Routine ParseAndBind(const CallSite& site) {
  Result<FormatTemplate> format = FormatTemplate::Parse(site);
  SZL_ASSERT(format.ok());
  return kBind(site, *std::move(format));
}

Status ValidateFormat(const CallSite& site) { return FormatTemplate::Parse(site).status(); }

}  // namespace

std::vector<Intrinsic> FormatIntrinsics() {
  constexpr std::string_view kSignature = "(format: string, ...): string";
  return {
      {"format", kSignature,
       "The arguments as text, laid out by a constant format as in C's printf. The verbs are %d, "
       "%i, %u, %o, %x and %X for integers; %c and %k (quoted) for characters; %e, %E, %f, %g and "
       "%G for floats; %s and %q (quoted) for strings; %b for bools; %p for fingerprints; %t for "
       "times; and %T for the type of any value.",
       Effect::kPure, ParseAndBind<BindTextFormat>, ValidateFormat},
      {"$formatpath", kSignature, "The name in a table's file() clause.", Effect::kPure,
       ParseAndBind<BindPathFormat>, ValidateFormat},
      {"$formatcommand", kSignature, "The command in a table's proc() clause.", Effect::kPure,
       ParseAndBind<BindCommandFormat>, ValidateFormat},
  };
}

}  // namespace szl
