// PCRE2 limits the steps from each starting place, so a search that fails slowly from every place
// could still take quadratic time. A search therefore first runs with its budget shared out among
// the places. The few that need more at some place run again in a slower form, which counts steps.
#include "intrinsics/regex/pcre_pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <bit>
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

// Rewrites the fault if it is something that the first PCRE, which Sawzall specifies, accepted: a
// letter after a needless backslash, the hyphen in [\w-.], or \C, which becomes any one character.
bool Repair(std::string& pattern, const Fault& fault) {
  const std::string_view before = std::string_view(pattern).substr(0, fault.offset);
  if (fault.code == PCRE2_ERROR_UNKNOWN_ESCAPE && before.ends_with('\\')) {
    pattern.erase(before.size() - 1, 1);
  } else if (fault.code == PCRE2_ERROR_CLASS_INVALID_RANGE && pattern[before.size()] == '-') {
    pattern.insert(before.size(), "\\");
  } else if (fault.code == PCRE2_ERROR_BACKSLASH_C_CALLER_DISABLED && before.ends_with("\\C")) {
    pattern.replace(before.size() - 2, 2, "(?s:.)");
  } else {
    return false;
  }
  return true;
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

  int Run(const Variant& variant, std::string_view text, size_t steps_from_one_place,
          pcre2_match_data* found) {
    steps_left_ = kStepsPerSearch + kMoreStepsPerByte * text.size();
    pcre2_set_match_limit(context_.get(), std::min(steps_from_one_place, kStepsFromOnePlace));
    const auto match = variant.is_native ? pcre2_jit_match : pcre2_match;
    return match(variant.code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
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
  Code code;
  while ((code = CompileOnce(state->pattern, PCRE2_UTF, fault)) == nullptr) {
    if (!Repair(state->pattern, fault)) return Describe(state->pattern, fault);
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

int PcrePattern::Search(std::string_view text, bool is_ascii, std::span<std::string_view> found) {
  thread_local Runner runner;
  State& state = *state_;
  const Variant& quick =
      is_ascii ? state.Prepare(state.ascii, 0) : state.Prepare(state.unicode, PCRE2_UTF);
  const size_t share = (kStepsPerSearch >> std::bit_width(text.size())) + kMoreStepsPerByte;
  int count = runner.Run(quick, text, share, state.match.get());
  if (count == PCRE2_ERROR_MATCHLIMIT) {
    count = runner.Run(state.Prepare(state.counting, PCRE2_UTF | PCRE2_AUTO_CALLOUT), text,
                       kStepsFromOnePlace, state.match.get());
  }
  if (count < 0) return count == PCRE2_ERROR_NOMATCH ? 0 : kGaveUp;

  const size_t* offsets = pcre2_get_ovector_pointer(state_->match.get());
  for (std::string_view& group : found.first(count)) {
    const size_t begin = *offsets++;
    const size_t end = *offsets++;
    group = begin == PCRE2_UNSET ? text.substr(0, 0) : text.substr(begin, end - begin);
  }
  return count;
}

}  // namespace szl
