#include "base/notices.h"

#include <fmt/format.h>

#include <utility>

#include "base/warnings.h"

namespace szl {
namespace {

constexpr std::string_view kFieldTopic = "field ";

std::string DescribeForeignLines(const std::map<std::string, uint64_t>& counts) {
  uint64_t total = 0;
  for (const auto& [file, count] : counts) total += count;
  const size_t others = counts.size() - 1;
  std::string files = counts.begin()->first;
  if (others != 0) files += fmt::format(" and {} other {}", others, others == 1 ? "file" : "files");
  return warning::kForeignLines(fmt::format("{} {}", total, total == 1 ? "line" : "lines"), files,
                                total == 1 ? "does not begin" : "do not begin");
}

}  // namespace

void Notices::Raise(std::string_view topic, std::string message) {
  const auto known = topics_.find(topic);
  if (known == topics_.end()) {
    topics_.emplace(topic, std::move(message));
  } else if (known->second && message < *known->second) {
    known->second = std::move(message);
  }
}

void Notices::Dismiss(std::string_view topic) { topics_[std::string(topic)].reset(); }

void Notices::RaiseMissingField(const std::string& name) {
  Raise(std::string(kFieldTopic) + name, warning::kMissingField(name));
}

void Notices::DismissMissingField(const std::string& name) {
  Dismiss(std::string(kFieldTopic) + name);
}

std::vector<std::string> Notices::MissingFields() const {
  std::vector<std::string> names;
  for (const auto& [topic, message] : topics_) {
    if (message && topic.starts_with(kFieldTopic))
      names.push_back(topic.substr(kFieldTopic.size()));
  }
  return names;
}

void Notices::Merge(const Notices& other) {
  for (const auto& [file, count] : other.foreign_lines_) CountForeignLines(file, count);
  for (const auto& [topic, message] : other.topics_) {
    if (message) {
      Raise(topic, *message);
    } else {
      Dismiss(topic);
    }
  }
}

std::vector<std::string> Notices::Messages() const {
  std::vector<std::string> messages;
  for (const auto& [topic, message] : topics_) {
    if (message) messages.push_back(*message);
  }
  if (!foreign_lines_.empty()) messages.push_back(DescribeForeignLines(foreign_lines_));
  return messages;
}

}  // namespace szl
