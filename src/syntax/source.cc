#include "syntax/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/url_secrets.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// How many bytes of a long line are shown on each side of the caret.
constexpr size_t kContext = 100;

// With one character for each that a terminal would act on, or could not decode.
std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t length = ValidSequenceLength(text);
    const auto first = static_cast<uint8_t>(text[0]);
    const bool is_control = first < ' ' || first == 0x7F;
    if (length == 0 || is_control) {
      out += first == '\t' ? ' ' : '?';
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

std::string KeepEnd(std::string_view text) {
  if (text.size() <= kContext) return Printable(text);
  text = text.substr(text.size() - kContext);
  while (!text.empty() && IsContinuationByte(text[0])) text.remove_prefix(1);
  return "..." + Printable(text);
}

std::string KeepStart(std::string_view text) {
  if (text.size() <= kContext) return Printable(text);
  size_t size = kContext;
  while (size > 0 && IsContinuationByte(text[size])) --size;
  return Printable(text.substr(0, size)) + "...";
}

}  // namespace

Span Sources::Add(std::string name, std::string text, std::optional<Span> clause) {
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  // With only CR to end its lines, a file's first comment would swallow the rest.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');

  const auto index = static_cast<uint32_t>(files_.size());
  File& file = files_.emplace_back(File{.name = std::move(name), .text = std::move(text)});
  const auto size = static_cast<uint32_t>(file.text.size());
  file.is_ascii = IsPlainAscii(file.text);
  file.row_starts.push_back(0);
  for (uint32_t i = 0; i < size; ++i) {
    if (file.text[i] == '\n') file.row_starts.push_back(i + 1);
  }
  file.numberings.push_back({.first_row = 0, .name = file.name, .first_line = 1});
  if (clause) file.route = files_[clause->file].route;
  file.route.push_back(clause ? clause->begin : index);
  return {index, 0, size};
}

void Sources::Renumber(Span directive, std::string_view name, uint32_t line) {
  File& file = files_[directive.file];
  if (name.empty()) name = file.numberings.back().name;
  file.numberings.push_back({file.RowAt(directive.begin) + 1, name, line});
}

uint32_t Sources::File::RowAt(uint32_t offset) const {
  return std::ranges::upper_bound(row_starts, offset) - row_starts.begin() - 1;
}

void Sources::SetGenerator(Span file, const Generator& generator) {
  const Span whole = Add(generator.name, generator.text);
  std::vector<SourceOrigin>& origins = files_[file.file].origins;
  origins = {{file.begin, file.end, whole}};
  origins.insert(origins.end(), generator.origins.begin(), generator.origins.end());
  for (SourceOrigin& origin : origins) origin.span.file = whole.file;
}

const SourceOrigin* Sources::OriginOf(Span span) const {
  const SourceOrigin* least = nullptr;
  for (const SourceOrigin& origin : files_[span.file].origins) {
    if (least == nullptr || (origin.begin <= span.begin && span.end <= origin.end &&
                             origin.end - origin.begin < least->end - least->begin))
      least = &origin;
  }
  return least;
}

Location Sources::Locate(Span span) const {
  if (const SourceOrigin* origin = OriginOf(span)) span = origin->span;
  const File& file = files_[span.file];
  const uint32_t row = file.RowAt(span.begin);
  const Numbering& numbering =
      std::ranges::upper_bound(file.numberings, row, {}, &Numbering::first_row)[-1];
  const std::string_view before = Text({span.file, file.row_starts[row], span.begin});
  return {
      .file = numbering.name,
      .line = numbering.first_line + row - numbering.first_row,
      .column = static_cast<uint32_t>(file.is_ascii ? before.size() : CountCharacters(before)) + 1};
}

std::string_view Sources::Text(Span span) const {
  return std::string_view(files_[span.file].text).substr(span.begin, span.end - span.begin);
}

std::string_view Sources::Line(Span span) const {
  if (const SourceOrigin* origin = OriginOf(span)) span = origin->span;
  const File& file = files_[span.file];
  const auto rest = std::string_view(file.text).substr(file.row_starts[file.RowAt(span.begin)]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

bool Sources::Precedes(Span a, Span b) const {
  if (a.file == b.file) return a.begin < b.begin;
  const auto route = [&](Span span) {
    std::vector<uint32_t> steps = files_[span.file].route;
    steps.push_back(span.begin);
    return steps;
  };
  return std::pair(route(a), a.file) < std::pair(route(b), b.file);
}

std::string Sources::Render(Span span, std::string_view severity, std::string_view message) const {
  constexpr uint32_t kLongestUrl = 8192;
  if (const SourceOrigin* origin = OriginOf(span)) span = origin->span;
  const Location place = Locate(span);
  std::string out = fmt::format("{}:{}:{}: {}: {}\n", place.file, place.line, place.column,
                                severity, MaskUrlSecrets(message));

  const File& file = files_[span.file];
  const uint32_t row_start = file.row_starts[file.RowAt(span.begin)];
  const uint32_t start = span.begin - std::min(span.begin - row_start, kLongestUrl);
  const std::string shown =
      MaskUrlSecrets(std::string_view(file.text).substr(start, span.begin - start + kLongestUrl));
  const std::string before = KeepEnd(std::string_view(shown).substr(0, span.begin - start));
  std::string_view after = std::string_view(shown).substr(span.begin - start, kContext + 1);
  after = after.substr(0, after.find_first_of("\r\n"));
  if (before.empty() && after.empty()) return out;

  const size_t marked = CountCharacters(after.substr(0, span.end - span.begin));
  return out + fmt::format("  {}{}\n  {}^{}\n", before, KeepStart(after),
                           std::string(CountCharacters(before), ' '),
                           std::string(std::max<size_t>(marked, 1) - 1, '~'));
}

}  // namespace szl
