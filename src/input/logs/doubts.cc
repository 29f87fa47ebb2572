#include "input/logs/doubts.h"

#include <algorithm>
#include <utility>

namespace szl {
namespace {

// In nanoseconds.
constexpr int64_t kPatienceWithDoubt = 600'000'000;
constexpr int64_t kPatienceWithWriter = 2'500'000'000;

Status Unsettled(const std::string& name, std::string_view finding) {
  return Error(
      "{} {}; give --assume=new to count it as a new log, or --assume=counted to pass over what it "
      "may repeat",
      name, finding);
}

}  // namespace

void Doubts::BeginLook(int64_t now) {
  now_ = now;
  if (current_.empty()) waiting_since_ = now;
  answered_.clear();
  previous_ = std::exchange(current_, {});
}

const Doubts::Doubt& Doubts::Note(const std::string& name, std::string_view finding,
                                  uint64_t progress) {
  const auto before = previous_.find(name);
  const bool is_same = before != previous_.end() && before->second.finding == finding &&
                       before->second.progress == progress;
  return current_[name] = {std::string(finding), is_same ? before->second.since : now_, progress};
}

Result<Assumption> Doubts::Ask(const std::string& name, std::string_view finding,
                               uint64_t progress) {
  // A second question about a file follows an answer to the first, and has waited with it.
  if (!answered_.contains(name) && now_ - Note(name, finding, progress).since < kPatienceWithDoubt)
    return Assumption::kNone;
  current_.erase(name);
  answered_.insert(name);
  return AskNow(name, finding);
}

Result<Assumption> Doubts::AskNow(const std::string& name, std::string_view finding) const {
  if (assumption_ == Assumption::kNone) return Unsettled(name, finding);
  return assumption_;
}

bool Doubts::is_waiting() const {
  return !current_.empty() && (now_ - waiting_since_ < kPatienceWithWriter || !CheckSettled().ok());
}

Status Doubts::CheckSettled() const {
  for (const auto& [name, doubt] : current_) {
    if (!doubt.finding.empty()) return Unsettled(name, doubt.finding);
  }
  return {};
}

std::vector<std::string> Doubts::PostponedNames() const {
  std::vector<std::string> names;
  for (const auto& [name, doubt] : current_) names.push_back(name);
  return names;
}

}  // namespace szl
