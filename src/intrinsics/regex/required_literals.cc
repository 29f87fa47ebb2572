#include "intrinsics/regex/required_literals.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "intrinsics/regex/syntax.h"

namespace szl {
namespace {

using Texts = std::vector<std::string>;

// What is known of a part of a pattern. Each of its matches contains one of `texts`, which by
// default says nothing.
struct Coverage {
  size_t shortest() const { return std::ranges::min(texts, {}, &std::string::size).size(); }

  // Length makes a text rare, and each further text makes the search less selective.
  auto Score() const {
    return std::tuple(std::min<size_t>(shortest(), 4), -std::ssize(texts), shortest());
  }

  Texts texts = {""};
  bool is_exact = false;  // The part matches just these texts.
};

Texts Concatenations(const Texts& heads, const Texts& tails) {
  Texts texts;
  for (const std::string& head : heads) {
    for (const std::string& tail : tails) texts.push_back(head + tail);
  }
  return texts;
}

class LiteralFinder {
 public:
  std::optional<RequiredLiterals> Find(const RegexSyntax& syntax) && {
    ignores_case_ = syntax.ignores_case;
    Coverage whole = OfAlternatives(syntax.alternatives, /*is_top=*/true);
    if (whole.shortest() < (whole.is_exact ? 1 : 2)) return std::nullopt;
    RequiredLiterals required = {{{whole.texts, ignores_case_}}, whole.is_exact};
    for (const Coverage& part : whole.is_exact ? std::vector<Coverage>() : top_parts_) {
      const bool is_useful = part.shortest() >= 3 && part.texts != whole.texts &&
                             required.choices.size() < kMostChoices;
      if (is_useful) required.choices.push_back({part.texts, ignores_case_});
    }
    return required;
  }

 private:
  static constexpr size_t kMostChoices = 6;

  Coverage OfAlternatives(const RegexAlternatives& alternatives, bool is_top) {
    Coverage all = OfSequence(alternatives[0], is_top && alternatives.size() == 1);
    for (const RegexSequence& sequence : std::span(alternatives).subspan(1)) {
      const Coverage next = OfSequence(sequence, /*is_top=*/false);
      all.texts.insert(all.texts.end(), next.texts.begin(), next.texts.end());
      all.is_exact &= next.is_exact;
      if (all.texts.size() > Literals::kMaxCount) all = {};
    }
    return all;
  }

  Coverage OfSequence(const RegexSequence& sequence, bool is_top) {
    Coverage best;
    Coverage run = {.is_exact = true};  // The exact items last read, joined.
    const auto offer = [&](const Coverage& part) {
      if (part.Score() > best.Score()) best.texts = part.texts;
      if (is_top) top_parts_.push_back(part);
    };
    for (const RegexItem& written : sequence) {
      Coverage item = written.least == 0 ? Coverage() : OfAtom(written);
      item.is_exact &= !written.has_repeat;
      if (item.is_exact && run.texts.size() * item.texts.size() <= Literals::kMaxCount) {
        if (item.texts.size() > 1) offer(run);
        run.texts = Concatenations(run.texts, item.texts);
        continue;
      }
      offer(run);
      offer(item);
      run = {.texts = item.is_exact ? item.texts : Texts{""}};
    }
    offer(run);
    return run.is_exact ? run : best;
  }

  Coverage OfAtom(const RegexItem& item) {
    if (item.atom == RegexItem::Atom::kGroup)
      return OfAlternatives(item.alternatives, /*is_top=*/false);
    if (item.atom == RegexItem::Atom::kClass) return OfClass(item.members);
    // A search of a whole block would find a line end between any two records.
    const bool is_literal = item.atom == RegexItem::Atom::kCharacter && item.character != "\n" &&
                            item.character != "\r" && !(ignores_case_ && item.character.size() > 1);
    return is_literal ? Coverage{{item.character}, true} : Coverage();
  }

  // Only a few letters or digits, as in [Ee], count as literals.
  static Coverage OfClass(const CharacterSet& members) {
    constexpr size_t kMostMembers = 4;
    Coverage coverage = {{}, true};
    for (int byte = 0; byte <= UINT8_MAX; ++byte) {
      const auto member = static_cast<char>(byte);
      if (!members.Contains(member)) continue;
      if (!absl::ascii_isalnum(member) || coverage.texts.size() == kMostMembers) return {};
      coverage.texts.emplace_back(1, member);
    }
    return coverage.texts.empty() ? Coverage() : coverage;
  }

  bool ignores_case_ = false;
  std::vector<Coverage> top_parts_;  // Of the whole pattern, if that is one sequence.
};

}  // namespace

std::optional<RequiredLiterals> FindRequiredLiterals(std::string_view pattern) {
  const std::optional<RegexSyntax> syntax = RegexSyntax::Parse(pattern);
  return syntax ? LiteralFinder().Find(*syntax) : std::nullopt;
}

}  // namespace szl
