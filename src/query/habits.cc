// The text has failed as a query, so there is no tree: its tokens are rewritten. First each stage
// is cut into SQL's clauses, which are put in a query's order, and then each expression is respelt.
#include "query/habits.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "syntax/lexer.h"

namespace szl::query {
namespace {

using Tokens = std::span<const Token>;

// Bounds the recursion into brackets. No realistic input is longer.
constexpr size_t kMostHabitTokens = 400;

bool Is(Tokens tokens, size_t at, std::string_view word) {
  return at < tokens.size() && absl::AsciiStrToLower(std::string(tokens[at].text)) == word;
}

bool IsAny(Tokens tokens, size_t at, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return Is(tokens, at, word); });
}

// A word such as `like` is an operator only after an operand. Elsewhere it names a field.
bool FollowsOperand(Tokens tokens, size_t at) {
  if (at == 0 || IsAny(tokens, at - 1, {"and", "or", "not", "by", "where", "select"})) return false;
  const TokenKind kind = tokens[at - 1].kind;
  return kind <= TokenKind::kString || IsKeyword(kind) || IsAny(tokens, at - 1, {")", "]", "}"}) ||
         (Is(tokens, at - 1, "*") && !FollowsOperand(tokens, at - 1));
}

// The place of the bracket that closes the one at `at`, or `at` itself if none opens there.
size_t SkipBrackets(Tokens tokens, size_t at) {
  for (size_t depth = 0; at < tokens.size(); ++at) {
    depth += IsAny(tokens, at, {"(", "[", "{"});
    depth -= depth > 0 && IsAny(tokens, at, {")", "]", "}"});
    if (depth == 0) break;
  }
  return at;
}

std::vector<Tokens> SplitAt(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> parts;
  size_t start = 0;
  for (size_t at = 0; at < tokens.size(); at = SkipBrackets(tokens, at) + 1) {
    if (!Is(tokens, at, separator)) continue;
    parts.push_back(tokens.subspan(start, at - start));
    start = at + 1;
  }
  parts.push_back(tokens.subspan(start));
  return parts;
}

std::string PatternOfLike(std::string_view quoted, bool ignores_case) {
  std::string_view like = quoted.substr(1, quoted.size() - 2);
  std::string pattern = ignores_case ? "`(?i)" : "`";
  like.starts_with('%') ? like.remove_prefix(1) : pattern.push_back('^');
  const bool is_open = like.ends_with('%');
  for (const char c : like.substr(0, like.size() - is_open)) {
    if (std::string_view(R"(\.^$*+?()[]{}|)").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c == '%' ? ".*" : c == '_' ? "." : std::string(1, c);
  }
  return pattern + (is_open ? "`" : "$`");
}

// Respells one expression, or a list of them.
class Respelling {
 public:
  explicit Respelling(Tokens tokens) : tokens_(tokens) {
    for (; at_ < tokens.size(); ++at_) {
      if (tokens[at_].follows_space && !text_.empty() && !text_.ends_with(' ')) text_ += ' ';
      if (!TakeBrackets() && !TakeField() && !TakePattern() && !TakeComparison() && !TakeCase())
        TakeToken();
    }
  }

  const std::string& text() const { return text_; }

 private:
  bool Here(std::string_view word, size_t ahead = 0) const {
    return Is(tokens_, at_ + ahead, word);
  }
  bool Write(std::string_view text, size_t further_tokens = 0) {
    text_ += text;
    at_ += further_tokens;
    return true;
  }
  std::string TakeLeftOperand() {
    const std::string operand(absl::StripAsciiWhitespace(text_.substr(operand_start_)));
    text_.resize(operand_start_);
    if (!text_.empty() && !text_.ends_with(' ')) text_ += ' ';
    return operand;
  }

  bool TakeBrackets() {
    if (Here("count") && Here("(", 1) && Here("distinct", 2)) return Write("unique");
    if (Here("filter") && Here("(", 1) && Here("where", 2) && text_.ends_with(") ")) {
      text_.resize(text_.size() - 2);
      const size_t close = SkipBrackets(tokens_, at_ + 1);
      return Write(" " + Respelling(tokens_.subspan(at_ + 2, close - at_ - 2)).text() + ")",
                   close - at_);
    }
    const size_t close = SkipBrackets(tokens_, at_);
    if (close == at_ || close == tokens_.size()) return false;
    const size_t first = at_ + 1 + (Here("distinct", 1) && close > at_ + 2);
    return Write(
        fmt::format("{}{}{}", tokens_[at_].text,
                    Respelling(tokens_.subspan(first, close - first)).text(), tokens_[close].text),
        close - at_);
  }

  // awk's `$1`, and jq's `.name`.
  bool TakeField() {
    int column = 0;
    if (Here("$") && Here("nf", 1)) return Write("field[-1]", 1);
    if (Here("$") && at_ + 1 < tokens_.size() &&
        absl::SimpleAtoi(std::string(tokens_[at_ + 1].text), &column))
      return Write(column == 0 ? "line" : fmt::format("field[{}]", column - 1), 1);
    return Here(".") && !FollowsOperand(tokens_, at_);
  }

  // awk's `~ /pattern/`.
  bool TakePattern() {
    if (!Here("/") || at_ == 0 || !IsAny(tokens_, at_ - 1, {"~", "!~"})) return false;
    size_t close = at_ + 1;
    while (close < tokens_.size() && !Is(tokens_, close, "/")) ++close;
    if (close == tokens_.size()) return false;
    const std::string_view pattern(tokens_[at_].text.end(), tokens_[close].text.begin());
    return Write(fmt::format("`{}`", pattern), close - at_);
  }

  bool TakeComparison() {
    if (Here("=")) return Write("==");
    if (Here("<") && Here(">", 1)) return Write("!=", 1);
    if (!FollowsOperand(tokens_, at_)) return false;
    if (Here("is") || Here("==") || Here("!=")) {
      const size_t words = 1 + Here("not", 1);
      if (!Here("null", words)) return false;
      const bool is_present = words == 2 || Here("!=");
      return Write(fmt::format("{}def({})", is_present ? "" : "not ", TakeLeftOperand()), words);
    }
    if (Here("between")) {
      between_ = TakeLeftOperand();
      return Write(between_ + " >=");
    }
    const size_t op = at_ + Here("not");
    if (!IsAny(tokens_, op, {"like", "ilike"}) || op + 1 == tokens_.size() ||
        tokens_[op + 1].text.find_first_of("'\"") != 0 || tokens_[op + 1].text.size() < 2)
      return false;
    return Write(fmt::format("{} {}", Here("not") ? "!~" : "~",
                             PatternOfLike(tokens_[op + 1].text, Is(tokens_, op, "ilike"))),
                 op + 1 - at_);
  }

  bool TakeCase() {
    if (Here("case") && Here("when", 1)) {
      ++open_cases_;
      Write("", 1);
    } else if (open_cases_ > 0 && IsAny(tokens_, at_, {"then", "when", "else"})) {
      has_else_ = Here("else");
      Write(Here("then") ? "?" : ":");
    } else if (open_cases_ > 0 && Here("end")) {
      --open_cases_;
      has_else_ ? text_.pop_back() : void(Write(": absent"));
    } else {
      return false;
    }
    operand_start_ = text_.size();
    return true;
  }

  void TakeToken() {
    Write(tokens_[at_].text);
    if (IsAny(tokens_, at_, {"and", "or", "not", "&&", "||", ",", ":", "where"}))
      operand_start_ = text_.size();
    if (Here("and") && !between_.empty()) Write(" " + std::exchange(between_, "") + " <=");
  }

  Tokens tokens_;
  size_t at_ = 0;
  std::string text_;
  size_t operand_start_ = 0;  // In `text_`, of the comparison that is being written.
  std::string between_;       // The operand of a `between` whose `and` is still to come.
  int open_cases_ = 0;
  bool has_else_ = false;
};

std::string Respell(Tokens tokens) { return Respelling(tokens).text(); }

struct Item {
  std::string name;
  std::string value;

  std::string text() const { return name.empty() ? value : name + ": " + value; }
};

std::vector<Item> ItemsOf(Tokens list) {
  std::vector<Item> items;
  for (const Tokens item : list.empty() ? std::vector<Tokens>() : SplitAt(list, ",")) {
    const bool has_alias = item.size() > 2 && Is(item, item.size() - 2, "as");
    items.push_back(has_alias
                        ? Item{std::string(item.back().text), Respell(item.first(item.size() - 2))}
                        : Item{"", Respell(item)});
  }
  return items;
}

std::string JoinItems(const std::vector<Item>& items) {
  return absl::StrJoin(items, ", ",
                       [](std::string* out, const Item& item) { *out += item.text(); });
}

// The column that SQL would take `text` for: by its place from 1, its name or its expression.
const Item* FindItem(const std::vector<Item>& columns, const std::string& text) {
  size_t place = 0;
  if (absl::SimpleAtoi(text, &place) && place - 1 < columns.size()) return &columns[place - 1];
  const auto found = std::ranges::find_if(
      columns, [&](const Item& column) { return column.name == text || column.value == text; });
  return found == columns.end() ? nullptr : &*found;
}

// Splits a stage into clauses, keyed by their keywords. The column list is under "select", whether
// or not that word was written.
std::map<std::string, Tokens> ClausesOf(Tokens stage) {
  std::map<std::string, Tokens> clauses;
  std::string open = "select";
  size_t start = Is(stage, 0, "select");
  for (size_t at = start; at < stage.size(); at = SkipBrackets(stage, at) + 1) {
    const bool has_by = IsAny(stage, at, {"group", "order", "sort"}) && Is(stage, at + 1, "by");
    const bool is_word = IsAny(stage, at, {"from", "where", "by", "having", "sort", "limit"});
    if (!(has_by || is_word) || (at > 0 && !FollowsOperand(stage, at)) || at + 1 == stage.size())
      continue;
    clauses[open] = stage.subspan(start, at - start);
    open = absl::AsciiStrToLower(std::string(stage[at].text));
    open = open == "group" ? "by" : open == "order" ? "sort" : open;
    at += has_by;
    start = at + 1;
  }
  clauses[open] = stage.subspan(start);
  return clauses;
}

std::string SortStageOf(Tokens list, const std::vector<Item>& columns) {
  std::vector<std::string> keys;
  for (const Tokens key : SplitAt(list, ",")) {
    const bool has_direction = key.size() > 1 && IsAny(key, key.size() - 1, {"asc", "desc"});
    std::string text = Respell(key.first(key.size() - has_direction));
    if (const Item* column = FindItem(columns, text))
      text = column->name.empty() ? column->value : column->name;
    keys.push_back((has_direction && Is(key, key.size() - 1, "desc") ? "-" : "") + text);
  }
  return "sort " + absl::StrJoin(keys, ", ");
}

// The first stage of SQL's statement: its columns, keys and condition.
std::string SelectionOf(std::map<std::string, Tokens>& clauses, const std::vector<Item>& selected,
                        bool is_distinct) {
  std::vector<Item> keys = is_distinct ? selected : ItemsOf(clauses["by"]);
  for (Item& key : keys) {
    if (const Item* column = FindItem(selected, key.value)) key = *column;
  }
  std::vector<Item> columns = selected;
  std::erase_if(columns, [&](const Item& column) { return FindItem(keys, column.value); });
  std::string text = JoinItems(columns);
  if (!keys.empty()) text = (text.empty() ? "count" : text) + " by " + JoinItems(keys);
  if (clauses["where"].empty()) return text;
  return (text.empty() || text == "*" ? "" : text + " ") + "where " + Respell(clauses["where"]);
}

std::string TranslateStage(Tokens stage) {
  if (stage.empty()) return "";
  if (Is(stage, 0, "head") && stage.size() > 1 && stage.back().kind == TokenKind::kNumber)
    return fmt::format("limit {}", stage.back().text);
  if (Is(stage, 0, "limit") && Is(stage, 2, "by")) return Respell(stage);
  // jq's `select(c)`, and awk's `c {print a, b}`.
  if (Is(stage, 0, "select") && Is(stage, 1, "(") && SkipBrackets(stage, 1) + 1 == stage.size())
    return "where " + Respell(stage.subspan(2, stage.size() - 3));
  for (size_t at = 0; at + 2 < stage.size(); ++at) {
    if (!Is(stage, at, "{") || !Is(stage, at + 1, "print") || !Is(stage, stage.size() - 1, "}"))
      continue;
    std::string columns = Respell(stage.subspan(at + 2, stage.size() - at - 3));
    if (at == 0) return columns;
    return (columns.empty() ? "" : columns + " ") + "where " + Respell(stage.first(at));
  }

  std::map<std::string, Tokens> clauses = ClausesOf(stage);
  const Tokens list = clauses["select"];
  const bool is_distinct = Is(list, 0, "distinct") && list.size() > 1;
  const std::vector<Item> selected = ItemsOf(list.subspan(is_distinct));
  std::vector<std::string> stages = {SelectionOf(clauses, selected, is_distinct)};
  // `* where c` is already a query, and to rewrite it would hide what is wrong with it.
  if (Is(stage, 0, "*") && stages[0].starts_with("where ")) stages[0].insert(0, "* ");
  if (!clauses["having"].empty()) stages.push_back("where " + Respell(clauses["having"]));
  if (!clauses["sort"].empty()) {
    // SQL can sort records by a field that it does not select.
    const bool has_call = std::ranges::count(list, "(", &Token::text) != 0;
    const bool sorts_records = clauses["by"].empty() && !is_distinct && !has_call &&
                               !selected.empty() &&
                               std::ranges::all_of(selected, &std::string::empty, &Item::name);
    if (sorts_records && selected[0].value != "count" && selected[0].value != "*") {
      stages = {SelectionOf(clauses, {}, false), SortStageOf(clauses["sort"], selected),
                JoinItems(selected)};
    } else {
      stages.push_back(SortStageOf(clauses["sort"], selected));
    }
  }
  if (!clauses["limit"].empty()) stages.push_back("limit " + Respell(clauses["limit"]));
  std::erase(stages, "");
  return absl::StrJoin(stages, " | ");
}

std::string WithoutSpaces(std::string text) {
  std::erase_if(text, absl::ascii_isspace);
  return absl::AsciiStrToLower(text);
}

}  // namespace

std::string TranslateHabits(std::string_view text) {
  if (text.size() > 2 && text.starts_with('/') && text.ends_with('/'))
    return fmt::format("where line ~ `{}`", text.substr(1, text.size() - 2));
  Sources sources;
  Diagnostics ignored(sources);
  std::vector<Token> tokens = Lex(sources.Add("", std::string(text)), sources, ignored);
  tokens.pop_back();
  if (!tokens.empty() && tokens.back().kind == TokenKind::kSemicolon) tokens.pop_back();
  if (tokens.size() > kMostHabitTokens || ignored.error_count() != 0) return "";

  std::vector<std::string> stages;
  bool is_in_array = false;  // After jq's `.items[]`, `.name` is a member of the element.
  for (const Tokens stage : SplitAt(tokens, "|")) {
    std::vector<Token> own(stage.begin(), stage.end());
    for (size_t at = 0; is_in_array && at < stage.size(); ++at) {
      if (Is(stage, at, ".") && !FollowsOperand(stage, at)) own[at].text = "item.";
    }
    const bool enters_array = Is(stage, stage.size() - 2, "[") && Is(stage, stage.size() - 1, "]");
    stages.push_back(enters_array ? "each item in " + Respell(Tokens(own).first(own.size() - 2))
                                  : TranslateStage(own));
    is_in_array |= enters_array;
  }
  const std::string translated = absl::StrJoin(stages, " | ");
  // Suggest nothing if the translation only reorders the text, as when `where` precedes `by`.
  const auto letters = [](const std::string& each) {
    std::string sorted = WithoutSpaces(each);
    std::ranges::sort(sorted);
    return sorted;
  };
  return letters(translated) == letters(std::string(text)) ? "" : translated;
}

}  // namespace szl::query
