#include "results/lineage.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>

#include "sawzall/encoding.h"

namespace szl {

namespace {

// What follows the runs, by name. A release passes over the names that it does not know.
auto AttributesOf(auto& lineage) {
  using Attribute = std::pair<std::string_view, decltype(&lineage.program)>;
  return std::array{Attribute("program", &lineage.program),
                    Attribute("ledger", &lineage.ledger),
                    Attribute("settings", &lineage.settings),
                    Attribute("query", &lineage.query.text),
                    Attribute("guesses", &lineage.query.guesses),
                    Attribute("unseen", &lineage.query.unseen),
                    Attribute("partitions", &lineage.query.partitions)};
}

bool IsSameQuery(std::string a, std::string b) {
  // Within a literal, spaces count.
  for (std::string* text : {&a, &b}) {
    const auto quote =
        text->begin() + static_cast<ptrdiff_t>(std::min(text->find_first_of("\"'`"), text->size()));
    text->erase(std::remove_if(text->begin(), quote, absl::ascii_isspace), quote);
  }
  return a == b;
}

}  // namespace

Status Lineage::Merge(const Lineage& other) {
  std::set<std::string_view> ids;
  for (const JobRecord& job : jobs) ids.insert(job.id);
  for (const JobRecord& job : other.jobs) {
    if (!ids.contains(job.id)) continue;
    return Error("the run {}{} is in the results already, and would be counted twice", job.id,
                 job.inputs.empty() ? "" : ", over " + job.inputs[0].name + ",");
  }
  if (other.settings.size() > settings.size()) settings = other.settings;
  if (jobs.empty()) query = other.query;
  if (!other.jobs.empty() && !IsSameQuery(query.text, other.query.text)) {
    if (!query.text.empty() && !other.query.text.empty()) {
      mixed_queries = fmt::format(
          "the runs answered different queries, `{}` and `{}`, whose totals are added together",
          query.text, other.query.text);
    }
    query = {};
  } else if (!other.jobs.empty() && other.query.unseen.size() < query.unseen.size()) {
    query = other.query;  // Its types were found, not guessed.
  }
  jobs.insert(jobs.end(), other.jobs.begin(), other.jobs.end());
  program.clear();
  ledger.clear();
  return {};
}

std::vector<std::string> Lineage::Warnings() const {
  std::vector<std::string> warnings;
  if (!mixed_queries.empty()) warnings.push_back(mixed_queries);
  const auto differs = [&](const JobRecord& job) { return job.zone != jobs[0].zone; };
  if (const auto other = std::ranges::find_if(jobs, differs); other != jobs.end()) {
    warnings.push_back(fmt::format(
        "the runs had different time zones, {} and {}, so their days and hours may not agree",
        jobs[0].zone, other->zone));
  }
  // Two programs may well read one file, to fill different tables.
  std::map<std::pair<std::string_view, uint64_t>, std::pair<const JobRecord*, std::string_view>>
      readers;
  for (const JobRecord& job : jobs) {
    for (const JobRecord::Input& input : job.inputs) {
      const auto& [first_job, first_name] =
          readers.try_emplace({job.program_hash, input.fingerprint}, &job, input.name)
              .first->second;
      if (input.bytes == 0 || first_job == &job) continue;
      warnings.push_back(
          fmt::format("two runs read the same bytes, as {} and as {}, so those are counted twice",
                      first_name, input.name));
      return warnings;
    }
  }
  return warnings;
}

std::string Lineage::Serialize() const {
  std::string bytes;
  sawzall::SzlEncoder out(bytes);
  for (const JobRecord& job : jobs) {
    out.PutNext();
    for (const std::string* text : {&job.id, &job.program_hash, &job.zone}) out.PutBytes(*text);
    for (const uint64_t number : {job.finished, job.records, job.skipped_records})
      out.PutUint(number);
    for (const JobRecord::Input& input : job.inputs) {
      out.PutNext();
      out.PutBytes(input.name);
      out.PutUint(input.bytes);
      out.PutUint(input.fingerprint);
    }
    out.PutEnd();
  }
  out.PutEnd();
  for (const auto& [name, value] : AttributesOf(*this)) {
    if (value->empty()) continue;
    out.PutNext();
    out.PutBytes(name);
    out.PutBytes(*value);
  }
  out.PutEnd();
  return bytes;
}

Result<Lineage> Lineage::Parse(std::string_view bytes) {
  Lineage lineage;
  sawzall::SzlDecoder in(bytes);
  while (in.GetNext()) {
    JobRecord job = {in.GetBytes(), in.GetBytes(), in.GetBytes(),
                     in.GetUint(),  in.GetUint(),  in.GetUint()};
    while (in.GetNext()) job.inputs.push_back({in.GetBytes(), in.GetUint(), in.GetUint()});
    lineage.jobs.push_back(std::move(job));
  }
  while (in.GetNext()) {
    const std::string found = in.GetBytes();
    const std::string text = in.GetBytes();
    for (const auto& [name, value] : AttributesOf(lineage)) {
      if (name == found) *value = text;
    }
  }
  SZL_RETURN_IF_ERROR(in.Finish());
  return lineage;
}

std::string NewJobId() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace szl
