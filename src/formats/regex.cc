// T(text, "regex", PATTERN): each named group of the pattern is a field.
#include "intrinsics/regex/regex.h"

#include <simdjson.h>

#include "formats/format.h"
#include "runtime/strings.h"

namespace szl {
namespace {

class GroupParser final : public RecordParser {
 public:
  GroupParser(std::unique_ptr<Regex> regex,
              const std::vector<std::pair<std::string, size_t>>& groups)
      : regex_(std::move(regex)) {
    std::vector<std::string> names;
    for (const auto& [name, number] : groups) {
      names.push_back(name);
      numbers_.push_back(number);
    }
    SetNames(Fields::kFixed, std::move(names));
  }

  bool Parse(Context& context, std::string_view record, const InputSource* /*source*/) override {
    is_mismatch_ = false;
    context.block.Classify();
    const bool is_ascii = context.block.IsAscii(record.data()) || IsPlainAscii(record);
    if (!is_ascii && !simdjson::validate_utf8(record)) {
      return context.Undefined("{text} is not UTF-8; convert it with string(), or give --encoding",
                               record);
    }
    if (!regex_->Search(context, record, is_ascii)) return false;
    const std::span<const std::string_view> match = regex_->match();
    is_mismatch_ = match.empty();
    if (is_mismatch_) return context.Undefined("{text} does not match the pattern", record);
    for (size_t i = 0; i < numbers_.size(); ++i)
      pieces_[i] = numbers_[i] < match.size() ? match[numbers_[i]] : std::string_view();
    return true;
  }

  bool WasForeign() const override { return is_mismatch_; }

 private:
  std::unique_ptr<Regex> regex_;
  std::vector<size_t> numbers_;
  bool is_mismatch_ = false;
};

Result<std::unique_ptr<RecordParser>> NewGroupParser(const ParserOptions& options) {
  const Result<PcrePattern> checked = PcrePattern::Compile(options.pattern);
  if (!checked.ok())
    return Error("`{}` is not a regular expression: {}", options.pattern,
                 checked.status().message());
  const auto groups = checked->NamedGroups();
  if (groups.empty()) return Error("the pattern has no named group, such as `(?<status>\\d+)`");
  SZL_ASSIGN_OR_RETURN(std::unique_ptr<Regex> regex, Regex::Compile(options.pattern));
  return std::make_unique<GroupParser>(std::move(regex), groups);
}

}  // namespace

extern const Format kRegexFormat = {.name = "regex",
                                    .summary = "The named groups of a pattern",
                                    .new_parser = NewGroupParser,
                                    .open = nullptr,
                                    .takes_pattern = true};

}  // namespace szl
