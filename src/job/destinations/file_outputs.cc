#include "job/destinations/file_outputs.h"

#include <algorithm>

#include "os/standard_streams.h"

namespace szl {
namespace {

constexpr size_t kFilesKeptOpen = 8;
constexpr size_t kMaxPendingBytes = size_t{8} << 20;

}  // namespace

Status FileOutputs::Write(std::string_view name, std::string_view text) {
  auto found = by_name_.find(absl::string_view(name.data(), name.size()));
  if (found == by_name_.end()) {
    SZL_ASSIGN_OR_RETURN(Output* const output, Create(std::string(name)));
    found = by_name_.emplace(std::string(name), output).first;
  }
  found->second->pending += text;
  pending_bytes_ += text.size();
  return pending_bytes_ > kMaxPendingBytes ? FlushAll() : Status();
}

Status FileOutputs::FlushOpenFiles() {
  for (Output* output : open_) SZL_RETURN_IF_ERROR(Flush(*output));
  return {};
}

Status FileOutputs::Close() {
  SZL_RETURN_IF_ERROR(FlushAll());
  for (Output* output : std::exchange(open_, {})) {
    SZL_RETURN_IF_ERROR(std::exchange(output->file, std::nullopt)->Close());
  }
  return {};
}

Result<FileOutputs::Output*> FileOutputs::Create(const std::string& name) {
  if (!reserved_.empty() && std::ranges::count(reserved_, RealPath(name)) != 0) {
    return Error("cannot write {}: the results are to be written there too", name);
  }
  const Result<FileInfo> old = InfoOf(name == kStandardInputPath ? "./-" : name);
  if (old.ok()) {
    const auto known = by_identity_.find(old->identity);
    if (known != by_identity_.end()) return known->second;
    SZL_RETURN_IF_ERROR(inputs_.Protect(name, *old));
  }
  // Opened anew, it would have an offset of its own, and each would write over the other's text.
  const bool is_standard_output =
      old.ok() && old->is_regular() && old->identity == InfoOf(StandardStream::kOutput).identity;
  SZL_ASSIGN_OR_RETURN(File file, is_standard_output ? File::StandardOutput() : File::Create(name));
  const FileInfo info = file.Info();

  Output& output = outputs_.emplace_back(Output{.name = name});
  by_identity_[info.identity] = &output;
  // To close a named pipe would tell its reader that we had finished.
  if (open_.size() < kFilesKeptOpen || !info.is_regular() || is_standard_output) {
    output.file = std::move(file);
    open_.push_back(&output);
  }
  return &output;
}

Status FileOutputs::Flush(Output& output) {
  if (output.pending.empty()) return {};
  const std::string text = std::exchange(output.pending, {});
  pending_bytes_ -= text.size();
  if (output.file) return output.file->Write(text);

  SZL_ASSIGN_OR_RETURN(File file, File::OpenToAppend(output.name));
  SZL_RETURN_IF_ERROR(file.Write(text));
  return file.Close();
}

Status FileOutputs::FlushAll() {
  for (Output& output : outputs_) SZL_RETURN_IF_ERROR(Flush(output));
  return {};
}

}  // namespace szl
