// Each JSON value is a record, however the text is laid out. So is each element of an array that
// stands at the top level, or at --json_root.
//
// Framing only matches brackets; the conversion checks the rest. A damaged line becomes a record
// that is not valid JSON.
#include <algorithm>
#include <bit>

#include "codec/json/pointer.h"
#include "codec/json/text.h"
#include "formats/format.h"
#include "formats/framing/line_framer.h"
#include "formats/framing/marked_chunks.h"

namespace szl {
namespace {

constexpr size_t kUnfinished = std::string_view::npos;

bool IsJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

// Each of these takes the offset at which something starts, and returns the offset after it.

size_t SkipJsonSpace(std::string_view text, size_t at) {
  while (at < text.size() && IsJsonSpace(text[at])) ++at;
  return at;
}

// A line end cannot be in a string, so it ends one that is damaged.
size_t SkipJsonString(std::string_view text, size_t at) {
  for (++at; at < text.size();) {
    const uint32_t marks = simd::Bytes16(&text[at]).Equal('"').Bits() |
                           simd::Bytes16(&text[at]).Equal('\\').Bits() |
                           simd::Bytes16(&text[at]).Equal('\n').Bits();
    at += std::countr_zero(marks | 1 << 16);
    if (marks == 0 || at >= text.size()) continue;
    if (text[at] != '\\') return text[at] == '"' ? at + 1 : at;
    at += at + 1 < text.size() && text[at + 1] == '\n' ? 1 : 2;
  }
  return kUnfinished;
}

// The size of a value that was cut short. If a line stops at `{"a":`, the object on the next line
// seems to belong to it, so a value of two such lines ends with the first. One of more lines may be
// an indented document, and stays whole.
size_t SizeOfCutValue(std::string_view value) {
  const size_t last_break = value.rfind('\n');
  if (last_break == std::string_view::npos || value[last_break + 1] != '{') return value.size();
  const size_t size = value.find_last_not_of(" \t\r\n", last_break) + 1;
  return value.find('\n') >= size ? size : value.size();
}

// A nested object always follows one of `,[:`. So an object that starts a line after anything else
// is a new record, and the value `before` it was truncated. Returns that value's size, or 0 if it
// continues.
size_t SizeIfCutShort(std::string_view before) {
  before = before.substr(0, before.find_last_not_of(" \t\r\n") + 1);
  const bool goes_on = before.ends_with(',') || before.ends_with('[') || before.ends_with(':');
  return goes_on ? 0 : SizeOfCutValue(before);
}

// Skips an object or array, a SIMD chunk at a time. A backslash, or a line end inside a string,
// ends the chunk early; both are rare, and the next chunk starts after them.
template <class Chunk>
[[gnu::always_inline]] inline size_t SkipJsonContainer(std::string_view text, size_t start) {
  int64_t depth = 1;
  uint64_t starts_inside = 0;  // All ones if the chunk starts in a string.
  for (size_t at = start + 1; at < text.size();) {
    const Chunk chunk(&text[at]);
    const uint64_t all = simd::FirstBits(text.size() - at);
    const uint64_t inside = simd::PrefixXor(chunk.Equal('"')) ^ starts_inside;
    const uint64_t line_ends = chunk.Equal('\n');
    const uint64_t stops = (chunk.Equal('\\') | (line_ends & inside)) & all;
    const uint64_t outside = ~inside & all & ~stops & (stops - 1);
    const uint64_t opens = chunk.Equal('{', '[') & outside;
    const uint64_t closes = chunk.Equal('}', ']') & outside;
    const uint64_t line_starts = line_ends << 1 | (text[at - 1] == '\n' ? 1 : 0);
    const uint64_t suspects = chunk.Equal('{') & outside & line_starts;
    for (uint64_t marks = closes | suspects; marks != 0; marks &= marks - 1) {
      const uint64_t earlier = ~marks & (marks - 1);
      const size_t mark = at + std::countr_zero(marks);
      if (text[mark] == '{') [[unlikely]] {
        if (const size_t size = SizeIfCutShort(text.substr(start, mark - start)))
          return start + size;
      } else if (depth + std::popcount(opens & earlier) - std::popcount(closes & earlier) == 1) {
        return mark + 1;
      }
    }
    depth += std::popcount(opens) - std::popcount(closes);
    if (stops == 0) [[likely]] {
      starts_inside = 0 - (inside >> 63);
      at += simd::kChunkSize;
      continue;
    }
    starts_inside = 0 - (inside >> std::countr_zero(stops) & 1);
    at += std::countr_zero(stops);
    if (text[at] == '\n') {
      if (text[at - 1] != '"') return at;
      starts_inside = 0;
    }
    at += starts_inside != 0 && !text.substr(at + 1).starts_with('\n') ? 2 : 1;
  }
  return kUnfinished;
}

size_t SkipJsonValue(std::string_view text, size_t at, bool is_top_level) {
  if (text[at] == '{' || (text[at] == '[' && !is_top_level)) {
    return simd::Dispatch([=]<class Chunk>()
                              SZL_SIMD_KERNEL { return SkipJsonContainer<Chunk>(text, at); });
  }
  if (text[at] == '"') return SkipJsonString(text, at);
  // At the top level anything else is the rest of the line, which may not be JSON at all.
  return text.find_first_of(is_top_level ? "\r\n" : ",]} \t\r\n", at + 1);
}

// Whether the `[` that starts `text` opens an array, and not a line such as "[INFO] starting".
// Nothing if more text is needed to tell.
std::optional<bool> OpensArray(std::string_view text, FollowedBy followed_by) {
  constexpr size_t kMostLookedAt = 64;
  const std::string_view start = text.substr(0, kMostLookedAt);
  const size_t other = start.find_first_not_of("[], \t\r+-.0123456789EINaefilnrstuy");
  if (other != std::string_view::npos) {
    const std::string_view before = start.substr(0, other);
    const bool is_open = std::ranges::count(before, '[') > std::ranges::count(before, ']');
    return start[other] == '{' || start[other] == '\n' || (start[other] == '"' && is_open);
  }
  return start.size() == kMostLookedAt || followed_by != FollowedBy::kUnknown ? std::optional(true)
                                                                              : std::nullopt;
}

// Finds the lines of a padded text that plainly are one object each. In valid JSON, `}` can come
// just before `{` only between two top-level values. So it is enough that the next line starts with
// `{`, and that every earlier `}` in this one is followed by one of `,]}"`.
class ObjectLines {
 public:
  explicit ObjectLines(std::string_view text) : text_(text) {}

  // Takes such lines from `at` on, and returns where it stopped. Each call must start no earlier.
  size_t Take(size_t at, Framed& framed, Buffer<std::string_view>& records) {
    const std::string_view text = text_;
    while (at < text.size() && text[at] == '{') {
      const size_t end = StopAfter(at);
      const size_t line_end = end + (text.substr(end).starts_with('\r') ? 1 : 0);
      if (text[end - 1] != '}' || !text.substr(line_end).starts_with("\n{") ||
          (text[at + 1] != '"' && !BeginsJsonObject(text.substr(at)))) [[unlikely]]
        break;
      records.Push(text.substr(at, end - at));
      at = line_end + 1;
      ++framed.line_ends;
    }
    return at;
  }

 private:
  // A stop is a line end, a byte other than `,]}"` after a `}`, or the end of the text.
  size_t StopAfter(size_t at) {
    while (true) {
      for (; next_ < count_; ++next_) {
        if (base_ + stops_[next_] > at) return base_ + stops_[next_++];
      }
      base_ = std::max(end_, at + 1);
      if (base_ >= text_.size()) return text_.size();
      ListStops();
    }
  }

  [[gnu::noinline]] void ListStops() {
    const std::string_view window = FindWindowAt(text_, base_);
    end_ = base_ + window.size();
    next_ = 0;
    count_ = simd::Dispatch([&]<class Chunk>() SZL_SIMD_KERNEL {
      uint64_t carry = text_[base_ - 1] == '}' ? 1 : 0;
      MarkedChunks chunks;
      chunks.Mark<Chunk>(window, [&](const Chunk& chunk) SZL_SIMD_KERNEL {
        const uint64_t braces = chunk.Equal('}');
        const uint64_t after_braces = braces << 1 | std::exchange(carry, braces >> 63);
        return chunk.Equal('\n') | (after_braces & ~braces & ~chunk.Equal(',', ']', '"'));
      });
      return chunks.List<Chunk>(stops_.data());
    });
  }

  const std::string_view text_;
  size_t base_ = 0;  // The window whose stops are listed.
  size_t end_ = 0;
  size_t next_ = 0;
  size_t count_ = 0;
  FoundOffsets stops_;
};

// The state is how many containers around the records are open. With a root, one more bit says that
// it has been found.
class JsonFramer final : public Framer {
 public:
  JsonFramer(const std::string& root, LineFilter filter) : root_(root), filter_(std::move(filter)) {
    const JsonPointer pointer = JsonPointer::Parse(root).value_or(JsonPointer());
    for (const std::string& step : pointer.steps()) path_.push_back('"' + step + '"');
  }

  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    const size_t line_end = root_.empty() ? chunk.find("\n{") : kUnfinished;
    return line_end == kUnfinished ? std::nullopt : std::optional(line_end + 1);
  }

  Framed Frame(std::string_view text, uint64_t state, FollowedBy followed_by,
               Buffer<std::string_view>& records) const override {
    Framed framed = {.state = state};
    size_t at = 0;
    ObjectLines lines(text);
    size_t counted = 0;
    const auto count_line_ends = [&] {
      framed.line_ends += CountByte(text.substr(counted, at - counted), '\n');
    };
    while (true) {
      if (framed.state == 0 && root_.empty()) {
        count_line_ends();
        counted = at = lines.Take(SkipLineEnd(text, at, framed), framed, records);
      }
      const size_t start = SkipJsonSpace(text, at);
      const size_t end =
          start == text.size() ? kUnfinished : Step(text, start, followed_by, framed, records);
      // An unfinished line keeps its indent.
      const bool keeps_indent = start > at && IsIndented(text.substr(start - 1)) &&
                                (start < text.size() || followed_by == FollowedBy::kUnknown);
      at = end != kUnfinished ? end : keeps_indent ? start - 1 : start;
      if (end == kUnfinished) break;
    }
    count_line_ends();
    framed.size = at;
    if (followed_by == FollowedBy::kEndOfFile && framed.error.ok())
      framed.error = CheckEnd(framed.state, at == text.size());
    return framed;
  }

  std::string_view ExplainLength(std::string_view /*partial*/) const override {
    return root_.empty() ? "if it holds an array of records, name that with --json_root" : "";
  }

 private:
  static constexpr uint64_t kFoundRoot = uint64_t{1} << 32;

  static size_t SkipLineEnd(std::string_view text, size_t at, Framed& framed) {
    const size_t line_end = text.substr(at).starts_with("\r\n") ? at + 1 : at;
    if (!text.substr(line_end).starts_with('\n')) return at;
    ++framed.line_ends;
    return line_end + 1;
  }

  static size_t SkipLine(std::string_view text, size_t at, FollowedBy followed_by) {
    const size_t end = text.find('\n', at);
    return end == kUnfinished && followed_by == FollowedBy::kEndOfFile ? text.size() : end;
  }

  // Consumes one bracket or comma, member or record, and returns the offset after it.
  size_t Step(std::string_view text, size_t at, FollowedBy followed_by, Framed& framed,
              Buffer<std::string_view>& records) const {
    const size_t depth = framed.state % kFoundRoot;
    const char c = text[at];
    if (depth == 0 && text.substr(at).starts_with(kByteOrderMark))
      return at + kByteOrderMark.size();
    if (depth > 0 && (c == ',' || c == (depth > path_.size() ? ']' : '}'))) {
      framed.state -= c == ',' ? 0 : 1;
      return at + 1;
    }
    if (filter_.IsComment(text.substr(at))) return SkipLine(text, at, followed_by);
    const std::optional<bool> opens = depth > 0 || c != (path_.empty() ? '[' : '{') ? false
                                      : path_.empty() ? OpensArray(text.substr(at), followed_by)
                                                      : true;
    if (!opens) return kUnfinished;
    if (*opens) {
      ++framed.state;
      return at + 1;
    }
    if (!path_.empty() && depth <= path_.size()) return StepOverMember(text, at, framed);

    if (depth == 0 && filter_.begins != nullptr && !filter_.begins(text.substr(at))) {
      const size_t end = SkipLine(text, at, followed_by);
      // The line is given with its indent.
      const size_t start = at > 0 && IsIndented(text.substr(at - 1)) ? at - 1 : at;
      if (end != kUnfinished) filter_.Skips(text.substr(start), framed);
      return end;
    }
    size_t end = SkipJsonValue(text, at, depth == 0);
    if (end == kUnfinished && followed_by == FollowedBy::kEndOfFile && depth == 0)
      end = at + SizeOfCutValue(text.substr(at, text.find_last_not_of(" \t\r\n") + 1 - at));
    if (end == kUnfinished) return end;
    records.Push(text.substr(at, end - at));
    return end;
  }

  // Enters the member if it is on the way to the root, and otherwise skips it.
  size_t StepOverMember(std::string_view text, size_t at, Framed& framed) const {
    const auto fail = [&](std::string_view problem) {
      framed.error = Error("{} on the way to --json_root={}", problem, root_);
      return kUnfinished;
    };
    const size_t depth = framed.state % kFoundRoot;
    if (depth == 0 || text[at] != '"') return fail("the text is not a JSON object");
    const size_t name_end = SkipJsonString(text, at);
    const size_t colon = SkipJsonSpace(text, name_end);
    if (colon >= text.size()) return kUnfinished;
    if (text[colon] != ':') return fail("the text is not a JSON object");
    const size_t value = SkipJsonSpace(text, colon + 1);
    if (value == text.size()) return kUnfinished;
    if (text.substr(at, name_end - at) != path_[depth - 1])
      return SkipJsonValue(text, value, false);
    const bool is_root = depth == path_.size();
    if (text[value] != (is_root ? '[' : '{')) {
      return fail(fmt::format("the member {} is not an {}", path_[depth - 1],
                              is_root ? "array" : "object"));
    }
    framed.state = (framed.state + 1) | (is_root ? kFoundRoot : 0);
    return value + 1;
  }

  Status CheckEnd(uint64_t state, bool is_all_used) const {
    if (!is_all_used || state % kFoundRoot != 0)
      return Error("the file ends inside a JSON array or object");
    return root_.empty() || state == kFoundRoot
               ? Status()
               : Error("the file has no array at --json_root={}", root_);
  }

  const std::string root_;
  const LineFilter filter_;
  std::vector<std::string> path_;  // The names that lead to the root, in quotes.
};

Status OpenJson(OpenFile& file, const FormatOptions& options) {
  file.framer = std::make_unique<JsonFramer>(options.json_root, file.line_filter);
  return {};
}

// `[` also starts many lines of text, so it must be followed by what starts a record.
bool LooksLikeJson(std::span<const std::string_view> lines) {
  const auto is_remark = [](std::string_view line) {
    return line.starts_with("//") || line.starts_with("```");
  };
  const std::span body(std::ranges::find_if_not(lines, is_remark), lines.end());
  std::string start;
  for (const std::string_view line : body.first(std::min<size_t>(body.size(), 3))) {
    std::ranges::remove_copy_if(line.substr(0, 80), std::back_inserter(start), IsJsonSpace);
  }
  const auto is_object = [](std::string_view line) {
    return BeginsJsonObject(line) && line.ends_with('}');
  };
  return start.starts_with("{\"") || start.starts_with("[{") ||
         IsTrueOfMostEntries(lines, is_object);
}

// CloudTrail and other logs of AWS wrap their records in {"Records":[...]}.
void InferJsonRoot(std::string_view text, FormatOptions& options) {
  constexpr size_t kLookedAt = 64;
  std::string start(text.substr(0, kLookedAt));
  std::erase_if(start, IsJsonSpace);
  if (options.json_root.empty() && start.starts_with(R"({"Records":[)"))
    options.json_root = "/Records";
}

}  // namespace

extern const Format kJsonFormat = {.name = "json",
                                   .summary = "JSON values, or the elements of an array",
                                   .open = OpenJson,
                                   .recognize = LooksLikeJson,
                                   .begins = BeginsJsonObject,
                                   .infer_options = InferJsonRoot,
                                   .can_start_at_any_line = false};

}  // namespace szl
