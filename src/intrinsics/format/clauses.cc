#include "intrinsics/format/clauses.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "intrinsics/character_set.h"
#include "intrinsics/format/verbs.h"

namespace szl {
namespace {

// A formatted clause, as the stretches that the program wrote and those that a record did.
class ClauseParts {
 public:
  struct Part {
    std::string text;
    bool guarded = false;
  };

  ClauseParts(const CallSite& site, FormatTemplate format)
      : format_(std::move(format)), display_(site.options) {
    const bool is_whole = site.arguments[0].constant == Constant{.text = "%s"};
    for (const Argument& argument : site.arguments) {
      guarded_.push_back(!is_whole && argument.marker != Marker::kStatic);
    }
  }

  // With `unquote`, a guarded `%q` is taken as `%s`.
  std::vector<Part> Format(const Value* args, bool unquote) {
    std::vector<Part> parts = {{format_.start}};
    for (FormatTemplate::Slot& slot : format_.slots) {
      Part part{.guarded = guarded_[slot.argument]};
      Verb verb = slot.verb;
      if (unquote && part.guarded && verb.letter == 'q') verb.letter = 's';
      AppendVerb(verb, args[slot.argument], display_, part.text);
      std::erase(part.text, '\0');
      parts.push_back(std::move(part));
      parts.push_back({slot.after});
    }
    return parts;
  }

 private:
  FormatTemplate format_;
  Display display_;
  std::vector<bool> guarded_;
};

// Whether guarded text makes the path absolute, or has a hand in a `..` of it, even by being empty.
bool LeavesFolder(std::string_view path, const std::vector<ClauseParts::Part>& parts) {
  size_t begin = 0;
  for (const ClauseParts::Part& part : parts) {
    const size_t end = begin + part.text.size();
    if (part.guarded) {
      if (begin == 0 && path.starts_with('/')) return true;
      const size_t first = path.substr(0, begin).rfind('/') + 1;
      const std::string_view touched = path.substr(first, path.find('/', end) - first);
      if (fmt::format("/{}/", touched).find("/../") != std::string::npos) return true;
    }
    begin = end;
  }
  return false;
}

// Builds a shell command. Guarded text goes into a variable that is set before the command, where
// its quoting is certain, and the command gets a reference. The shell never looks for syntax in
// what a variable holds, so following the program's quotes matters only for keeping the text one
// word.
class Command {
 public:
  void AddSource(std::string_view source) {
    for (const char c : source) Follow(c);
    body_ += source;
  }

  void AddText(std::string_view text) {
    if (IsPlainWord(text)) return AddSource(text);
    const std::string name = fmt::format("szl_{}", ++variables_);
    assignments_ += name + "='";
    for (const char c : text) assignments_ += c == '\'' ? "'\\''" : std::string(1, c);
    assignments_ += "'; ";
    const std::string_view opening = quote_ == '"' ? "" : quote_ == '\'' ? "'\"" : "\"";
    const std::string closing(opening.rbegin(), opening.rend());
    body_ += fmt::format("{}${{{}}}{}", opening, name, closing);
  }

  std::string Finish() const { return assignments_ + body_; }

 private:
  // Whether the text means itself wherever it stands.
  static bool IsPlainWord(std::string_view text) {
    constexpr CharacterSet kPlain("-9AZ__az");
    return !text.empty() && std::ranges::all_of(text, [&](char c) { return kPlain.Contains(c); });
  }

  void Follow(char c) {
    if (std::exchange(escaped_, false)) return;
    if (c == quote_) {
      quote_ = '\0';
    } else if (c == '\\') {
      escaped_ = quote_ != '\'';
    } else if (quote_ == '\0' && (c == '\'' || c == '"')) {
      quote_ = c;
    }
  }

  std::string assignments_;
  std::string body_;
  int variables_ = 0;
  char quote_ = '\0';  // The one that is open.
  bool escaped_ = false;
};

}  // namespace

Routine BindPathFormat(const CallSite& site, FormatTemplate format) {
  return MakeRoutine([clause = ClauseParts(site, std::move(format))](
                         Context& context, const Value* args, Value& result) mutable {
    const auto parts = clause.Format(args, /*unquote=*/false);
    std::string path;
    for (const ClauseParts::Part& part : parts) path += part.text;
    if (LeavesFolder(path, parts)) {
      return context.Undefined(
          "the file name {text} leaves the folder that the table's file() gives",
          std::string_view(path));
    }
    result = CopyString(context.heap, path);
    return true;
  });
}

Routine BindCommandFormat(const CallSite& site, FormatTemplate format) {
  return MakeRoutine([clause = ClauseParts(site, std::move(format))](
                         Context& context, const Value* args, Value& result) mutable {
    Command command;
    for (const ClauseParts::Part& part : clause.Format(args, /*unquote=*/true)) {
      if (part.guarded) {
        command.AddText(part.text);
      } else {
        command.AddSource(part.text);
      }
    }
    result = CopyString(context.heap, command.Finish());
  });
}

}  // namespace szl
