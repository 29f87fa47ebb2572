#include "input/sampled_file.h"

#include <chrono>

#include "input/columnar_file.h"

namespace szl {

Result<SampledFile> SampledFile::Of(const std::string& path, InputOptions& options) {
  constexpr size_t kMostBytes = size_t{1} << 20;
  // A slow pipe is sampled for only as long as it keeps coming.
  constexpr std::chrono::milliseconds kPatience(300);

  SampledFile sampled(path);
  // An earlier sample has taken the pipe's first bytes, or has kept all of them in a file.
  if (const SampledPipe* const pipe = options.FindSampledPipe(path)) {
    if (!pipe->file.Info().is_regular()) SZL_RETURN_IF_ERROR(sampled.Keep(pipe->first_bytes));
    return sampled;
  }
  SZL_ASSIGN_OR_RETURN(const FileInfo info, SourceOf(path, options).Stat(path));
  if (info.is_regular() && path != kStandardInputPath) return sampled;
  SZL_ASSIGN_OR_RETURN(File pipe, File::Open(path));
  std::string bytes(kMostBytes, '\0');
  size_t size = 0;
  const auto start = std::chrono::steady_clock::now();
  const auto wants_more = [&] {
    const bool has_line = std::string_view(bytes.data(), size).find('\n') != std::string_view::npos;
    return !has_line ||
           (std::chrono::steady_clock::now() - start < 4 * kPatience && pipe.AwaitInput(kPatience));
  };
  while (size < bytes.size() && !sampled.is_whole_ && wants_more()) {
    SZL_ASSIGN_OR_RETURN(const size_t count, pipe.ReadSome(std::span(bytes).subspan(size)));
    size += count;
    sampled.is_whole_ = count == 0;
  }
  bytes.resize(size);
  if (info.is_regular()) pipe.Seek(pipe.Offset() - size);
  SZL_RETURN_IF_ERROR(sampled.Keep(bytes));
  if (!info.is_regular())
    options.sampled_pipes[path] =
        std::make_shared<SampledPipe>(SampledPipe{std::move(pipe), std::move(bytes)});
  return sampled;
}

Status SampledFile::Keep(std::string_view start) {
  SZL_ASSIGN_OR_RETURN(copy_, File::InMemory());
  return copy_->Write(start);
}

Result<std::shared_ptr<FileReader>> SampledFile::Open(const InputOptions& options) const {
  auto reader = std::make_shared<FileReader>(path_, options);
  if (!copy_) {
    reader->Open();
    return reader;
  }
  SZL_ASSIGN_OR_RETURN(File file, copy_->Share());
  file.Seek(0);
  is_whole_ ? reader->Open(std::move(file)) : reader->OpenLive(std::move(file));
  return reader;
}

Status SampledFile::KeepWhole(InputOptions& options) {
  if (!std::exchange(copy_, std::nullopt)) return {};
  const SampledPipe* const pipe = options.FindSampledPipe(path_);
  SZL_ASSIGN_OR_RETURN(File whole, pipe != nullptr ? pipe->file.Share() : File::Open(path_));
  if (pipe != nullptr) {
    const Interrupt never;
    InputFile rest(std::move(whole), never, pipe->first_bytes);
    SZL_ASSIGN_OR_RETURN(whole, CopyToTemporaryFile(rest, options.temp_dir));
  }
  options.sampled_pipes[path_] = std::make_shared<SampledPipe>(SampledPipe{std::move(whole)});
  return {};
}

}  // namespace szl
