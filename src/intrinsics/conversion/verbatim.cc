// Text of no type yet, to and from the types that it may turn out to have.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <bit>
#include <optional>
#include <string>

#include "codec/decimal.h"
#include "codec/duration.h"
#include "codec/placeholders.h"
#include "codec/time/parse.h"
#include "codec/time/print.h"
#include "intrinsics/conversion/basic.h"
#include "intrinsics/conversion/quantities.h"
#include "intrinsics/time.h"
#include "kernels/fast_paths.h"
#include "runtime/strings.h"
#include "simd/short_numbers.h"

namespace szl {
namespace {

std::string_view WithoutSpace(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

// Makes a routine of read(context, args, text, result), which sets the cause if it fails. Space
// and placeholders are rare, so they are looked for only then.
template <class Read>
Routine BindReading(const CallSite& site, Read read) {
  return MakeRoutine([read, is_optional = site.result->is_optional()](
                         Context& context, const Value* args, Value& result) mutable {
    if (read(context, args, args[0].text(), result)) return true;
    const std::string_view text = WithoutSpace(args[0].text());
    if (is_optional && IsPlaceholder(text)) {
      result = Value::Absent();
      return true;
    }
    return text.size() < args[0].size() && read(context, args, text, result);
  });
}

bool ReadNumberText(Context& context, std::string_view text, Value& result) {
  const bool is_padded = context.block.Holds(text.data());
  uint64_t word = 0;
  if (is_padded && simd::ReadShortInt(text, word)) {
    result = Number::Int(static_cast<int64_t>(word)).value();
    return true;
  }
  if (is_padded && simd::ReadShortDecimal(text, word)) {
    result = Number::Float(std::bit_cast<double>(word)).value();
    return true;
  }
  if (ReadPlainDecimal(text, word)) {
    result = Number::Int(static_cast<int64_t>(word)).value();
    return true;
  }
  if (const std::optional<Number> number = ParseNumber(text)) {
    result = number->value();
    return true;
  }
  const bool is_digits =
      !text.empty() && text.find_first_not_of("0123456789", text[0] == '-' ? 1 : 0) == text.npos;
  return context.Undefined(is_digits && text.size() > kMaxPlainDigits
                               ? "{text} has too many digits for a number"
                               : "{text} is not a number",
                           text);
}

Routine BindTextToNumber(const CallSite& site) {
  const auto read = [](Context& context, const Value*, std::string_view text, Value& result) {
    return ReadNumberText(context, text, result);
  };
  return kernels::WithKernel(BindReading(site, read), kernels::ParseShortNumber{});
}

Routine BindTextToBasicNumber(const CallSite& site) {
  const Kind kind = site.result->plain().kind;
  const Routine routine = BindReading(
      site, [kind](Context& context, const Value*, std::string_view text, Value& result) {
        Value number;
        if (!ReadNumberText(context, text, number)) return false;
        if (kind != Kind::kFloat && !Number(number).is_whole())
          return context.Undefined("{text} is not a whole number", text);
        return NarrowNumber(context, Number(number), kind, result);
      });
  return kind == Kind::kFloat ? routine : kernels::WithKernel(routine, kernels::ParseDigits{});
}

Routine BindTextToTime(const CallSite& site) {
  return BindReading(
      site, [zone_argument = ZoneArgument(site, 1)](Context& context, const Value* args,
                                                    std::string_view text, Value& result) mutable {
        TimeZone* zone = zone_argument.Get(context, args);
        if (zone == nullptr) return false;
        if (uint64_t count = 0; ReadPlainDecimal(text, count))
          return TimeOfCount(context, Number::Int(static_cast<int64_t>(count)), result);
        const std::optional<uint64_t> time = ParseAnyTime(text, *zone);
        if (!time) return BlameTimeText(context, text);
        result = Value::Uint(*time);
        return true;
      });
}

Routine BindTextToDuration(const CallSite& site) {
  return BindReading(
      site, [](Context& context, const Value*, std::string_view text, Value& result) {
        if (const std::optional<int64_t> nanos = ReadDuration(text)) {
          result = Value::Int(*nanos);
          return true;
        }
        return context.Undefined(
            ParseNumber(text) ? "{text} has no unit; multiply its number by one, such as `1ms`"
                              : "{text} is not a duration",
            text);
      });
}

Routine BindTextToBool(const CallSite& site) {
  return BindReading(site,
                     [](Context& context, const Value*, std::string_view text, Value& result) {
                       bool truth = false;
                       if (!absl::SimpleAtob({text.data(), text.size()}, &truth))
                         return context.Undefined("{text} is neither true nor false", text);
                       result = Value::Bool(truth);
                       return true;
                     });
}

// Any simple value but text or a time, as a log would have it.
void AppendAsWritten(Kind kind, const Value& value, std::string& out) {
  switch (kind) {
    case Kind::kBool:
      out += value.as_bool() ? "true" : "false";
      return;
    case Kind::kFingerprint:
      fmt::format_to(std::back_inserter(out), "0x{:016x}", value.word);
      return;
    case Kind::kDuration:
      return AppendDuration(value.as_int(), out);
    case Kind::kNumber:
      return AppendNumber(Number(value), out);
    default:
      return AppendNumber(NumberOf(kind, value), out);
  }
}

}  // namespace

Routine BindTextToValue(const CallSite& site) {
  switch (site.result->plain().kind) {
    case Kind::kNumber:
      return BindTextToNumber(site);
    case Kind::kTime:
      return BindTextToTime(site);
    case Kind::kDuration:
      return BindTextToDuration(site);
    case Kind::kBool:
      return BindTextToBool(site);
    default:
      return BindTextToBasicNumber(site);
  }
}

Routine BindToVerbatim(const CallSite& site) {
  const Kind kind = site.arguments[0].type->kind;
  if (kind == Kind::kTime) {
    return MakeRoutine([zone = DefaultZone(site.options), text = std::string()](
                           Context& context, const Value* args, Value& result) mutable {
      text.clear();
      if (!AppendRfc3339(args[0].word, zone, text)) return HasNoDate(context, args[0].word);
      result = CopyBytes(context.heap, text);
      return true;
    });
  }
  return MakeRoutine(
      [kind, text = std::string()](Context& context, const Value* args, Value& result) mutable {
        text.clear();
        AppendAsWritten(kind, args[0], text);
        result = CopyBytes(context.heap, text);
      });
}

Routine BindTextToBytes(const CallSite& /*site*/) {
  const auto view = [](Context&, const Value* args, Value& result) {
    result = SubBytes(args[0], args[0].text());
  };
  return kernels::WithKernel(MakeRoutine(view), kernels::ViewBytes{});
}

// Unlike string(bytes), it repairs nothing: two texts that differ must not become one string.
Routine BindVerbatimToString(const CallSite& /*site*/) {
  const auto decode = [](Context& context, const Value* args, Value& result) {
    const std::string_view text = args[0].text();
    if (DecodeInBlock(context.block, args[0], result)) return true;
    size_t characters = text.size();
    if (!IsPlainAscii(text)) {
      if (text.find('\0') != std::string_view::npos)
        return context.Undefined("{text} has the character 0, which a string cannot hold", text);
      if (!IsValidUtf8(text)) return context.Undefined("{text} is not UTF-8", text);
      characters = CountCharacters(text);
    }
    result = Retain(Value::String(text, characters, args[0].owner));
    return true;
  };
  return kernels::WithKernel(MakeRoutine(decode), kernels::DecodeText{});
}

}  // namespace szl
