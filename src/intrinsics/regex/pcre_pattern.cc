// PCRE2 limits the steps from each starting place, so a search that fails slowly from every place
// could still take quadratic time. A search therefore first runs with its budget shared out among
// the places. The few that need more at some place run again in a slower form, which counts steps.
#include "intrinsics/regex/pcre_pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <utility>

#include "runtime/fatal.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

template <auto kFree>
struct Freer {
  void operator()(auto* pointer) const { kFree(pointer); }
};
using Code = std::unique_ptr<pcre2_code, Freer<pcre2_code_free>>;

constexpr size_t kLongestPattern = 65'535;
constexpr size_t kMemoryLimit = size_t{64} << 20;
constexpr size_t kStepsFromOnePlace = 10'000'000;
constexpr size_t kStepsPerSearch = 100'000'000;
constexpr size_t kMoreStepsPerByte = 100;

struct Fault {
  int code = 0;
  size_t offset = 0;
};

Code CompileOnce(const std::string& pattern, uint32_t options, Fault& fault) {
  // \C matches one byte, and so could cut a character in two.
  return Code(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                            options | PCRE2_NEVER_BACKSLASH_C, &fault.code, &fault.offset,
                            nullptr));
}

// Rewrites what the first PCRE, which Sawzall specifies, accepted and PCRE2 does not: a letter
// after a needless backslash, the hyphen in [\w-.], and \C, which becomes any one character.
std::string Modernized(std::string_view pattern) {
  const auto is_among = [](std::string_view letters, char c) {
    return letters.find(c) != std::string_view::npos;
  };
  std::string out;
  std::optional<size_t> class_start;  // In `out`, where the members of the open class begin.
  bool follows_named_class = false;
  while (!pattern.empty()) {
    const char letter = pattern.size() > 1 && pattern[0] == '\\' ? pattern[1] : '\0';
    const bool is_posix =
        class_start && pattern.starts_with("[:") && pattern.find(']') == pattern.find(":]") + 1;
    size_t size = letter != '\0' ? 2 : 1;
    if (letter == 'Q') size = std::min(pattern.find("\\E"), pattern.size());
    if (is_posix) size = pattern.find(']') + 1;
    if (!class_start && pattern.starts_with("[^")) size = 2;
    const std::string_view item = pattern.substr(0, size);
    pattern.remove_prefix(size);

    if (is_among("IJMOTYijmqy", letter)) {
      out += letter;
    } else if (letter == 'C' && !class_start) {
      out += "(?s:.)";
    } else {
      out += item == "-" && follows_named_class ? "\\-" : item;
    }
    follows_named_class = class_start && (is_posix || is_among("dDhHsSvVwW", letter));
    if (!class_start && item[0] == '[') {
      class_start = out.size();
    } else if (class_start && item == "]" && out.size() > *class_start + 1) {
      class_start.reset();
    }
  }
  return out;
}

Status Describe(const std::string& pattern, const Fault& fault) {
  std::array<PCRE2_UCHAR, 200> message = {};
  pcre2_get_error_message(fault.code, message.data(), message.size());
  return Error("{}, at character {}", reinterpret_cast<const char*>(message.data()),
               CountCharacters(std::string_view(pattern).substr(0, fault.offset)));
}

// The pattern compiled for one purpose.
struct Variant {
  Code code;
  bool is_native = false;
};

// The limits and the stack that a thread's matches share.
class Runner {
 public:
  Runner() {
    if (context_ == nullptr) throw FatalError{"no memory to match a regular expression"};
    pcre2_set_heap_limit(context_.get(), kMemoryLimit / 1024);
    pcre2_jit_stack_assign(context_.get(), nullptr, stack_.get());
    pcre2_set_callout(context_.get(), CountStep, &steps_left_);
  }

  int Run(const Variant& variant, std::string_view text, size_t from, size_t steps_from_one_place,
          pcre2_match_data* found) {
    steps_left_ = kStepsPerSearch + kMoreStepsPerByte * text.size();
    pcre2_set_match_limit(context_.get(), std::min(steps_from_one_place, kStepsFromOnePlace));
    const auto match = variant.is_native ? pcre2_jit_match : pcre2_match;
    return match(variant.code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from,
                 PCRE2_NO_UTF_CHECK, found, context_.get());
  }

 private:
  static int CountStep(pcre2_callout_block* /*where*/, void* steps_left) {
    return --*static_cast<size_t*>(steps_left) == 0 ? PCRE2_ERROR_CALLOUT : 0;
  }

  std::unique_ptr<pcre2_jit_stack, Freer<pcre2_jit_stack_free>> stack_{
      pcre2_jit_stack_create(size_t{32} << 10, kMemoryLimit, nullptr)};
  std::unique_ptr<pcre2_match_context, Freer<pcre2_match_context_free>> context_{
      pcre2_match_context_create(nullptr)};
  size_t steps_left_ = 0;
};

}  // namespace

struct PcrePattern::State {
  // If the options do not suit the pattern, it is compiled as it was checked.
  const Variant& Prepare(Variant& variant, uint32_t options) const {
    if (variant.code != nullptr) [[likely]]
      return variant;
    Fault fault;
    variant.code =
        CompileOnce(pattern, IsPlainAscii(pattern) ? options : options | PCRE2_UTF, fault);
    if (variant.code == nullptr) variant.code = CompileOnce(pattern, PCRE2_UTF, fault);
    if (variant.code == nullptr) throw FatalError{"no memory for a regular expression"};
    // It succeeds without making code if the pattern says (*NO_JIT).
    size_t native_size = 0;
    pcre2_jit_compile(variant.code.get(), PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(variant.code.get(), PCRE2_INFO_JITSIZE, &native_size);
    variant.is_native = native_size > 0;
    return variant;
  }

  std::string pattern;
  std::unique_ptr<pcre2_match_data, Freer<pcre2_match_data_free>> match;

  // Each is made when first needed.
  Variant ascii;  // On ASCII text, an ASCII pattern means the same without UTF, and runs faster.
  Variant unicode;
  Variant counting;
};

Result<PcrePattern> PcrePattern::Compile(std::string_view pattern) {
  if (pattern.size() > kLongestPattern) return Error("it is over {} bytes long", kLongestPattern);
  auto state = std::make_unique<State>();
  state->pattern = pattern;
  Fault fault;
  Code code = CompileOnce(state->pattern, PCRE2_UTF, fault);
  if (code == nullptr) {
    state->pattern = Modernized(pattern);
    code = CompileOnce(state->pattern, PCRE2_UTF, fault);
    if (code == nullptr) return Describe(state->pattern, fault);
  }
  state->match.reset(pcre2_match_data_create_from_pattern(code.get(), nullptr));
  if (state->match == nullptr) return Error("there is no memory for it");
  return PcrePattern(std::move(state));
}

PcrePattern::PcrePattern(std::unique_ptr<State> state) : state_(std::move(state)) {}
PcrePattern::PcrePattern(PcrePattern&&) noexcept = default;
PcrePattern& PcrePattern::operator=(PcrePattern&&) noexcept = default;
PcrePattern::~PcrePattern() = default;

size_t PcrePattern::groups() const { return pcre2_get_ovector_count(state_->match.get()) - 1; }

std::vector<std::pair<std::string, size_t>> PcrePattern::NamedGroups() const {
  const pcre2_code* code = state_->Prepare(state_->unicode, PCRE2_UTF).code.get();
  uint32_t count = 0;
  uint32_t entry_size = 0;
  PCRE2_SPTR entry = nullptr;  // Two bytes of number, and then the name.
  pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &count);
  pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
  pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, static_cast<void*>(&entry));
  std::vector<std::pair<std::string, size_t>> groups;
  for (; groups.size() < count; entry += entry_size) {
    groups.emplace_back(reinterpret_cast<const char*>(entry + 2), entry[0] << 8 | entry[1]);
  }
  std::ranges::sort(groups, {}, &std::pair<std::string, size_t>::second);
  return groups;
}

int PcrePattern::Search(std::string_view text, bool is_ascii, std::span<std::string_view> found,
                        size_t from) {
  thread_local Runner runner;
  State& state = *state_;
  const Variant& quick =
      is_ascii ? state.Prepare(state.ascii, 0) : state.Prepare(state.unicode, PCRE2_UTF);
  const size_t share = (kStepsPerSearch >> std::bit_width(text.size())) + kMoreStepsPerByte;
  int count = runner.Run(quick, text, from, share, state.match.get());
  if (count == PCRE2_ERROR_MATCHLIMIT) {
    count = runner.Run(state.Prepare(state.counting, PCRE2_UTF | PCRE2_AUTO_CALLOUT), text, from,
                       kStepsFromOnePlace, state.match.get());
  }
  if (count < 0) return count == PCRE2_ERROR_NOMATCH ? 0 : kGaveUp;

  const size_t* offsets = pcre2_get_ovector_pointer(state_->match.get());
  for (std::string_view& group : found.first(count)) {
    const size_t begin = *offsets++;
    const size_t end = *offsets++;
    group = begin == PCRE2_UNSET ? std::string_view() : text.substr(begin, end - begin);
  }
  return count;
}

}  // namespace szl
