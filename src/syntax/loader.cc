#include "syntax/loader.h"

#include <optional>
#include <set>
#include <utility>

#include "os/file.h"
#include "schema/proto_to_szl.h"
#include "syntax/lexer.h"
#include "syntax/literal.h"

namespace szl {
namespace {

constexpr size_t kMaxSourceSize = size_t{32} << 20;
constexpr int kMaxIncludeDepth = 100;

std::optional<FileIdentity> Identify(const std::string& path) {
  const Result<FileInfo> info = InfoOf(path == kStandardInputPath ? "./-" : path);
  return info.ok() ? std::optional(info->identity) : std::nullopt;
}

// Ends with a slash, or is empty for the current directory.
std::string DirectoryOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

class Loader {
 public:
  Loader(const std::vector<std::string>& include_paths, Sources& sources, Diagnostics& diagnostics,
         bool may_include)
      : include_paths_(include_paths),
        may_include_(may_include),
        sources_(sources),
        diagnostics_(diagnostics),
        protos_(include_paths) {}

  LoadedProgram Run(std::span<const SourceFile> files) {
    for (const SourceFile& file : files) {
      if (file.text) {
        const Span whole = sources_.Add(file.path, *file.text);
        if (file.generator) sources_.SetGenerator(whole, *file.generator);
        Append(file.path, whole);
      } else {
        Read(Find(file.path, ""), std::nullopt);
      }
    }
    const Span last = program_.tokens.empty() ? Span{} : program_.tokens.back().span;
    program_.tokens.push_back({.starts_line = true, .span = {last.file, last.end, last.end}});
    return std::move(program_);
  }

 private:
  // If the file is nowhere, gives the first place to look, so that reading it says why.
  std::string Find(const std::string& name, const std::string& directory) const {
    if (name.starts_with('/')) return name;
    std::string nearby = directory + name;
    if (name.starts_with("./") || Identify(nearby)) return nearby;
    for (const std::string& include_path : include_paths_) {
      std::string path = fmt::format("{}/{}", include_path, name);
      if (!include_path.empty() && Identify(path)) return path;
    }
    return nearby;
  }

  void Read(const std::string& path, std::optional<Span> clause) {
    const std::optional<FileIdentity> identity = Identify(path);
    if (identity && !read_.insert(*identity).second && clause) return;
    Result<std::string> text = ReadFile(path, kMaxSourceSize);
    if (!text.ok()) return Fail(clause ? *clause : sources_.Add(path, ""), text.status());
    if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF")) {
      return Fail(sources_.Add(path, "", clause), Error("this file is UTF-16; save it as UTF-8"));
    }
    program_.paths.push_back(path);
    Append(path, sources_.Add(path, *std::move(text), clause));
  }

  void Append(const std::string& path, Span text) {
    const std::vector<Token> tokens = Lex(text, sources_, diagnostics_);
    for (size_t i = 0; tokens[i].kind != TokenKind::kEnd; ++i) {
      const Token& token = tokens[i];
      const bool is_clause = token.kind == TokenKind::kInclude || token.kind == TokenKind::kProto;
      if (is_clause && tokens[i + 1].kind == TokenKind::kString) {
        Expand(token, tokens[++i], DirectoryOf(path));
      } else {
        program_.tokens.push_back(token);
      }
    }
  }

  void Expand(const Token& keyword, const Token& operand, const std::string& directory) {
    const Span clause = Join(keyword.span, operand.span);
    if (!may_include_) return Fail(clause, Error("this program may not bring in a file"));
    const Result<LiteralValue> literal = ReadQuoted(operand.text);
    if (!literal.ok()) return Fail(operand.span, literal.status());
    const std::string& name = literal->value.text;
    if (name.empty() || literal->kind != Kind::kString) {
      return Fail(clause, Error("`{}` needs the name of a file", keyword.text));
    }
    if (keyword.kind == TokenKind::kProto) return ExpandProto(name, directory, clause);
    if (name.ends_with(".proto")) {
      return Fail(clause, Error("a .proto file is brought in with `proto`, not `include`"));
    }
    if (depth_ == kMaxIncludeDepth) {
      return Fail(clause, Error("includes are nested more than {} deep", kMaxIncludeDepth));
    }
    ++depth_;
    Read(Find(name, directory), clause);
    --depth_;
  }

  void ExpandProto(const std::string& name, std::string directory, Span clause) {
    if (directory.size() > 1) directory.pop_back();
    Result<std::vector<TranslatedProto>> files =
        protos_.Translate(name, directory.empty() ? "." : directory);
    if (!files.ok()) return Fail(clause, files.status());
    for (TranslatedProto& file : *files) {
      if (!file.built_in) program_.paths.push_back(file.path);
      const std::string path = file.path + " (as Sawzall)";
      Append(path, sources_.Add(path, std::move(file.declarations), clause));
    }
  }

  void Fail(Span span, const Status& cause) {
    diagnostics_.Error(span, "{}", cause.message());
    program_.is_whole = false;
  }

  const std::vector<std::string>& include_paths_;
  const bool may_include_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  ProtoTranslator protos_;
  std::set<FileIdentity> read_;
  int depth_ = 0;
  LoadedProgram program_;
};

}  // namespace

LoadedProgram Load(std::span<const SourceFile> files, const std::vector<std::string>& include_paths,
                   Sources& sources, Diagnostics& diagnostics, bool may_include) {
  return Loader(include_paths, sources, diagnostics, may_include).Run(files);
}

}  // namespace szl
