// The header of an entry in an application's log, cut into items:
//
//   web-1  | 2025-03-14 09:26:53,120 [main] WARN  com.shop.Cart - basket 7 is empty
//   service  stamp                   bracket level word           message
//            \------------- the head -------------/ the tail
//
// The head runs to the stamp or the level, whichever is later, and a line shows by itself where
// that is. Only a whole file can show how much of what follows is a tail and not the message: see
// entry_layout.h. All text here is padded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace szl {

struct HeaderItem {
  enum class Kind : uint8_t { kEnd, kStamp, kLevel, kNumber, kBracket, kWord };

  // What separates it from the next item, besides spaces.
  enum class Mark : uint8_t {
    kNone,
    kAttached,  // As in `INFO:root`, `D/Tag` and `sshd[42]`.
    kColon,
    kDash,
    kBar,    // Or a tab or a comma.
    kClose,  // A `]` that is not the item's own.
  };

  std::string_view text;  // Without its brackets and their padding.
  Kind kind;
  Mark mark;
  char opener;  // Its bracket, or NUL.
};

class HeaderReader {
 public:
  explicit HeaderReader(std::string_view line) : rest_(line) {}

  // Reads the next items, but stays where it is. `rests` is empty, or gets the text after each.
  void Peek(std::span<HeaderItem> items, std::span<std::string_view> rests = {}) const;

  std::string_view rest() const { return rest_; }

 private:
  friend struct EntryHead;

  // Takes an item and what separates it from the next. It is all inlined, to stay in registers.
  HeaderItem Next();

  bool TakeStamp(HeaderItem& item);
  bool TakeBracketedStamp(HeaderItem& item);
  bool TakeLevel(HeaderItem& item);
  bool TakeBracket(HeaderItem& item);
  void TakeWord(HeaderItem& item);
  HeaderItem::Mark TakeMark(HeaderItem::Kind after);

  std::string_view rest_;
  bool is_after_bare_colon_ = false;
  bool has_date_ = false;  // Of the latest stamp.
};

// Weak forms of head, which a continuation line or ordinary message could also match. Each is
// accepted ("believed") only in a file where most entries have it. These are bit flags.
enum HeadDoubt : uint8_t {
  kWordBeforeStamp = 1,  // "Started 2025-03-14 09:26:53"
  kWeakLevel = 2,        // "... error opening file", "... got ERROR from"
  kNoDate = 4,           // "09:26:53 up 3 days"
  kNoStamp = 8,          // "ERROR: no such file"
  kLevelInProse = 16,    // "... no error found"
  kLevelDoubts = kWeakLevel | kLevelInProse,
  kAllDoubts = 31,
};

struct EntryHead {
  static constexpr size_t kMostItems = 8;

  // False unless the line starts an entry, with no doubts but those `believed`. Call it once.
  bool Read(std::string_view line, uint8_t believed);

  // The same answer as Read's, but quicker.
  static bool Starts(std::string_view line, uint8_t believed);

  std::span<const HeaderItem> items() const { return {storage.data(), size}; }

  std::string_view stamp;  // Either of these may be null.
  std::string_view level;
  uint8_t doubts = 0;
  HeaderReader tail{{}};  // At what follows.

  size_t size = 0;
  std::array<HeaderItem, kMostItems> storage;
};

// Takes Docker Compose's "web-1  | " from the start of a line, and returns the name. Null if there
// is none.
std::string_view TakeService(std::string_view& line);

// Whether it is spelt like the name of a class, module or source file: `shop.Cart`, `shop::cart`.
bool IsQualifiedName(std::string_view text);

}  // namespace szl
