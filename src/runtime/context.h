#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/notices.h"
#include "runtime/block_text.h"
#include "runtime/cause.h"
#include "runtime/heap.h"
#include "runtime/strings.h"

namespace szl {

class EmitBuffer;
class EntryLayout;
class JsonCache;
struct RowRange;

// How one file spells its values. Its format settles this from the flags and the file's first
// lines, each time the file is opened.
struct Dialect {
  bool IsNullText(std::string_view text) const { return std::ranges::count(null_texts, text) != 0; }

  // Whether a cell may be in quotes, and whether a backslash starts an escape. Each is unset if
  // nothing has shown which. A cell that depends on the answer is then refused.
  std::optional<bool> has_quotes;
  std::optional<bool> has_escapes;
  bool presumes_escapes =
      false;  // Until a cell casts doubt on them, since the user named the format.

  std::shared_ptr<const EntryLayout> entry_layout;  // Of an application's log.
  std::vector<std::string> null_texts;              // A field that holds one of these is absent.
  bool joins_fragments = false;  // Whether lines that a container's runtime cut up are joined.
  std::string first_line;        // Of a file that is read as plain lines, in case it is a header.
};

// The input that the current record came from, as its format understands it so far.
struct InputSource {
  uint64_t id = 0;       // Changes whenever the rest does, so that it can key a cache.
  std::string name;      // The program's `input_file`.
  int64_t modified = 0;  // In seconds since 1970. For a pipe, when it was opened.

  // From the latest header, if the format has them.
  std::vector<std::string> columns;
  std::vector<std::string> column_types;
  char delimiter = ',';
  // The latest value of each other directive that affects records, such as W3C's "#Date".
  std::map<std::string, std::string, std::less<>> directives;

  Dialect dialect;
  bool header_looks_like_data = false;
};

// What running code may touch besides its arguments. One per thread.
struct Context {
  Heap heap;
  StringCursor cursor;

  // Why the latest operation was undefined.
  Cause cause;

  // Records the cause and returns false: `return context.Undefined("{text} is not an int", text)`.
  // See Cause for the pattern.
  template <class... Details>
  bool Undefined(const char* pattern, const Details&... details) {
    cause.Set(pattern, details...);
    return false;
  }

  Notices notices;

  BlockText block;
  EmitBuffer* emit_buffers = nullptr;  // One for each table.

  // The current record. Only the driver changes these.
  Value input;
  Value input_key;
  const InputSource* source = nullptr;  // Null while statics are initialised, or with no input.
  uint64_t position = 0;  // Identifies the record in its job, whichever thread runs it.
  uint64_t seed = 0;      // With `position`, the seed of all sampling.
  uint64_t run = 0;       // Counts this thread's records, so that per-record state can expire.

  // In a columnar format: the rows that are running, and the position of the first.
  const RowRange* rows = nullptr;
  uint64_t first_row_position = 0;
  // The text of a row, if it is made on demand, and the `run` of that row.
  std::string row_text;
  uint64_t row_text_run = UINT64_MAX;

  // What string() gives for each function, by its index: its name, or else its source.
  std::span<const std::string> function_texts;

  // For rand() and nrand(): the generator, and the `run` in which it was seeded.
  uint64_t random_state = 0;
  uint64_t random_run = UINT64_MAX;

  // The JSON texts that this record has parsed. It is made when first needed.
  std::shared_ptr<JsonCache> json_cache;

  // For the additional-input intrinsics. The engine empties them after each record.
  std::map<std::string, std::string, std::less<>> additional_inputs;
  bool additional_inputs_locked = false;
};

}  // namespace szl
