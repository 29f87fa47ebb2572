// A format says how a file is cut into records, and how a record converts to a tuple. Each is one
// `Format`, defined in a file of this folder and listed in registry.cc. Readers, jobs and clusters
// ask the format, and never test which one it has.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arrow/files.h"
#include "codec/time/date_order.h"
#include "formats/framing/framer.h"
#include "formats/framing/line_filter.h"
#include "formats/framing/stream.h"
#include "formats/record_parser.h"

namespace szl {

inline constexpr size_t kMaxRecordSize = size_t{256} << 20;

inline constexpr std::string_view kHeaderLooksLikeData =
    "the first row looks like data; give --noheader if it is, and --force_header if it is the "
    "header";

// What a job tells its format.
struct FormatOptions {
  // The input starts in the middle of a file, so its first bytes do not show the file's encoding or
  // line ends.
  bool starts_mid_file = false;
  // A task owns only the records that start in the first `part_length` bytes of its part. This is
  // set for `record_start` and for delimited formats, whose records may span lines.
  std::optional<uint64_t> part_length;
  // A task in the middle of a CSV file still needs the header, so its input starts with this many
  // bytes from the top of the file.
  uint64_t part_head = 0;
  size_t max_record_size = kMaxRecordSize;

  // A pattern. If it is not empty, a line that does not match it continues the record before.
  std::string record_start;

  // A JSON Pointer to the array whose elements are the records.
  std::string json_root;

  // For a `log` whose dates are in numbers.
  std::optional<DateOrder> date_order;

  // Lines with this prefix are skipped.
  std::string comment;

  // Whether to skip *foreign* lines: those that do not even begin like a record of the format, such
  // as a banner in a JSON log.
  bool skips_foreign_lines = false;

  // A field that holds one of these texts is absent.
  std::vector<std::string> null_texts;

  // The CSV and TSV dialect, as far as the user specified it. A `quote` or `escape` of NUL means
  // none.
  std::optional<char> delimiter;
  char quote = '"';
  std::optional<char> escape;
  bool has_header = true;
  bool forces_header = false;  // Even if the first row looks like data.

  // The format was inferred, not named. Each file's dialect must then be inferred too, with no
  // defaults assumed.
  bool is_inferred = false;
  // If not empty, a header that has none of these names is refused: its file is of another kind.
  std::vector<std::string> expected_columns;
  // If not empty, a query counts on there being no other columns, so a later header may add none.
  std::vector<std::string> all_columns;
  // A last row that looks like the total of the others is an error.
  bool refuses_total_row = false;

  // The tuples to which the program converts the record in this format. They help to find a header,
  // and say which columns are needed.
  std::vector<const Type*> row_types;

  // Whether the program uses the record only through those conversions. If not, all the columns of
  // a columnar file are read.
  bool is_only_converted = false;
  // Whether each row of such a file must come with its text, which is JSON, to serve as `input`.
  bool needs_row_text = true;
};

// A file that is being opened: its stream, and what its format has set up to read it.
struct OpenFile {
  // Replaces the stream by one that reads it.
  void Decode(std::unique_ptr<Stream> decoder) {
    stream = std::make_unique<PeekableStream>(std::move(decoder));
    is_decoded = true;
  }

  std::unique_ptr<PeekableStream> stream;
  bool is_decoded = false;  // If not, the stream's positions are the file's.
  InputSource source;
  LineFilter line_filter;

  // The format sets these.
  std::unique_ptr<Framer> framer;
  uint64_t framer_state = 0;
  uint64_t lines_taken = 0;  // From the stream, such as a header and the titles above it.
};

// Makes each line that is not blank a record, or follows FormatOptions::record_start.
Status OpenLogLines(OpenFile& file, const FormatOptions& options);

// The same, but an indented line goes on with the record above it.
Status OpenIndentedLog(OpenFile& file, const FormatOptions& options);

// Gives `file` a LineFramer, with the state that suits its start.
Status UseLineFramer(OpenFile& file, const FormatOptions& options, std::unique_ptr<Framer> framer);

// The defaults describe a log with one record on each line.
struct Format {
  std::string_view name;     // For --format=NAME and T(input, "NAME").
  std::string_view summary;  // A few words for lists of formats.

  // Null if records have no conversion of this name, or if the language has its own.
  Result<std::unique_ptr<RecordParser>> (*new_parser)(const ParserOptions& options) = nullptr;

  // Reads as far as the first record. Null if it is columnar, or only the name of a conversion.
  Status (*open)(OpenFile& file, const FormatOptions& options) = OpenLogLines;

  // Whether a file that starts with these lines, none of which is blank, is of this format. If
  // null, the test is whether most unindented lines parse.
  bool (*recognize)(std::span<const std::string_view> lines) = nullptr;

  // Whether a padded line begins as a record does, whatever follows. One that does not is foreign.
  // It is asked of every line, so it must be quick. If null, no line is foreign.
  bool (*begins)(std::string_view line) = nullptr;

  // The same as `recognize` for a binary format, by the first eight bytes.
  bool (*has_signature)(std::string_view start) = nullptr;

  // Sets the options that a file's first text calls for, once it is known to be of this format.
  void (*infer_options)(std::string_view text, FormatOptions& options) = nullptr;

  // For a binary format, messages give record numbers instead of line numbers, and --encoding does
  // not apply.
  bool is_text = true;

  // Whether a cluster task may start reading at any line. False if it would miss a header, or could
  // land inside a record.
  bool can_start_at_any_line = true;

  // Whether its own framer joins lines into records, and so honours --record_start. A format opened
  // by OpenMultilineLog also detects foreign lines without `begins`.
  bool finds_own_starts = false;

  // Whether a file may start with any bytes, so that a zlib header, which is easily matched by
  // chance, must not be trusted.
  bool starts_arbitrarily = false;

  // Whether a file is one record.
  bool is_whole_file = false;

  // Whether the conversion takes a pattern after the format's name.
  bool takes_pattern = false;

  // Whether a record is a row of cells, which the first row may name.
  bool cells = false;

  // Set if a file holds columns. Its records are then rows, which no framer or parser sees.
  std::optional<ArrowFormat> columnar;
};

// From the most particular to the most general.
std::span<const Format* const> AllFormats();

// Null if there is none.
const Format* FindFormat(std::string_view name);

// The format that --format=`name` chooses, or an error that lists them all.
Result<const Format*> FindFileFormat(std::string_view name);

// The default: each line is a record.
extern const Format kLinesFormat;

// Each file is one record, so its bytes can be seen as they are.
extern const Format kFileFormat;

// These two only convert text: to its words, and to the named groups of a pattern.
extern const Format kWordsFormat;
extern const Format kRegexFormat;

// The language itself converts its records.
extern const Format kJsonFormat;

// Applies the options that all formats of text share. Call it before Format::open.
Status BeginText(OpenFile& file, const Format& format, const FormatOptions& options);

// Finds an option that is not valid, or that means nothing to the format.
Status CheckFormatOptions(const Format& format, const FormatOptions& options);

}  // namespace szl
