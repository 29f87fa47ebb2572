// How keys, elements, weights and result rows are written as bytes. Two values of one type compare
// as their bytes do, and equal values have equal bytes. No value is a prefix of another, so a tuple
// is its fields one after another. The bytes carry no types: the reader must know them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "sawzall/status.h"
#include "sawzall/type.h"

namespace sawzall {

// A `number`: whole if it can be and lies within 2^126 of zero, and otherwise a float.
using SzlNumber = std::variant<__int128_t, double>;

// Appends values to a string, which must outlive it.
class SZL_EXPORT SzlEncoder {
 public:
  explicit SzlEncoder(std::string& out) : out_(out) {}

  void PutBool(bool value) { out_.push_back(value ? '\1' : '\0'); }
  // Also for a duration, in nanoseconds.
  void PutInt(int64_t value);
  // Also for a time, in microseconds, and a fingerprint.
  void PutUint(uint64_t value);
  // Writes -0 as 0, and every NaN as one value that follows infinity.
  void PutFloat(double value);
  // `text` must not contain U+0000.
  void PutString(std::string_view text);
  void PutBytes(std::string_view bytes);
  // Numbers sort by value, and 2.0 is written as 2.
  void PutNumber(const SzlNumber& value);
  // Numbers sort first, by value; then times, by instant; then other text, by its bytes.
  void PutVerbatim(std::string_view text);
  // An optional is PutAbsent, or else PutPresent and the value. Absent sorts last.
  void PutAbsent() { PutBool(true); }
  void PutPresent() { PutBool(false); }
  // A value that is already encoded.
  void PutEncoded(std::string_view value) { out_.append(value); }

  // An array is PutNext and an element, repeated, then PutEnd. A map has a key and a value in place
  // of each element, in ascending order of the keys.
  void PutNext() { PutBool(true); }
  void PutEnd() { PutBool(false); }

 private:
  std::string& out_;
};

// Reads values from bytes that may be damaged, and that must outlive it and the views it returns.
// After the first failure every call returns zero, false or nothing, so one check at the end will
// do.
class SZL_EXPORT SzlDecoder {
 public:
  explicit SzlDecoder(std::string_view bytes) : rest_(bytes) {}

  bool GetBool();
  int64_t GetInt();
  uint64_t GetUint();
  double GetFloat();
  std::string_view GetString();
  std::string GetBytes();
  SzlNumber GetNumber();
  // Returns a view of the decoder's bytes, or else of `scratch`.
  std::string_view GetVerbatim(std::string& scratch);
  // Whether an optional has a value, which then follows.
  bool GetPresent() { return !GetBool() && ok_; }
  // Checks one whole value, and returns it still encoded.
  std::string_view GetEncoded(const SzlType& type);

  // Whether an array or map has another item: `while (in.GetNext()) total += in.GetInt();`
  bool GetNext() { return GetBool(); }

  // What has not been read.
  std::string_view rest() const { return rest_; }
  bool ok() const { return ok_; }
  // For a value that was read well but cannot be right.
  void Fail() {
    ok_ = false;
    rest_ = {};
  }
  // An error unless all the bytes were read, without failure.
  Status Finish() const {
    return ok_ && rest_.empty() ? Status() : Status::Error("the stored value is damaged");
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace sawzall
