// The format `log`: an application's own text, in whatever layout its first lines show.
#include <algorithm>
#include <ctime>

#include "formats/format.h"
#include "formats/framing/line_framer.h"
#include "formats/framing/multiline_framer.h"
#include "formats/logs/decoration.h"
#include "formats/logs/entry_layout.h"

namespace szl {
namespace {

class EntryStarts final : public RecordStarts {
 public:
  explicit EntryStarts(const EntryLayout& layout)
      : has_services_(layout.has_services()), believed_(layout.believed_doubts()) {}

  Result<bool> Starts(std::string_view line) override {
    if (has_services_) TakeService(line);
    if (EntryHead::Starts(line, believed_)) return true;
    return !IsIndented(line) && StartsDecorated(line) &&
           EntryHead::Starts(Undecorate(line, plain_), believed_);
  }

  // Compose mixes the lines of several services, and some of those may not stamp theirs.
  Role RoleOfOther(std::string_view line, std::string_view first) override {
    if (!has_services_) return Role::kContinues;
    const std::string_view service = TakeService(line);
    const std::string_view earlier_service = TakeService(first);
    if (service.empty()) return earlier_service.empty() ? Role::kContinues : Role::kForeign;
    const bool goes_on = IsIndented(line) || EntryHead::Starts(first, believed_);
    return service == earlier_service && goes_on ? Role::kContinues : Role::kStarts;
  }

 private:
  const bool has_services_;
  const uint8_t believed_;
  std::string plain_;
};

class EntryParser final : public RecordParser {
 public:
  explicit EntryParser(const ParserOptions& options)
      : wants_tail_(std::ranges::any_of(
            std::span(kEntryFieldNames).subspan(PieceOf(EntryField::kLogger)),
            [&](std::string_view name) { return options.KindWanted(name).has_value(); })) {
    SetNames(Fields::kFixed, {kEntryFieldNames.begin(), kEntryFieldNames.end()});
  }

  bool Parse(Context& context, std::string_view record, const InputSource* source) override {
    const bool is_known = source != nullptr && source->dialect.entry_layout != nullptr;
    layout_ = is_known ? source->dialect.entry_layout.get() : &any_line_;
    const bool is_dateless = is_known && (layout_->believed_doubts() & kNoDate) != 0;
    if (std::exchange(is_dateless_, is_dateless) != is_dateless) SetNames(fields(), names());
    const bool is_entry = layout_->Read(record, wants_tail_, pieces_) ||
                          (StartsDecorated(record) &&
                           layout_->Read(Undecorate(record, plain_), wants_tail_, pieces_));
    const bool has_service = !pieces_[PieceOf(EntryField::kService)].empty();
    if (!is_entry && !has_service)
      return context.Undefined("{text} does not start with a stamp or a level", record);
    if (wants_tail_) TidyMessage(has_service);
    return true;
  }

  std::optional<uint64_t> ReadTime(const Context& context, size_t piece, TimeZone& zone) override {
    const std::optional<LogStamp> stamp = StampIn(piece);
    if (!stamp) return ParseTime(pieces_[piece], zone);
    const int64_t written =
        context.source != nullptr ? context.source->modified : std::time(nullptr);
    return stamp->Resolve(layout_->date_orders(), written, zone);
  }

  const char* ComplaintAboutTime(size_t piece) const override {
    const std::optional<LogStamp> stamp = StampIn(piece);
    if (!stamp) return nullptr;
    if (!stamp->has_date) return "{text} in {note} has no date, so it can be read only as text";
    if (stamp->IsAmbiguous(layout_->date_orders()))
      return "{text} in {note} could be more than one date; give --date_order=dmy, mdy or ymd";
    return stamp->PossibleOrders(layout_->date_orders()) == 0
               ? "{text} in {note} is no date in the order of this log; check --date_order"
               : nullptr;
  }

  bool MayBeLacking(size_t piece) const override { return piece != PieceOf(EntryField::kMessage); }

  std::optional<Kind> KindOf(size_t piece) const override {
    if (piece != PieceOf(EntryField::kTime)) return std::nullopt;
    return is_dateless_ ? Kind::kString : Kind::kTime;
  }

  bool IsRare(size_t piece) const override { return piece != PieceOf(EntryField::kMessage); }

 private:
  static size_t PieceOf(EntryField field) { return static_cast<size_t>(field); }

  std::optional<LogStamp> StampIn(size_t piece) const {
    return piece == PieceOf(EntryField::kTime) ? LogStamp::Read(pieces_[piece]) : std::nullopt;
  }

  // Trims the message's end. In a multi-line message, also removes a logger name from the end of
  // the first line, and Compose's prefix from the later lines.
  void TidyMessage(bool has_service) {
    std::string_view& message = pieces_[PieceOf(EntryField::kMessage)];
    const std::string_view logger = pieces_[PieceOf(EntryField::kLogger)];
    const bool has_logger_inside =
        logger.data() > message.data() && logger.data() < message.data() + message.size();
    if (has_logger_inside || (has_service && message.find('\n') != std::string_view::npos)) {
      joined_.clear();
      if (has_logger_inside) {
        const size_t start = logger.data() - message.data();
        joined_ = message.substr(0, start - std::string_view(" (").size());
        message.remove_prefix(start + logger.size() + 1);
      }
      while (const std::optional<size_t> size = FirstLineSize(message)) {
        joined_ += message.substr(0, *size);
        message.remove_prefix(*size);
        if (has_service) TakeService(message);
      }
      message = joined_ += message;
    }
    constexpr std::string_view kEndOfColour = "\x1b[0m";
    while (message.ends_with('\n') || message.ends_with(' ')) message.remove_suffix(1);
    if (message.ends_with(kEndOfColour)) message.remove_suffix(kEndOfColour.size());
  }

  const bool wants_tail_;
  const EntryLayout any_line_ = EntryLayout::ForAnyLine();
  const EntryLayout* layout_ = &any_line_;  // Of the latest record.
  bool is_dateless_ = false;
  std::string plain_;
  std::string joined_;
};

Status OpenApplicationLog(OpenFile& file, const FormatOptions& options) {
  constexpr size_t kSampleBytes = size_t{64} << 10;
  constexpr size_t kSampleLines = 200;
  // It waits for no more than one line, since the rest of a live log may be long in coming.
  SZL_RETURN_IF_ERROR(file.stream->PeekLine(options.max_record_size).status());
  std::string_view head = file.stream->peeked().substr(0, kSampleBytes);
  std::vector<std::string_view> lines;
  while (!head.empty() && lines.size() < kSampleLines) {
    const size_t size = FirstLineSize(head).value_or(head.size());
    const std::string_view line = WithoutLineEnd(head.substr(0, size));
    if (!IsBlankLine(line) && !IsIndented(line)) lines.push_back(line);
    head.remove_prefix(size);
  }
  const auto layout = std::make_shared<EntryLayout>(EntryLayout::Find(lines));
  if (options.date_order) layout->set_date_order(*options.date_order);
  file.source.dialect.entry_layout = layout;
  return OpenMultilineLog(file, options,
                          [layout] { return std::make_unique<EntryStarts>(*layout); });
}

// A table may have a column of stamps too, but it has a header, or at least no levels.
bool IsTableOfStamps(std::span<const std::string_view> lines, const EntryLayout& layout) {
  const auto first = std::ranges::find_if(lines, [&](std::string_view line) {
    return EntryHead::Starts(line, layout.believed_doubts());
  });
  if (first == lines.end() || layout.has_services()) return false;
  const auto is_separator = [&](char mark) {
    const auto cells = std::ranges::count(*first, mark);
    if (first != lines.begin()) return cells > 0 && std::ranges::count(first[-1], mark) == cells;
    return mark == '\t' && cells > 0 && layout.entries_with_level() == 0;
  };
  return std::ranges::any_of(std::string_view("\t|,;"), is_separator);
}

// With both a stamp and a level, a few entries are proof enough among the lines of stack traces.
bool LooksLikeApplicationLog(std::span<const std::string_view> lines) {
  const EntryLayout layout = EntryLayout::Find(lines);
  const bool is_evident = 2 * layout.entries_with_level() > layout.entries() &&
                          (layout.believed_doubts() & kNoStamp) == 0;
  const size_t unindented = lines.size() - std::ranges::count_if(lines, IsIndented);
  const bool has_only_clocks =
      (layout.believed_doubts() & kNoDate) != 0 && layout.entries_with_level() == 0;
  return layout.entries() * (is_evident ? 10 : 2) > unindented && !has_only_clocks &&
         !IsTableOfStamps(lines, layout);
}

}  // namespace

extern const Format kApplicationLogFormat = {
    .name = "log",
    .summary = "An application's log, with a stamp or a level before each message",
    .new_parser = NewParser<EntryParser>,
    .open = OpenApplicationLog,
    .recognize = LooksLikeApplicationLog,
    .can_start_at_any_line = false,
    .finds_own_starts = true};

}  // namespace szl
