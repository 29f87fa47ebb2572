#include "job/reports/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/url_secrets.h"
#include "check/front_end.h"
#include "check/predeclared.h"
#include "job/reports/progress.h"
#include "output/safe_text.h"

namespace szl {
namespace {

struct Line {
  std::string place;
  Span span;
  uint64_t count = 0;
};

std::vector<Line> HottestFirst(const Sources& sources,
                               std::span<const Machine::ProfileEntry> entries) {
  std::map<std::pair<std::string_view, uint32_t>, Line> by_place;
  for (const Machine::ProfileEntry& entry : entries) {
    if (entry.count == 0) continue;
    const Location at = sources.Locate(entry.span);
    if (at.file == kPredeclaredFile) continue;
    Line& line = by_place[{at.file, at.line}];
    line = {fmt::format("{}:{}", at.file, at.line), entry.span, line.count + entry.count};
  }
  std::vector<Line> lines;
  for (auto& [place, line] : by_place) lines.push_back(std::move(line));
  std::ranges::sort(lines, [](const Line& a, const Line& b) {
    return std::tie(b.count, a.place) < std::tie(a.count, b.place);
  });
  return lines;
}

}  // namespace

std::string DescribeProfile(const Program& program,
                            std::span<const Machine::ProfileEntry> entries) {
  constexpr size_t kMostLines = 20;
  constexpr uint64_t kSmallestShare = 1000;
  constexpr size_t kSourceWidth = 70;
  const Sources& sources = program.checked().sources;
  std::vector<Line> lines = HottestFirst(sources, entries);
  uint64_t total = 0;
  for (const Line& line : lines) total += line.count;
  std::erase_if(lines, [&](const Line& line) { return line.count < total / kSmallestShare; });
  lines.resize(std::min(lines.size(), kMostLines));
  size_t place_width = 0;
  for (const Line& line : lines) place_width = std::max(place_width, line.place.size());

  const std::string work = program.is_native() ? CountOf(total, "call") + " out of native code"
                                               : CountOf(total, "instruction");
  std::string text = fmt::format("szl: profile of {}\n", work);
  for (const Line& line : lines) {
    const std::string masked = MaskUrlSecrets(sources.Line(line.span));
    std::string_view source = masked;
    source.remove_prefix(std::min(source.size(), source.find_first_not_of(" \t")));
    text +=
        fmt::format("{:5.1f}% {:>15}  {:{}}  {}\n", 100.0 * line.count / total, CountOf(line.count),
                    line.place, place_width, Shortened(Printable(source), kSourceWidth));
  }
  return text;
}

}  // namespace szl
