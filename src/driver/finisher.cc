#include "driver/finisher.h"

#include <xxhash.h>

#include <algorithm>

#include "base/url.h"
#include "check/walk.h"
#include "intrinsics/intrinsic.h"
#include "os/file.h"

namespace szl {
namespace {

// Empty unless it is a local file that can be read.
std::string ProofOfFile(const std::string& path) {
  const Result<FileInfo> info = InfoOf(path);
  if (IsUrl(path) || path == kStandardInputPath || !info.ok() || !info->is_regular()) return "";
  Result<File> file = File::Open(path);
  const Result<std::string> bytes = file.ok() ? file->Read(info->size) : file.status();
  if (!bytes.ok()) return "";
  const XXH128_hash_t digest = XXH3_128bits(bytes->data(), bytes->size());
  return fmt::format("# joins {:016x}{:016x}\n", digest.high64, digest.low64);
}

class OutsideReach final : public tree::Walker {
 public:
  explicit OutsideReach(const std::string& finisher) : finisher_(finisher) {}

  bool is_found() const { return is_found_; }

 private:
  void Visit(const tree::Expr& expr) override {
    const auto* call = std::get_if<tree::IntrinsicCall>(&expr.node);
    if (call != nullptr && call->intrinsic->effect == Effect::kExternal)
      is_found_ |= !JoinsKnownFile(*call);
    VisitParts(expr);
  }

  bool JoinsKnownFile(const tree::IntrinsicCall& call) const {
    if (call.intrinsic->name != "loadrecords") return false;
    const auto* path = std::get_if<tree::Literal>(&call.arguments[0]->node);
    const std::string proof = path == nullptr ? "" : ProofOfFile(path->value.text);
    return !proof.empty() && finisher_.find(proof) != std::string::npos;
  }

  const std::string& finisher_;
  bool is_found_ = false;
};

}  // namespace

std::string ProofsOfFiles(const CheckedQuery& query) {
  std::string proofs;
  if (query.finisher.find("loadrecords(") == std::string::npos) return proofs;
  for (const std::string& path : query.traits.files) proofs += ProofOfFile(path);
  return proofs;
}

std::unique_ptr<CheckedProgram> CheckFinisher(const QueryRecord& query, FrontEndOptions options) {
  options.may_include = false;
  return CheckProgram({{"<saved query>", query.finisher, Generator{kQueryName, query.text}}},
                      options);
}

bool IsConfined(const CheckedProgram& program, const QueryRecord& query) {
  const auto has_destination = [](const tree::Table& table) {
    return !table.is_predeclared && table.variable->type->destination != Destination::kAggregator;
  };
  OutsideReach reach(query.finisher);
  reach.Walk(program.tree);
  return !reach.is_found() && std::ranges::none_of(program.tree.tables, has_destination);
}

}  // namespace szl
