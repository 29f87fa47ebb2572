#include "driver/resumed_state.h"

#include <filesystem>

#include "base/url.h"
#include "job/resume.h"
#include "results/storage/open_results.h"
#include "results/storage/saved_file.h"

namespace szl {
namespace {

// Any lines of `refusal` after the first show how the program has changed.
JobFailure CannotResume(const std::string& path, const Status& refusal) {
  const std::string& message = refusal.message();
  const size_t line_end = std::min(message.find('\n'), message.size());
  JobFailure failure = JobFailure::Of(
      JobFailure::Code::kOptions, Error("cannot resume {}: {}", path, message.substr(0, line_end)));
  if (line_end < message.size()) failure.rendered += message.substr(line_end + 1) + '\n';
  return failure;
}

}  // namespace

Result<ResumedState> ResumedState::Open(const JobSpec& spec, const std::function<void()>& on_wait) {
  if (IsUrl(spec.resume))
    return Error("--resume needs a local file, which it can lock; --save takes a URL");
  const std::filesystem::path path = RealPath(spec.resume);
  // Each save replaces the state's file, so the lock is on a file of its own.
  const std::string lock_path = path.parent_path() / ("." + path.filename().string() + ".lock");
  SZL_ASSIGN_OR_RETURN(File lock, File::Lock(lock_path, on_wait));
  ResumedState state(std::move(lock));
  SZL_RETURN_IF_ERROR(CreateSavedFile(spec.resume).status());
  if (const Result<FileInfo> info = InfoOf(path); info.ok() && info->size > 0) {
    SZL_ASSIGN_OR_RETURN(state.results_, OpenResults({&spec.resume, 1}, ResultOptionsOf(spec),
                                                     {.renamings = RenamingsOf(spec)}));
  }
  return state;
}

// Merely closing the file would keep the lock for as long as a forked child has it open.
ResumedState::~ResumedState() { lock_.Unlock(); }

std::optional<JobFailure> ResumedState::Attach(const JobSpec& spec, const Program& program,
                                               JobOptions& options) const {
  options.resumed = results_;
  if (const Status status = CheckCanResume(program, options, spec.accept_changes); !status.ok())
    return CannotResume(spec.resume, status);

  // A table that is not shown this time must still be counted.
  for (size_t i = 0; i < options.table_uses.size(); ++i) {
    const TableDeclaration& table = program.tables()[i];
    const bool is_counted = !table.is_predeclared &&
                            table.type->destination == Destination::kAggregator &&
                            table.type->table_kind != "text";
    if (is_counted && options.table_uses[i] == TableUse::kDiscard)
      options.table_uses[i] = TableUse::kHidden;
  }
  options.own_paths.push_back(RealPath(spec.resume));
  options.checkpoint = [path = spec.resume](const Results& results) -> Status {
    SZL_ASSIGN_OR_RETURN(AtomicFile target, AtomicFile::Create(path));
    return SaveResults(results, std::move(target));
  };
  return std::nullopt;
}

}  // namespace szl
