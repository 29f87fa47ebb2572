// Looks at the start of some input, to tell its format and what fields its records have.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "input/options.h"
#include "intrinsics/call_site.h"

namespace szl {

struct SampledField {
  std::string name;  // As a program writes it. The steps to a nested member are joined by dots.
  std::string type;  // The same. Empty if no record had a value for it.
  uint64_t present = 0;
  std::string example;

  // Its values that are numbers, with or without a unit such as "ms", less those that are other
  // text.
  int64_t excess_of_numbers = 0;
  bool varies_in_width = false;
  bool is_unseen = false;  // No value of it was sampled, so a query has chosen its type.
  std::string partition;   // If its value is in the names of folders: what precedes their `=`.
};

struct InputSample {
  // Names match as the conversion matches them. Null if there is none.
  const SampledField* Find(std::string_view name) const;

  // All but the partitions.
  std::span<const SampledField> record_fields() const;

  // Whether a field may have members, which dots then reach.
  bool is_nested() const { return conversion == "lenientjson" || format->columnar; }

  const Format* format = &kLinesFormat;
  std::string conversion;      // The name that converts a record to a tuple.
  std::string pattern;         // For the conversion "regex".
  bool is_positional = false;  // The conversion fills a tuple in order, not by name.
  bool is_closed = false;      // No record can have any other field.

  bool is_blank = false;           // There was no text to guess a format from.
  bool is_header_refused = false;  // The file is named as a table, but its first row is like data.
  bool is_header_guessed = false;  // Nothing but its place shows the first row to be a header.

  std::string json_root;
  std::string log_format;
  std::vector<std::string> flags;  // Those that make a program read the input as the sample did.
  std::vector<std::string> remarks;
  std::string mixed_formats;  // A notice, if the files seem to differ in format.
  uint64_t records = 0;
  uint64_t misfits = 0;
  std::vector<SampledField> fields;  // The records' own come first.
};

struct SavedGuesses;

struct SampleRequest {
  bool has_format = false;  // If not, it is guessed.
  std::string pattern;
  LibraryOptions library;
  bool needs_examples = false;            // If not, the schema of a columnar file is enough.
  bool may_be_empty = false;              // Whether a folder may have no files yet.
  const SavedGuesses* earlier = nullptr;  // They overrule what the sample suggests.
};

// Sets the format of `options`, and any other that it finds. If the input is a pipe, they also keep
// the bytes that were taken from it. With no paths, there are only the fields that a format always
// has.
Result<InputSample> SampleInput(std::span<const std::string> paths, InputOptions& options,
                                const SampleRequest& request);

}  // namespace szl
