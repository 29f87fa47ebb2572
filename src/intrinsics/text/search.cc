// Finding and replacing literal text.
#include <algorithm>

#include "base/copy_text.h"
#include "intrinsics/groups.h"
#include "intrinsics/text/find_text.h"
#include "intrinsics/text/literal_search.h"
#include "kernels/fast_paths.h"
#include "runtime/arrays.h"
#include "runtime/compare.h"

namespace szl {
namespace {

enum class Which : uint8_t { kFirst, kLast };

template <Which kWhich>
Routine BindFind(const CallSite& site) {
  constexpr size_t kWord = sizeof(uint64_t);
  const bool is_string = site.arguments[1].type->kind == Kind::kString;
  Routine routine = MakeRoutine([is_string](Context&, const Value* args, Value& result) {
    const std::string_view text = args[1].text();
    const size_t offset =
        kWhich == Which::kFirst ? FindFirst(text, args[0].text()) : FindLast(text, args[0].text());
    const bool counts_characters = is_string && !args[1].is_ascii();
    result =
        offset == kNotFound
            ? Value::Int(-1)
            : Value::Uint(counts_characters ? CountCharacters(text.substr(0, offset)) : offset);
  });
  const std::optional<Constant>& constant = site.arguments[0].constant;
  if (!constant || constant->text.empty() || constant->text.size() > 2 * kWord) return routine;
  const std::string_view needle = constant->text;
  return kernels::WithKernel(
      routine, kernels::FindLiteral{
                   .head = kernels::ShortLiteralOf(needle),
                   .tail = kernels::ShortLiteralOf(needle.substr(std::min(kWord, needle.size()))),
                   .last_byte = static_cast<uint8_t>(needle.back()),
                   .finds_last = kWhich == Which::kLast,
                   .is_string = is_string});
}

void Contains(Context& /*context*/, const Value* args, Value& result) {
  result = Value::Bool(FindFirst(args[0].text(), args[1].text()) != kNotFound);
}

Routine BindContainsText(const CallSite& site) {
  const std::optional<Constant>& part = site.arguments[1].constant;
  if (!part || part->text.empty()) return Always<Contains>(site);
  return MakeRoutine([search = LiteralSearch({{part->text}})](Context& context, const Value* args,
                                                              Value& result) mutable {
    const LiteralSearch::Answer answer = search.Find(context.block, args[0].text());
    if (answer == LiteralSearch::Answer::kUnknown) return Contains(context, args, result);
    result = Value::Bool(answer == LiteralSearch::Answer::kPresent);
  });
}

Routine BindContains(const CallSite& site) {
  const Type* element = site.arguments[0].type->element.type;
  if (element == nullptr) return BindContainsText(site);
  return MakeRoutine([element](Context&, const Value* args, Value& result) {
    size_t i = 0;
    while (i < args[0].size() && !Equal(*element, ElementAt(args[0], *element, i), args[1])) ++i;
    result = Value::Bool(i < args[0].size());
  });
}

void StartsWith(Context& /*context*/, const Value* args, Value& result) {
  result = Value::Bool(args[0].text().starts_with(args[1].text()));
}

void EndsWith(Context& /*context*/, const Value* args, Value& result) {
  result = Value::Bool(args[0].text().ends_with(args[1].text()));
}

template <auto kTest, kernels::Placement kPlacement>
Routine BindAffixTest(const CallSite& site) {
  Routine routine = Always<kTest>(site);
  if (const std::optional<Constant>& affix = site.arguments[1].constant) {
    routine.fast_path = kernels::ComparisonPath(0, affix->text, kPlacement);
  }
  return routine;
}

// The occurrences that do not overlap, up to `most`.
size_t CountOccurrences(std::string_view text, std::string_view needle, size_t most) {
  size_t count = 0;
  for (; count < most; ++count) {
    const size_t offset = FindFirst(text, needle);
    if (offset == kNotFound) break;
    text.remove_prefix(offset + needle.size());
  }
  return count;
}

void Replace(Context& context, const Value* args, Value& result) {
  const Value& old = args[1];
  const Value& replacement = args[2];
  std::string_view rest = args[0].text();
  const size_t most = args[3].as_bool() ? SIZE_MAX : 1;
  const size_t count = old.size() == 0 ? 0 : CountOccurrences(rest, old.text(), most);
  if (count == 0) {
    result = Retain(args[0]);
    return;
  }
  result =
      NewString(context.heap, rest.size() - count * old.size() + count * replacement.size(),
                args[0].characters() - count * old.characters() + count * replacement.characters());
  char* out = result.pointer<char>();
  for (size_t i = 0; i < count; ++i) {
    const size_t offset = FindFirst(rest, old.text());
    out = CopyText(rest.substr(0, offset), out);
    out = CopyText(replacement.text(), out);
    rest.remove_prefix(offset + old.size());
  }
  CopyText(rest, out);
}

}  // namespace

std::vector<Intrinsic> SearchIntrinsics() {
  constexpr Effect kPure = Effect::kPure;
  return {
      {"strfind", "(needle: string, s: string): int",
       "The index in s at which the needle first starts, or -1.", kPure, BindFind<Which::kFirst>},
      {"strrfind", "(needle: string, s: string): int",
       "The index in s at which the needle last starts, or -1.", kPure, BindFind<Which::kLast>},
      {"bytesfind", "(needle: bytes, b: bytes): int",
       "The index in b at which the needle first starts, or -1.", kPure, BindFind<Which::kFirst>},
      {"bytesrfind", "(needle: bytes, b: bytes): int",
       "The index in b at which the needle last starts, or -1.", kPure, BindFind<Which::kLast>},
      {"contains",
       "(s: string, part: string): bool\n(b: bytes, part: bytes): bool\n(a: array of T, value: T): "
       "bool",
       "Whether the part occurs anywhere in the text, or the value is an element of the array.",
       kPure, BindContains},
      {"startswith", "(s: string, prefix: string): bool", "Whether s starts with the prefix.",
       kPure, BindAffixTest<StartsWith, kernels::Placement::kStart>},
      {"endswith", "(s: string, suffix: string): bool", "Whether s ends with the suffix.", kPure,
       BindAffixTest<EndsWith, kernels::Placement::kEnd>},
      {"strreplace", "(s: string, old: string, replacement: string, every: bool): string",
       "s with the replacement in place of the first occurrence of old, or of every one. An empty "
       "old changes nothing.",
       kPure, Always<Replace>},
  };
}

}  // namespace szl
