#include "query/expressions.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/suggest.h"
#include "formats/field_names.h"
#include "intrinsics/intrinsic.h"

namespace szl::query {
namespace {

bool IsAmong(std::string_view word, std::string_view words) {
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

constexpr std::string_view kConstants =
    " true false PI inf Inf nan NaN SECOND SEC MINUTE MIN HOUR HR input input_key input_file ";
constexpr std::string_view kOtherPredeclared =
    " bool int uint float time fingerprint string bytes output stdout stderr resourcestats SQL_DB ";

bool IsInBrackets(Tokens tokens) {
  return tokens[0].text == "(" && ClosingBracket(tokens, 0) == tokens.size() - 1;
}

// Whether it has "and", "or" or "not" at its top, perhaps within brackets and negations.
bool JoinsConditions(Tokens tokens) {
  if (tokens.size() < 3) return false;
  if (Split(tokens, {"||", "or", "&&", "and"}).size() > 1 || tokens[0].text == "not") return true;
  if (tokens[0].text == "!") return JoinsConditions(tokens.subspan(1));
  return IsInBrackets(tokens) && JoinsConditions(tokens.subspan(1, tokens.size() - 2));
}

}  // namespace

bool IsConstantOrConnective(std::string_view word) {
  return IsAmong(word, kConstants) || IsAmong(word, " and or not ");
}

ProgramText Verbatim(const Token& token, bool is_first) {
  std::string text(token.text);
  if (text == "and") text = "&&";
  if (text == "or") text = "||";
  if (text == "not") text = "!";
  // SQL quotes a string so, and a character would be of no use.
  if (token.kind == TokenKind::kCharacter && text.find('"') == std::string::npos)
    text = '"' + text.substr(1, text.size() - 2) + '"';
  return ProgramText(token.follows_space && !is_first ? " " : "") + ProgramText(text, token.span);
}

std::string Expressions::ClaimName(std::string preferred) {
  const auto is_keyword = [&](const FixedToken& keyword) { return keyword.spelling == preferred; };
  if (std::ranges::any_of(kKeywords, is_keyword) || IsAmong(preferred, kConstants) ||
      IsAmong(preferred, kOtherPredeclared) || FindIntrinsic(preferred) != nullptr)
    preferred += '_';
  std::string name = preferred;
  for (int i = 2; !names_.insert(name).second; ++i) name = fmt::format("{}{}", preferred, i);
  return name;
}

FieldUse& Expressions::Use(const std::string& name, Span place) {
  const SampledField* const sampled = sample_.Find(name);
  const std::string& own_name = sampled != nullptr ? sampled->name : name;
  const auto known = std::ranges::find_if(
      fields_, [&](const FieldUse& use) { return use.field.name == own_name; });
  if (known != fields_.end()) return *known;

  const bool is_word = sample_.conversion == "words" && name.starts_with("field") &&
                       name.size() > 5 &&
                       name.find_first_not_of("0123456789", 5) == std::string::npos;
  if (sampled == nullptr && (name == "null" || name == "NULL")) {
    diagnostics_.Error(place, "there is no null; `def(x)` tests whether `x` is present");
  } else if (sampled == nullptr && sample_.conversion == "words" && !is_word) {
    diagnostics_.Error(place,
                       "there is no field `{}`: plain lines have `line`, and `field[0]` and so on; "
                       "give --format or --pattern for more",
                       name);
  } else if (sampled == nullptr && sample_.is_closed && !sample_.record_fields().empty()) {
    std::vector<std::string_view> names;
    for (const SampledField& field : sample_.fields) names.push_back(field.name);
    const auto nearest = NearestName(name, names);
    std::string advice = nearest ? fmt::format("did you mean `{}`?", *nearest)
                                 : fmt::format("the fields are {}", fmt::join(names, ", "));
    if (!nearest && sample_.is_header_refused)
      advice +=
          ". The first row looks like data; if it is a header, give --format=" + sample_.conversion;
    diagnostics_.Error(place, "there is no field `{}`; {}", name, advice);
  }
  std::string variable = own_name;
  std::ranges::replace(variable, '.', '_');
  return fields_.emplace_back(
      FieldUse{sampled != nullptr ? *sampled : SampledField{name}, ClaimName(variable), place});
}

bool Expressions::IsField(Tokens tokens, size_t at) const {
  const std::string_view word = tokens[at].text;
  if (!IsWord(tokens[at]) || IsAmong(word, " and or not ") ||
      (at > 0 && tokens[at - 1].text == "."))
    return false;
  if (at + 1 < tokens.size() && tokens[at + 1].text == "(") return false;
  return !IsAmong(word, kConstants) ||
         std::ranges::count(sample_.fields, word, &SampledField::name) != 0;
}

// Returns the place of its last token.
size_t Expressions::TakeField(Tokens tokens, size_t at, ProgramText& text) {
  const size_t first = at;
  const auto next_is = [&](size_t ahead, std::string_view symbol) {
    return at + ahead < tokens.size() && tokens[at + ahead].text == symbol;
  };
  std::string name(tokens[at].text);
  if (tokens[first].follows_space && first > 0) text += " ";
  const bool is_own = std::ranges::count(sample_.fields, name, &SampledField::name) != 0;
  if (!is_own && name == "field" && next_is(1, "[") && next_is(3, "]") &&
      tokens[at + 2].kind == TokenKind::kNumber &&
      (sample_.conversion == "words" || sample_.is_positional)) {
    name += tokens[at + 2].text;
    at += 3;
  } else if (!is_own && (name == "line" || (name == "field" && next_is(1, "[")))) {
    if (name == "field" && sample_.format->cells) {
      diagnostics_.Error(tokens[at].span,
                         "the file was read as a table with a header, so name the column; if its "
                         "first row is data, give --noheader, or --format=lines for its words");
    }
    const bool is_argument =
        at >= 2 && IsAmong(tokens[at - 1].text, " ( , ") && tokens[at - 2].text != "def";
    has_doubtful_line_ |= name == "line" && !is_argument && !sample_.is_blank &&
                          IsAmong(sample_.conversion, " lenientjson logfmt ");
    text +=
        ProgramText(name == "line" ? "string(input)" : "fields(string(input))", tokens[at].span);
    return at;
  }
  for (; next_is(1, ".") && at + 2 < tokens.size() && IsWord(tokens[at + 2]); at += 2)
    name += fmt::format(".{}", tokens[at + 2].text);
  // Unless fields nest, a dot is punctuation in a name, as in Zeek's `id.orig_h`.
  std::string flat = name;
  std::ranges::replace(flat, '.', '_');
  if (!sample_.is_nested() || (sample_.Find(name) == nullptr && sample_.Find(flat) != nullptr))
    name = flat;

  const Span place = SpanOf(tokens.subspan(first, at + 1 - first));
  FieldUse& use = Use(name, place);
  const bool is_converted = first >= 2 && tokens[first - 1].text == "(" && next_is(1, ")") &&
                            IsAmong(tokens[first - 2].text, " int float string time ");
  if (is_converted) use.conversions.emplace(tokens[first - 2].text);
  use.has_plain_use |= !is_converted && !(first >= 2 && tokens[first - 2].text == "def");
  const auto is_beside = [&](std::string_view symbols) {
    return (first > 0 && IsAmong(tokens[first - 1].text, symbols)) ||
           (at + 1 < tokens.size() && IsAmong(tokens[at + 1].text, symbols));
  };
  use.is_compared |= is_beside(" < <= > >= ");
  use.is_added_or_indexed |=
      is_beside(" + ") || next_is(1, "[") || (first >= 2 && tokens[first - 2].text == "len");
  text += ProgramText(use.variable, place);
  return at;
}

std::vector<SampledField> Expressions::RecordFields() const {
  std::vector<SampledField> fields;
  for (const FieldUse& use : fields_) {
    if (use.field.partition.empty()) fields.push_back(use.field);
  }
  return fields;
}

// SQL and Spark put a name in quotes, which would make the whole expression a constant.
void Expressions::CheckHasNoQuotedField(Tokens tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (IsField(tokens, at) || tokens[at].text.starts_with("input")) return;
  }
  for (const Token& token : tokens) {
    if (token.text.size() < 3 || !IsAmong(token.text.substr(0, 1), " \" ' ` ")) continue;
    const std::string name = FieldNameFor(token.text.substr(1, token.text.size() - 2));
    if (const SampledField* const field = name.empty() ? nullptr : sample_.Find(name)) {
      return diagnostics_.Error(token.span,
                                "this is a constant; write a field's name without quotes, as {}",
                                field->name);
    }
  }
}

ProgramText Expressions::Value(Tokens tokens) {
  ProgramText text;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (IsField(tokens, at)) {
      at = TakeField(tokens, at, text);
    } else {
      text += Verbatim(tokens[at], at == 0);
    }
  }
  return text;
}

// As Value, but it counts no use of a field again.
ProgramText Expressions::Repeat(Tokens tokens) {
  const std::deque<FieldUse> before = fields_;
  ProgramText text = Value(tokens);
  std::ranges::copy(before, fields_.begin());
  return text;
}

ProgramText Expressions::CheckConversions(Tokens tokens) {
  ProgramText text;
  if (JoinsConditions(tokens) || diagnostics_.error_count() != 0) return text;
  for (size_t at = 0; at + 3 < tokens.size(); ++at) {
    const std::string_view function = tokens[at].text;
    if (tokens[at + 1].text != "(" ||
        !IsAmong(function, " def orelse float int parsetime string time uint "))
      continue;
    const Tokens call = tokens.subspan(at, ClosingBracket(tokens, at + 1) + 1 - at);
    const std::vector<Tokens> arguments = Split(call.subspan(2, call.size() - 3), {","});
    const size_t operand = function == "parsetime" ? 1 : 0;
    if (function == "def" || function == "orelse") {
      at += 1 + arguments[0].size();  // The query says itself what is to happen if that fails.
    } else if (operand < arguments.size()) {
      const ProgramText value = Repeat(arguments[operand]);
      const auto use = std::ranges::find(fields_, value.text(), &FieldUse::variable);
      const bool may_fail =
          use == fields_.end() || use->field.type == "bytes" ||
          (function != "string" && (use->field.type.empty() || use->field.type == "string"));
      if (may_fail) text += " if (def(" + value + ")) " + Repeat(call) + ";";
    }
  }
  return text;
}

ProgramText Expressions::ThreeValued(Tokens tokens) {
  if (!JoinsConditions(tokens)) {
    CheckHasNoQuotedField(tokens);
    return Value(tokens);
  }
  const ProgramText if_true = Condition(tokens, true);
  const ProgramText if_false = Condition(tokens, false);
  const std::string unknown = ClaimName("unknown");
  return "?{ if (" + if_true + ") result true; if (" + if_false +
         ProgramText(fmt::format(") result false; {0}: bool; result {0}; }}", unknown));
}

// Whether it is known to be `wanted`.
ProgramText Expressions::Condition(Tokens tokens, bool wanted) {
  for (const bool is_or : {true, false}) {
    const std::vector<Tokens> parts =
        is_or ? Split(tokens, {"||", "or"}) : Split(tokens, {"&&", "and"});
    if (parts.size() == 1 || std::ranges::any_of(parts, &Tokens::empty)) continue;
    ProgramText text;
    for (const Tokens& part : parts)
      text += ProgramText(&part == parts.data() ? ""
                          : is_or == wanted     ? " || "
                                                : " && ") +
              Condition(part, wanted);
    return "(" + text + ")";
  }
  if (IsInBrackets(tokens) && tokens.size() > 2)
    return Condition(tokens.subspan(1, tokens.size() - 2), wanted);
  const bool is_negated =
      tokens.size() > 1 &&
      (tokens[0].text == "not" || (tokens[0].text == "!" && IsInBrackets(tokens.subspan(1))));
  if (is_negated && tokens[1].text != "not") return Condition(tokens.subspan(1), !wanted);
  CheckHasNoQuotedField(tokens);
  const ProgramText test = wanted ? Value(tokens) : "!(" + Value(tokens) + ")";
  const ProgramText checks = CheckConversions(tokens);
  const ProgramText no("false", SpanOf(tokens));
  return "orelse(" + test + ", " +
         (checks.text().empty() ? no : "?{" + checks + " result " + no + "; }") + ")";
}

}  // namespace szl::query
