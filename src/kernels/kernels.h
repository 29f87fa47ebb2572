// Kernels are the few lines of C++ that a record spends its time in. They are compiled to LLVM
// bitcode when szl is built, and the JIT inlines them with their constants, so that a field's
// address and size go from one operation to the next in registers.
//
// A Routine's FastPath is a sequence of kernels, and so is a loop that is unrolled already: an emit
// is a kernel for each leaf, and a pattern a kernel for each part. A kernel may give up on anything
// unusual, provided that nothing visible has happened yet. The Routine is then called as usual, so
// it remains the whole definition of the operation, and is all that the interpreter runs. Kernels
// are never undefined.
//
// Each struct here holds the constants of one kernel. The bodies are in bitcode/.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace szl {
struct Context;
struct Value;
}  // namespace szl

namespace szl::kernels {

enum class Outcome : uint8_t {
  kNext,    // Go on to the next kernel. After the last, this is kDone.
  kDone,    // The result is ready. It starts as Value{}.
  kGiveUp,  // Call the routine.
  kJump,    // Go to the step's target.
};

// What one kernel of a FastPath leaves for the next. It stays in registers.
struct Cursor {
  const char* next;
  const char* end;
  uint64_t word;
};

// The bytes from `first` to `first + width`, counting round from 255 to 0.
struct ByteRange {
  uint8_t first = 0;
  uint8_t width = 0;
};

struct ByteRanges {
  uint8_t count = 0;
  std::array<ByteRange, 5> ranges;
};

// Up to eight bytes of text, to be compared as a word.
struct ShortLiteral {
  uint64_t bytes = 0;
  uint64_t mask = 0;
  uint32_t size = 0;
};

#define SZL_KERNEL_NAME(name) static constexpr std::string_view kName = "szl_kernel_" #name

// ---- Emits. The arguments are the table and then the leaves.

struct BeginRow {
  SZL_KERNEL_NAME(BeginRow);
};
struct PutScalar {
  SZL_KERNEL_NAME(PutScalar);
  uint32_t leaf;
};
struct PutTwoWords {
  SZL_KERNEL_NAME(PutTwoWords);
  uint32_t leaf;
};

struct PutText {
  SZL_KERNEL_NAME(PutText);
  uint32_t leaf;
  bool is_optional;
};
struct EndRow {
  SZL_KERNEL_NAME(EndRow);
  uint32_t leaves;
};

// ---- Whole operations on short text.

// string(bytes)
struct DecodeText {
  SZL_KERNEL_NAME(DecodeText);
};
struct ParseDigits {
  SZL_KERNEL_NAME(ParseDigits);
  bool zero_means_octal;
};
struct ParseDecimal {
  SZL_KERNEL_NAME(ParseDecimal);
};
// number(verbatim)
struct ParseShortNumber {
  SZL_KERNEL_NAME(ParseShortNumber);
};

// Any text as bytes or as verbatim.
struct ViewBytes {
  SZL_KERNEL_NAME(ViewBytes);
};

// text[begin:end]
struct SliceText {
  SZL_KERNEL_NAME(SliceText);
  bool is_string;
};

// The index of a constant of up to 16 bytes in the second argument, or -1.
struct FindLiteral {
  SZL_KERNEL_NAME(FindLiteral);
  ShortLiteral head;
  ShortLiteral tail;  // What follows the first eight bytes.
  uint8_t last_byte;
  bool finds_last;
  bool is_string;
};

// element(array, index)
struct TakeElement {
  SZL_KERNEL_NAME(TakeElement);
  bool is_scalar;
};

// ---- Numbers that fit an int or are floats.

struct MakeNumber {
  SZL_KERNEL_NAME(MakeNumber);
  bool from_float;  // Or else from an int.
};

struct NarrowNumber {
  SZL_KERNEL_NAME(NarrowNumber);
  bool to_float;  // Or else to an int.
};

enum class Operation : uint8_t { kAdd, kSubtract, kMultiply, kDivide, kRemainder };

struct OperateOnNumbers {
  SZL_KERNEL_NAME(OperateOnNumbers);
  Operation operation;
};

// The result for each order that the arguments may be in.
struct CompareNumbers {
  SZL_KERNEL_NAME(CompareNumbers);
  bool if_less;
  bool if_equal;
  bool if_greater;
  bool if_unordered;
};

struct BucketNumber {
  SZL_KERNEL_NAME(BucketNumber);
};

// ---- Times and durations.

// The time is the argument at `position`, and the duration the other.
struct MoveTime {
  SZL_KERNEL_NAME(MoveTime);
  uint32_t position;
  int32_t sign;
};

// duration(time)
struct MicrosToNanos {
  SZL_KERNEL_NAME(MicrosToNanos);
};

struct OperateOnDurations {
  SZL_KERNEL_NAME(OperateOnDurations);
  Operation operation;
};

// The duration is the argument at `position`, and a number the other.
struct ScaleDuration {
  SZL_KERNEL_NAME(ScaleDuration);
  uint32_t position;
};

// The times from `begin` on, for `length` microseconds, are all in the bucket that starts at
// `start`. It is the first member of the routine's state.
struct LatestBucket {
  uint64_t begin = 0;
  uint64_t length = 0;
  uint64_t start = 0;

  bool Holds(uint64_t time) const { return time - begin < length; }
};

struct ReuseBucket {
  SZL_KERNEL_NAME(ReuseBucket);
};

// ---- Comparing an argument with a constant.

// The result is false unless the size is in range. Otherwise it is true so far.
struct RequireSize {
  SZL_KERNEL_NAME(RequireSize);
  uint32_t argument;
  uint32_t size;
  bool may_be_longer;
  bool from_end;  // The constant is to end the text.
};
// The result is false unless the `size` bytes, 1, 2, 4 or 8, at `offset` are these.
struct RequireBytes {
  SZL_KERNEL_NAME(RequireBytes);
  uint64_t bytes;
  uint32_t offset;
  uint32_t size;
};

// ---- Arrays of pieces of an argument. The array is in the FastPath's memory, and has no owner, so
// these are only for a result that the program does no more than index with constants and measure.

// Finds the boundaries of the first pieces, and makes the result. Gives up if there are too few.
struct FindBoundaries {
  SZL_KERNEL_NAME(FindBoundaries);
  uint32_t argument;
  ByteRanges members;
  // Whether a piece is a run of members, with two boundaries. If not, each member ends a piece.
  bool takes_runs;
  bool counts_all;  // Whether the array must have its true length.
  uint32_t pieces;
};
struct TakePiece {
  SZL_KERNEL_NAME(TakePiece);
  uint32_t argument;
  uint32_t index;
  uint32_t pieces;
  bool takes_runs;
  bool is_string;
};

// ---- Arrays and tuples from rows of cells.

// The routine's state has a MadeRows at this offset.
struct TakeMadeRow {
  SZL_KERNEL_NAME(TakeMadeRow);
  uint32_t offset;
};

// ---- Tuples from rows of columns.

// Tuples that the routine has made ahead, for the records from `first_position` on in one block. It
// is a part of the routine's state.
struct RowWindow {
  static constexpr size_t kRows = 128;  // With a batch of emits, they fit the first cache.

  uint64_t block_id = 0;
  uint64_t first_position = 0;
  const Value* tuples = nullptr;  // They have no owner.
  std::array<bool, kRows> is_made = {};
};

struct TakeRow {
  SZL_KERNEL_NAME(TakeRow);
  uint32_t window_offset;
  uint32_t slots;  // Of one tuple.
};

// ---- Matching a SimplePattern against an argument. `mismatch` is the Outcome if the text
// does not fit: kDone if the pattern is anchored, since Value{} means no match.

struct BeginMatch {
  SZL_KERNEL_NAME(BeginMatch);
  uint32_t argument = 1;
};
// Moves to the first place that starts with the literal, or else with one of `starters`.
struct FindStart {
  SZL_KERNEL_NAME(FindStart);
  ByteRanges starters;
  ShortLiteral literal;
  Outcome if_none = Outcome::kDone;
};
struct MatchLiteral {
  SZL_KERNEL_NAME(MatchLiteral);
  ShortLiteral literal;
  Outcome mismatch;
};
struct MatchRun {
  SZL_KERNEL_NAME(MatchRun);
  ByteRanges others;  // The bytes that end the run.
  uint32_t least;
  uint32_t most;
  Outcome mismatch;
  bool precedes_literal;  // The run may then pass the end of the text, where no literal matches.
};
struct MatchEnd {
  SZL_KERNEL_NAME(MatchEnd);
};
// The group starts or ends so many bytes after the cursor.
struct MarkGroup {
  SZL_KERNEL_NAME(MarkGroup);
  uint32_t group;
  uint32_t offset;
  bool is_end;
};
// The result is an array of so many groups, or with none it is true.
struct EndMatch {
  SZL_KERNEL_NAME(EndMatch);
  uint32_t groups;
};

#undef SZL_KERNEL_NAME

// The function of bitcode/records.cc that is an ir::NativeRecordLoop, and the main that it calls.
inline constexpr const char* kRecordLoopSymbol = "szl_run_records";
inline constexpr const char* kMainSymbol = "szl_main";

}  // namespace szl::kernels
