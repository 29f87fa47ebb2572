#include "results/lineage.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <random>

#include "sawzall/encoding.h"

namespace szl {

namespace {

// The attributes that are plain text, and are left out when empty. A release passes over the names
// that it does not know.
auto AttributesOf(auto& lineage) {
  using Attribute = std::pair<std::string_view, decltype(&lineage.program)>;
  return std::array{Attribute("program", &lineage.program),
                    Attribute("ledger", &lineage.ledger),
                    Attribute("query", &lineage.query.text),
                    Attribute("finisher", &lineage.query.finisher),
                    Attribute("input_flags", &lineage.query.input_flags),
                    Attribute("guesses", &lineage.query.guesses),
                    Attribute("unseen", &lineage.query.unseen),
                    Attribute("partitions", &lineage.query.partitions),
                    Attribute("rewritten", &lineage.query.rewritten)};
}

constexpr absl::string_view kNul("\0", 1);

using SavedSettings = decltype(Lineage::settings);

std::string SerializeSettings(const SavedSettings& settings) {
  std::string bytes;
  sawzall::SzlEncoder out(bytes);
  for (const auto& [name, value] : settings) {
    out.PutNext();
    out.PutBytes(name);
    out.PutBool(value.has_value());
    out.PutBytes(value.value_or(""));
  }
  out.PutEnd();
  return bytes;
}

Result<SavedSettings> ParseSettings(std::string_view bytes) {
  SavedSettings settings;
  sawzall::SzlDecoder in(bytes);
  while (in.GetNext()) {
    std::optional<std::string>& value = settings[in.GetBytes()];
    const bool is_known = in.GetBool();
    value = in.GetBytes();
    if (!is_known) value.reset();
  }
  SZL_RETURN_IF_ERROR(in.Finish());
  return settings;
}

std::string SerializeDigests(const std::vector<JobRecord>& jobs) {
  std::string bytes;
  sawzall::SzlEncoder out(bytes);
  for (const JobRecord& job : jobs) {
    for (const JobRecord::Input& input : job.inputs) {
      out.PutBool(input.digest.has_value());
      out.PutUint(input.digest.value_or(0));
      for (const uint64_t mark : input.marks) {
        out.PutNext();
        out.PutUint(mark);
      }
      out.PutEnd();
    }
  }
  return bytes;
}

Status ParseDigests(std::string_view bytes, std::vector<JobRecord>& jobs) {
  sawzall::SzlDecoder in(bytes);
  for (JobRecord& job : jobs) {
    for (JobRecord::Input& input : job.inputs) {
      const bool is_known = in.GetBool();
      input.digest = in.GetUint();
      if (!is_known) input.digest.reset();
      while (in.GetNext()) input.marks.push_back(in.GetUint());
    }
  }
  return in.Finish();
}

std::string SerializePeriods(const std::vector<JobRecord>& jobs) {
  std::string bytes;
  sawzall::SzlEncoder out(bytes);
  for (const JobRecord& job : jobs) {
    out.PutUint(job.period.since);
    out.PutUint(job.period.until);
  }
  return bytes;
}

Status ParsePeriods(std::string_view bytes, std::vector<JobRecord>& jobs) {
  sawzall::SzlDecoder in(bytes);
  for (JobRecord& job : jobs) job.period = {in.GetUint(), in.GetUint()};
  return in.Finish();
}

}  // namespace

std::string WithoutSpacing(const std::string& query) {
  char quote = '\0';
  bool is_escaped = false;
  std::string kept;
  for (const char c : query) {
    if (quote == '\0' && c == '#') return query;  // A comment ends only with its line.
    if (quote != '\0' || !absl::ascii_isspace(c)) kept += c;
    if (quote == '\0' && (c == '"' || c == '\'' || c == '`')) {
      quote = c;
    } else if (c == quote && !is_escaped) {
      quote = '\0';
    }
    is_escaped = c == '\\' && !is_escaped && quote != '`';
  }
  return kept;
}

void Lineage::Merge(const Lineage& other) {
  if (is_empty()) {
    *this = other;
  } else if (!other.is_empty()) {
    jobs.insert(jobs.end(), other.jobs.begin(), other.jobs.end());
    if (deciding_zone.empty()) deciding_zone = other.deciding_zone;

    for (const auto& [name, value] : other.settings) settings.try_emplace(name);
    for (auto& [name, value] : settings) {
      const auto theirs = other.settings.find(name);
      if (theirs == other.settings.end() || theirs->second != value) value.reset();
    }

    if (!missing_fields) missing_fields = other.missing_fields;
    if (other.missing_fields) {
      std::erase_if(*missing_fields,
                    [&](const std::string& name) { return !other.missing_fields->contains(name); });
    }

    if (other.query.text.empty() || !AreOfOneRelease(query, other.query)) {
      query = {};
    } else if (IsSameQuery(query.text, other.query.text) &&
               other.query.unseen.size() < query.unseen.size()) {
      query = other.query;  // Its types were found, not guessed.
    }
  }
  program.clear();
  ledger.clear();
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
  const auto put = [&](std::string_view name, std::string_view value) {
    out.PutNext();
    out.PutBytes(name);
    out.PutBytes(value);
  };
  for (const auto& [name, value] : AttributesOf(*this)) {
    if (!value->empty()) put(name, *value);
  }
  put("deciding_zone", deciding_zone);
  if (missing_fields) put("missing_fields", absl::StrJoin(*missing_fields, kNul));
  if (!jobs.empty()) put("digests", SerializeDigests(jobs));
  if (std::ranges::count(jobs, TimeRange(), &JobRecord::period) != std::ssize(jobs))
    put("periods", SerializePeriods(jobs));
  if (!settings.empty()) put("statics", SerializeSettings(settings));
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
  // Release 1.1 did not say whether the zone decided anything, so it may have.
  lineage.deciding_zone = lineage.zone();
  while (in.GetNext()) {
    const std::string found = in.GetBytes();
    const std::string text = in.GetBytes();
    for (const auto& [name, value] : AttributesOf(lineage)) {
      if (name == found) *value = text;
    }
    if (found == "deciding_zone") {
      lineage.deciding_zone = text;
    } else if (found == "missing_fields") {
      lineage.missing_fields = std::set<std::string>(absl::StrSplit(text, kNul, absl::SkipEmpty()));
    } else if (found == "digests") {
      SZL_RETURN_IF_ERROR(ParseDigests(text, lineage.jobs));
    } else if (found == "periods") {
      SZL_RETURN_IF_ERROR(ParsePeriods(text, lineage.jobs));
    } else if (found == "statics") {
      SZL_ASSIGN_OR_RETURN(lineage.settings, ParseSettings(text));
    } else if (found == "settings") {
      for (const auto name : absl::StrSplit(text, ' ', absl::SkipEmpty()))
        lineage.settings.try_emplace(std::string(name));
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
