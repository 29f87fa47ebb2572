#include "intrinsics/regex/regex.h"

#include <utility>

namespace szl {
namespace {

// Patterns may come from the input, so a cache that reaches either size drops half of them. A
// program that cycles through slightly too many then still finds most.
constexpr size_t kMostCachedPatterns = 32'768;
constexpr size_t kMostCachedText = size_t{2} << 20;

}  // namespace

Result<std::unique_ptr<Regex>> Regex::Compile(std::string_view pattern) {
  auto regex = std::make_unique<Regex>();
  regex->simple_ = SimplePattern::Parse(pattern, /*allows_choices=*/true);
  if (regex->simple_ && !regex->simple_->has_choices) {
    regex->groups_.resize(regex->simple_->groups.size() + 1);
  } else {
    SZL_ASSIGN_OR_RETURN(PcrePattern pcre, PcrePattern::Compile(pattern));
    regex->groups_.resize(pcre.groups() + 1);
    regex->pcre_ = std::move(pcre);
  }
  return regex;
}

bool Regex::SearchWithBacktracking(Context& context, std::string_view text, size_t from,
                                   bool is_ascii) {
  if (simple_ && (from == 0 || !simple_->at_start)) {
    if (const std::optional<bool> matches = simple_->SearchBriefly(text.substr(from), groups_)) {
      found_ = *matches ? groups_.size() : 0;
      return true;
    }
  }
  const int count = pcre_->Search(text, is_ascii, groups_, from);
  if (count == PcrePattern::kGaveUp) {
    return context.Undefined("the regular expression backtracks past its limit on {text}", text);
  }
  found_ = count;
  return true;
}

Regex* PatternArgument::LookUp(Context& context, std::string_view pattern) {
  auto entry = cache_.find(pattern);
  if (entry == cache_.end()) {
    if (cache_.size() == kMostCachedPatterns || cached_text_ > kMostCachedText) {
      std::erase_if(cache_, [&, drops = false](const auto& cached) mutable {
        drops = !drops;
        if (drops) cached_text_ -= cached.first.size();
        return drops;
      });
    }
    cached_text_ += pattern.size();
    entry = cache_.emplace(pattern, Regex::Compile(pattern)).first;
  }
  const Result<std::unique_ptr<Regex>>& regex = entry->second;
  if (!regex.ok()) {
    context.Undefined("{text} is not a regular expression: {note}", pattern,
                      regex.status().message());
    return nullptr;
  }
  if (is_constant_) constant_ = regex->get();
  return regex->get();
}

Status ValidatePattern(const Argument& argument) {
  if (!argument.constant) return {};
  const auto regex = Regex::Compile(argument.constant->text);
  if (regex.ok()) return {};
  return Error("`{}` is not a regular expression: {}", argument.constant->text,
               regex.status().message());
}

std::optional<SimplePattern> ConstantSimplePattern(const Argument& argument) {
  return argument.constant ? SimplePattern::Parse(argument.constant->text) : std::nullopt;
}

}  // namespace szl
