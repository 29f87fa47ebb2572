#include "api/shared_destinations.h"

namespace szl {

void SharedDestinations::Join() {
  const std::lock_guard lock(mutex_);
  ++users_;
}

Status SharedDestinations::Leave() {
  const std::lock_guard lock(mutex_);
  return --users_ == 0 ? destinations_.Close() : destinations_.Flush();
}

Status SharedDestinations::Write(const sawzall::Output& output) {
  const bool is_file = output.kind == sawzall::Output::Kind::kFile;
  const std::lock_guard lock(mutex_);
  return destinations_.Write(is_file ? Destination::kFile : Destination::kProcess, output.name,
                             output.bytes);
}

Status SharedDestinations::Flush() {
  const std::lock_guard lock(mutex_);
  return destinations_.Flush();
}

}  // namespace szl
