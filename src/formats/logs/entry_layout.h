// How the entries of one application's log are laid out, as its first lines show. All text here is
// padded.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codec/time/log_stamp.h"
#include "formats/logs/entry_header.h"

namespace szl {

// The fields of an entry, in the order in which they are listed.
enum class EntryField : uint8_t {
  kTime,
  kLevel,
  kService,
  kLogger,
  kThread,
  kPid,
  kContext,
  kMessage,
  kNone,
};

inline constexpr std::array<std::string_view, 8> kEntryFieldNames = {
    "time", "level", "service", "logger", "thread", "pid", "context", "message"};

// What is common to the entries whose heads have the same kinds of item. Most logs have one such
// group, but each service of a Compose log may have its own.
struct EntryStyle {
  struct Step {
    HeaderItem::Kind kind;
    HeaderItem::Mark mark;
    bool may_end_header;
  };

  std::string service;
  uint64_t head_kinds = 0;
  std::vector<Step> tail;
  std::vector<EntryField> fields;  // For each item of the head, and then of the tail.
  bool ends_with_logger = false;   // As Kafka's "message (kafka.log.Log)".
};

class EntryLayout {
 public:
  static EntryLayout Find(std::span<const std::string_view> lines);

  // For text that comes from no file, and so has no sample: accepts every form of head but
  // those of kLevelDoubts.
  static EntryLayout ForAnyLine();

  // Sets each field's text, which is null if the entry lacks it. With `wants_tail` false, only the
  // time, the level and the service are set. Returns whether the text starts as an entry does; if
  // not, all of it is the message.
  bool Read(std::string_view entry, bool wants_tail, std::span<std::string_view> fields) const;

  bool has_services() const { return has_services_; }
  uint8_t believed_doubts() const { return believed_doubts_; }
  uint8_t date_orders() const { return date_orders_; }
  void set_date_order(DateOrder order) { date_orders_ = order; }

  // Counted in the sample that was given to Find.
  size_t entries() const { return entries_; }
  size_t entries_with_level() const { return entries_with_level_; }

 private:
  bool has_services_ = false;
  uint8_t believed_doubts_ = 0;
  uint8_t date_orders_ = kAnyDateOrder;
  std::vector<EntryStyle> styles_;
  size_t entries_ = 0;
  size_t entries_with_level_ = 0;
};

}  // namespace szl
