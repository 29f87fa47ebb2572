// Times each piece that is written by hand beside the library that it displaces, on the same data.
#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>
#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <random>
#include <string>
#include <vector>

#include "codec/json/document.h"
#include "codec/json/shapes.h"
#include "codec/time/parse.h"
#include "formats/framing/find_bytes.h"
#include "intrinsics/regex/pcre_pattern.h"
#include "intrinsics/regex/simple_pattern.h"
#include "runtime/sink.h"
#include "simd/short_numbers.h"
#include "tables/stores/key_table.h"

namespace szl {
namespace {

constexpr size_t kItems = 200'000;
std::mt19937_64 chance(1);

// Lines of one padded text, as a block of input is.
struct Lines {
  explicit Lines(auto make) {
    for (size_t i = 0; i < kItems; ++i) padded += make() + '\n';
    const size_t size = padded.size();
    padded.append(simd::kChunkSize + simdjson::SIMDJSON_PADDING, '\0');
    text = {padded.data(), size};
    for (size_t at = 0; at < size; at += items.back().size() + 1)
      items.push_back(text.substr(at, text.find('\n', at) - at));
  }

  // The sum of what `read` gives for each, which both contenders must agree on.
  uint64_t Sum(auto read) const {
    uint64_t sum = 0;
    for (const std::string_view item : items) sum += read(item);
    return sum;
  }

  std::string padded;
  std::string_view text;
  std::vector<std::string_view> items;
};

std::pair<double, uint64_t> BestNanoseconds(auto run) {
  using Clock = std::chrono::steady_clock;
  Clock::duration best = Clock::duration::max();
  uint64_t checksum = 0;
  for (int i = 0; i < 7; ++i) {
    const Clock::time_point start = Clock::now();
    checksum = run();
    best = std::min(best, Clock::now() - start);
  }
  return {std::chrono::duration<double, std::nano>(best).count() / kItems, checksum};
}

bool Compare(std::string_view piece, auto ours, std::string_view library, auto theirs) {
  const auto [our_time, our_sum] = BestNanoseconds(ours);
  const auto [their_time, their_sum] = BestNanoseconds(theirs);
  fmt::print("{:16} {:6.1f} ns   {:22} {:6.1f} ns   {:.1f}x{}\n", piece, our_time, library,
             their_time, their_time / our_time, our_sum == their_sum ? "" : "   THEY DISAGREE");
  return our_sum == their_sum;
}

bool CompareEach(const Lines& lines, std::string_view piece, auto ours, std::string_view library,
                 auto theirs) {
  return Compare(
      piece, [&] { return lines.Sum(ours); }, library, [&] { return lines.Sum(theirs); });
}

bool LineEnds() {
  const Lines lines([] { return std::string(10 + chance() % 60, 'x'); });
  const auto ours = [&] {
    uint64_t sum = 0;
    ForEachFindWindow(lines.text, '\n', '\n', [&](size_t base, std::span<const uint16_t> found) {
      for (const uint16_t offset : found) sum += base + offset;
    });
    return sum;
  };
  return Compare("line ends", ours, "memchr", [&] {
    uint64_t sum = 0;
    for (size_t at = 0; (at = lines.text.find('\n', at)) != std::string_view::npos;) sum += at++;
    return sum;
  });
}

bool Integers() {
  const Lines lines([] { return std::to_string(chance() % 10'000'000 >> chance() % 20); });
  return CompareEach(
      lines, "integers",
      [](std::string_view text) {
        uint64_t number = 0;
        return simd::ReadShortDigits(text, number) ? number : 0;
      },
      "std::from_chars",
      [](std::string_view text) {
        uint64_t number = 0;
        std::from_chars(text.begin(), text.end(), number);
        return number;
      });
}

bool Decimals() {
  const Lines lines([] { return fmt::format("{:.2f}", chance() % 100'000 / 100.0 - 200.005); });
  return CompareEach(
      lines, "decimals",
      [](std::string_view text) {
        uint64_t bits = 0;
        return simd::ReadShortDecimal(text, bits) ? bits : 0;
      },
      "fast_float",
      [](std::string_view text) {
        double number = 0;
        fast_float::from_chars(text.begin(), text.end(), number);
        return std::bit_cast<uint64_t>(number);
      });
}

bool Times() {
  int64_t second = 1'700'000'000;
  const Lines lines([&] {
    return absl::FormatTime(absl::FromUnixSeconds(second += chance() % 9), absl::UTCTimeZone());
  });
  TimeZone zone = *TimeZone::Find("UTC");
  return CompareEach(
      lines, "times", [&](std::string_view text) { return *ParseTime(text, zone); },
      "absl::ParseTime",
      [](std::string_view text) {
        absl::Time time;
        absl::ParseTime(absl::RFC3339_full, {text.data(), text.size()}, &time, nullptr);
        return absl::ToUnixMicros(time);
      });
}

bool Patterns() {
  const Lines lines([] {
    return fmt::format(R"(10.0.0.{} - - [14/Mar/2025:08:14:01 +0000] "GET /{} HTTP/1.1" 200 {})",
                       chance() % 256, std::string(chance() % 40, 'x'), chance() % 9999);
  });
  constexpr std::string_view kPattern = R"re(^(\S+) \S+ \S+ \[([^\]]+)\] "([^"]*)" (\d+))re";
  const SimplePattern simple = *SimplePattern::Parse(kPattern);
  PcrePattern pcre = *PcrePattern::Compile(kPattern);
  std::array<std::string_view, 5> found;
  return CompareEach(
      lines, "simple patterns",
      [&](std::string_view text) { return simple.Search(text, found) ? found[3].size() : 0; },
      "PCRE2 with its JIT",
      [&](std::string_view text) { return pcre.Search(text, true, found) ? found[3].size() : 0; });
}

bool Json() {
  const Lines lines([] {
    return fmt::format(R"({{"user":"u{}","geo":{{"lat":{}.25}},"tags":["{}",7],"status":{}}})",
                       chance() % 9999, chance() % 90, std::string(chance() % 80, 'x'),
                       chance() % 600);
  });
  JsonDocument document;
  Cause cause;
  simdjson::dom::parser parser;
  const auto library = [&](std::string_view text) {
    return parser.parse(text.data(), text.size(), false).error() == simdjson::SUCCESS;
  };
  const auto in_full = [&](std::string_view text) { return document.Parse(text, cause); };
  JsonShapes shapes;
  const auto by_shape = [&](std::string_view text) { return shapes.Parse(text, document, cause); };
  return CompareEach(lines, "checking JSON", in_full, "simdjson's DOM", library) &&
         CompareEach(lines, "JSON by shape", by_shape, "simdjson's DOM", library);
}

bool Keys() {
  const Lines lines([] { return fmt::format("user{:06}", chance() % 100'000); });
  const auto ours = [&] {
    KeyTable table(1);
    std::array<uint64_t, EmitBatch::kMaxCount> hashes;
    std::array<KeyTable::Item, EmitBatch::kMaxCount> items;
    for (size_t at = 0; at < kItems; at += items.size()) {
      const size_t size = std::min(items.size(), kItems - at);
      table.FindOrAddAll(HashKeys({&lines.items[at], size}, hashes.data()), items.data());
      for (size_t i = 0; i < size; ++i) ++*table[items[i]].payload();
    }
    return table.size();
  };
  return Compare("counting keys", ours, "absl::flat_hash_map", [&] {
    absl::flat_hash_map<std::string, uint64_t> table;
    for (const std::string_view key : lines.items)
      ++table[absl::string_view(key.data(), key.size())];
    return table.size();
  });
}

}  // namespace
}  // namespace szl

int main() {
  using namespace szl;  // NOLINT(google-build-using-namespace)
  bool agree = true;
  for (const auto piece : {LineEnds, Integers, Decimals, Times, Patterns, Json, Keys})
    agree &= piece();
  return agree ? 0 : 1;
}
