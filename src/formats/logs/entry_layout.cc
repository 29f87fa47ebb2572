#include "formats/logs/entry_layout.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

namespace szl {
namespace {

constexpr size_t kLongestTail = 4;

// A line of the sample that starts an entry.
struct SampledEntry {
  SampledEntry(std::string_view line, const EntryHead& head)
      : line(line), stamp(head.stamp), head_size(head.size) {
    items.assign(head.items().begin(), head.items().end());
    items.resize(head_size + kLongestTail);
    head.tail.Peek(std::span(items).last(kLongestTail));
  }

  std::string_view line;
  std::string_view stamp;
  size_t head_size;
  std::vector<HeaderItem> items;  // Those of the head, and those that may be its tail.
};

uint64_t KindsOf(const EntryHead& head) {
  uint64_t kinds = 0;
  for (const HeaderItem& item : head.items()) kinds = kinds << 4 | static_cast<uint8_t>(item.kind);
  return kinds;
}

// A logger may be called "config" or "error".
HeaderItem::Kind KindInTail(const HeaderItem& item) {
  if (item.kind != HeaderItem::Kind::kLevel) return item.kind;
  return item.opener == '\0' ? HeaderItem::Kind::kWord : HeaderItem::Kind::kBracket;
}

bool FitsStep(const HeaderItem& item, const EntryStyle::Step& step) {
  return KindInTail(item) == step.kind && item.mark == step.mark;
}

// The "kafka.log.Log" of "message (kafka.log.Log)". Null if there is none.
std::string_view TrailingLogger(std::string_view line) {
  const size_t open = line.ends_with(')') ? line.rfind(" (") : std::string_view::npos;
  if (open == std::string_view::npos) return {};
  const std::string_view name = line.substr(open + 2, line.size() - open - 3);
  return IsQualifiedName(name) ? name : std::string_view();
}

// Finds the style of entries whose heads are alike. An item is a part of the header if nearly all
// of them have it, and it does not look like the start of a sentence.
class StyleFinder {
 public:
  explicit StyleFinder(std::span<const SampledEntry> entries)
      : all_(entries.size()), head_size_(entries[0].head_size) {
    for (const SampledEntry& entry : entries) entries_.push_back(&entry);
  }

  EntryStyle Find() {
    style_.ends_with_logger = all_ >= kFew && NearlyAll(Count([](const SampledEntry& entry) {
                                return TrailingLogger(entry.line).data() != nullptr;
                              }));
    if (!style_.ends_with_logger) FindTail();
    for (size_t place = 0; place < head_size_ + style_.tail.size(); ++place)
      style_.fields.push_back(FieldAt(place));
    return std::move(style_);
  }

 private:
  using Kind = HeaderItem::Kind;
  using Mark = HeaderItem::Mark;

  static constexpr size_t kFew = 3;  // Fewer entries than this can be alike by chance.

  size_t Count(auto test) const {
    return std::ranges::count_if(entries_, [&](const SampledEntry* entry) { return test(*entry); });
  }
  bool NearlyAll(size_t count) const { return 10 * count >= 9 * all_; }
  bool Most(size_t place, auto test) const {
    return 2 * Count([&](const SampledEntry& entry) { return test(entry.items[place].text); }) >=
           entries_.size();
  }
  const HeaderItem& ItemAt(size_t place) const { return entries_[0]->items[place]; }

  void FindTail() {
    if (ItemAt(head_size_ - 1).mark == Mark::kColon) return;
    for (size_t place = head_size_; place < head_size_ + kLongestTail; ++place) {
      std::optional<EntryStyle::Step> step = CommonStep(place);
      if (!step) break;
      std::erase_if(entries_,
                    [&](const auto* entry) { return !FitsStep(entry->items[place], *step); });
      const bool is_word = step->kind == Kind::kWord;
      // A second name would have no field, so it stays in the message.
      if (is_word && (has_logger(place) || !IsName(place, step->mark))) break;
      const bool leads_on =
          step->kind == Kind::kNumber ||
          (step->mark == Mark::kAttached && ItemAt(place - 1).mark != Mark::kAttached) ||
          (step->mark == Mark::kAttached && ItemAt(place + 1).opener == '(');
      step->may_end_header = !leads_on;
      style_.tail.push_back(*step);
      const bool is_last =
          step->mark == Mark::kColon || step->mark == Mark::kDash ||
          (is_word && (step->mark == Mark::kClose || step->mark == Mark::kAttached));
      if (is_last && !leads_on) break;
    }
    while (!style_.tail.empty() && !style_.tail.back().may_end_header) style_.tail.pop_back();
  }

  std::optional<EntryStyle::Step> CommonStep(size_t place) const {
    std::map<std::pair<Kind, Mark>, size_t> counts;
    for (const SampledEntry* entry : entries_)
      ++counts[{KindInTail(entry->items[place]), entry->items[place].mark}];
    for (const auto& [step, count] : counts) {
      if (NearlyAll(count) && step.first != Kind::kEnd && step.first != Kind::kStamp)
        return EntryStyle::Step{step.first, step.second, false};
    }
    return std::nullopt;
  }

  bool IsName(size_t place, Mark mark) const {
    if (mark == Mark::kNone) return Most(place, IsQualifiedName);
    return Most(place, [&](std::string_view word) {
      const bool is_like_class = word.size() > 1 &&
                                 std::ranges::any_of(word.substr(1), absl::ascii_isupper) &&
                                 std::ranges::any_of(word, absl::ascii_islower);
      return (absl::ascii_isalpha(word[0]) || word[0] == '_') &&
             word.find_first_of("=\"'") == std::string_view::npos &&
             (mark != Mark::kColon || all_ >= kFew || is_like_class || IsQualifiedName(word));
    });
  }

  // Whether a word before `place` is the logger.
  bool has_logger(size_t place) const {
    for (size_t earlier = 0; earlier < place; ++earlier) {
      if (IsLoggerWord(earlier)) return true;
    }
    return false;
  }

  // A word before the stamp is only a prefix, such as the name of the file that a line came from.
  bool IsLoggerWord(size_t place) const {
    const bool is_prefix = place == 0 && !entries_[0]->stamp.empty();
    return !is_prefix &&
           (place < head_size_ ? ItemAt(place).kind : KindInTail(ItemAt(place))) == Kind::kWord;
  }

  bool Has(EntryField field) const {
    return std::ranges::find(style_.fields, field) != style_.fields.end();
  }

  EntryField FieldAt(size_t place) const {
    const HeaderItem& item = ItemAt(place);
    const Kind kind = place < head_size_ ? item.kind : KindInTail(item);
    const auto unless_taken = [&](EntryField field) {
      return Has(field) ? EntryField::kNone : field;
    };
    const auto is_digits = [](std::string_view text) {
      return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
    };
    if (kind == Kind::kStamp || kind == Kind::kLevel) return EntryField::kNone;
    if (kind == Kind::kWord)
      return IsLoggerWord(place) ? unless_taken(EntryField::kLogger) : EntryField::kNone;
    if (kind == Kind::kNumber && place == 0) return EntryField::kNone;  // log4j's time since start.
    if (Most(place, is_digits))
      return Has(EntryField::kPid) ? unless_taken(EntryField::kThread) : EntryField::kPid;
    if (Has(EntryField::kLogger)) {
      const bool is_marked = item.mark != Mark::kNone || item.opener == '(' || place < head_size_;
      return is_marked ? EntryField::kThread : EntryField::kContext;
    }
    const bool word_is_logger = has_logger(head_size_ + style_.tail.size());
    if (!word_is_logger && Most(place, IsQualifiedName)) return EntryField::kLogger;
    // After a pid, as in Spring's layout, the application's name comes before the thread.
    return Has(EntryField::kThread) && !Has(EntryField::kPid) ? EntryField::kContext
                                                              : EntryField::kThread;
  }

  const size_t all_;
  const size_t head_size_;
  std::vector<const SampledEntry*> entries_;  // Those that fit the tail so far.
  EntryStyle style_;
};

// A doubt is believed if most of the lines that could be entries have it. For a level in prose,
// nearly all must.
uint8_t BelievedDoubts(std::span<const std::string_view> lines) {
  std::vector<uint8_t> doubts;
  for (const std::string_view line : lines) {
    if (EntryHead head; head.Read(line, kAllDoubts)) doubts.push_back(head.doubts);
  }
  uint8_t believed = 0;
  for (const HeadDoubt doubt : {kNoStamp, kNoDate, kWordBeforeStamp, kLevelInProse, kWeakLevel}) {
    const auto has_it = [&](uint8_t bits) { return (bits & doubt) != 0; };
    const int tenths = doubt == kLevelInProse ? 9 : 5;
    if (10 * std::ranges::count_if(doubts, has_it) > tenths * std::ssize(doubts)) {
      believed |= doubt;
    } else {
      std::erase_if(doubts, has_it);
    }
  }
  return believed;
}

// Spark's default layout is "25/03/14 09:26:53 INFO ClassName: message", with the year first. A log
// whose first number changes alone is not that, since no log skips exactly a year.
bool IsSparks(std::span<const SampledEntry> entries) {
  constexpr size_t kStampSize = 17;
  const auto is_sparks = [](const SampledEntry& entry) {
    const HeaderItem& logger = entry.items[2];
    return entry.stamp.size() == kStampSize && entry.stamp[2] == '/' && entry.head_size == 2 &&
           entry.items[1].kind == HeaderItem::Kind::kLevel &&
           logger.mark == HeaderItem::Mark::kColon &&
           std::ranges::any_of(logger.text, absl::ascii_isupper);
  };
  const auto skips_a_year = [](const SampledEntry& a, const SampledEntry& b) {
    return a.stamp.size() == kStampSize && b.stamp.size() == kStampSize &&
           a.stamp.substr(0, 2) != b.stamp.substr(0, 2) &&
           a.stamp.substr(6, 2) == b.stamp.substr(6, 2);
  };
  return 2 * std::ranges::count_if(entries, is_sparks) > std::ssize(entries) &&
         std::ranges::adjacent_find(entries, skips_a_year) == entries.end();
}

// The orders in which all of the dates exist. A date that exists in none is left to fail by itself.
uint8_t DateOrdersOf(std::span<const SampledEntry> entries, uint8_t orders) {
  for (const SampledEntry& entry : entries) {
    const std::optional<LogStamp> stamp = LogStamp::Read(entry.stamp);
    if (stamp && stamp->PossibleOrders(orders) != 0) orders = stamp->PossibleOrders(orders);
  }
  return (orders & kYearFirst) != 0 && IsSparks(entries) ? uint8_t{kYearFirst} : orders;
}

void ReadItems(const EntryHead& head, const EntryStyle& style, std::string_view& message,
               std::span<std::string_view> fields) {
  const auto set = [&](size_t place, std::string_view text) {
    if (const EntryField field = style.fields[place]; field != EntryField::kNone && !text.empty())
      fields[static_cast<size_t>(field)] = text;
  };
  for (size_t place = 0; place < head.size; ++place) set(place, head.items()[place].text);
  message = head.tail.rest();
  std::array<HeaderItem, kLongestTail> items;
  std::array<std::string_view, kLongestTail> rests;
  head.tail.Peek(std::span(items).first(style.tail.size()), rests);
  for (size_t i = 0, kept = 0; i < style.tail.size() && FitsStep(items[i], style.tail[i]); ++i) {
    if (!style.tail[i].may_end_header) continue;
    for (; kept <= i; ++kept) set(head.size + kept, items[kept].text);
    message = rests[i];
  }
}

}  // namespace

EntryLayout EntryLayout::Find(std::span<const std::string_view> lines) {
  EntryLayout layout;
  std::vector<std::string_view> texts(lines.begin(), lines.end());
  std::vector<std::string_view> services;
  for (std::string_view& text : texts) services.push_back(TakeService(text));
  layout.has_services_ = 2 * std::ranges::count(services, "") < std::ssize(lines);
  if (!layout.has_services_) {
    texts.assign(lines.begin(), lines.end());
    services.assign(lines.size(), {});
  }
  layout.believed_doubts_ = BelievedDoubts(texts);

  std::map<std::pair<std::string_view, uint64_t>, std::vector<SampledEntry>> groups;
  for (size_t i = 0; i < texts.size(); ++i) {
    EntryHead head;
    if (!head.Read(texts[i], layout.believed_doubts_)) continue;
    groups[{services[i], KindsOf(head)}].emplace_back(texts[i], head);
    ++layout.entries_;
    layout.entries_with_level_ += head.level.empty() ? 0 : 1;
  }
  for (const auto& [key, entries] : groups) {
    EntryStyle& style = layout.styles_.emplace_back(StyleFinder(entries).Find());
    style.service = key.first;
    style.head_kinds = key.second;
    layout.date_orders_ = DateOrdersOf(entries, layout.date_orders_);
  }
  return layout;
}

EntryLayout EntryLayout::ForAnyLine() {
  EntryLayout layout;
  layout.has_services_ = true;
  layout.believed_doubts_ = kAllDoubts & ~kLevelDoubts;
  return layout;
}

bool EntryLayout::Read(std::string_view entry, bool wants_tail,
                       std::span<std::string_view> fields) const {
  const auto field = [&](EntryField name) -> auto& { return fields[static_cast<size_t>(name)]; };
  std::ranges::fill(fields, std::string_view());
  const std::string_view service = has_services_ ? TakeService(entry) : std::string_view();
  field(EntryField::kService) = service;
  std::string_view line = entry.substr(0, entry.find('\n'));
  EntryHead head;
  if (!head.Read(line, believed_doubts_)) {
    field(EntryField::kMessage) = entry;
    return false;
  }
  field(EntryField::kTime) = head.stamp;
  field(EntryField::kLevel) = head.level;
  if (!wants_tail) return true;

  const uint64_t kinds = KindsOf(head);
  const auto style = std::ranges::find_if(styles_, [&](const EntryStyle& known) {
    return known.head_kinds == kinds && known.service == service;
  });
  std::string_view message;
  if (style == styles_.end()) {
    const SampledEntry alone(line, head);
    ReadItems(head, StyleFinder({&alone, 1}).Find(), message, fields);
  } else {
    ReadItems(head, *style, message, fields);
  }
  const char* end = entry.data() + entry.size();
  if (style != styles_.end() && style->ends_with_logger) {
    const std::string_view logger = field(EntryField::kLogger) = TrailingLogger(message);
    // If more lines follow, it is left for the caller to cut out.
    if (!logger.empty() && line.size() == entry.size()) end = logger.data() - 2;
  }
  field(EntryField::kMessage) = {message.data(), end};
  return true;
}

}  // namespace szl
