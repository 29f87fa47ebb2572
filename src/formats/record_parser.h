// What a text format knows of its records: the names of their fields, and how to find the text of
// each. All else is shared. formats/conversion.cc checks and converts those texts, and
// `szl describe` lists them.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "codec/time/parse.h"
#include "runtime/context.h"
#include "types/type.h"

namespace szl {

struct ParserOptions {
  // The kind of the tuple's field of this name. Nothing if it has none, so that work can be spared.
  std::optional<Kind> KindWanted(std::string_view name) const;

  // What is to be filled, with a field such as "a.b" for each member of a nested tuple. If null,
  // all fields are wanted, as strings.
  const Type* tuple = nullptr;
  std::string log_format;
  std::string pattern;  // See Format::takes_pattern.
};

// One thread may use it at a time.
class RecordParser {
 public:
  // Where the field names come from. Each comment says what happens if a tuple has a field that the
  // records lack.
  enum class Fields : uint8_t {
    kFixed,          // The program is wrong.
    kVarying,        // The field is absent. Each record has names of its own.
    kFromDirective,  // The field is absent, until the names change.
    kFromHeader,     // The job fails, unless the field is optional.
    kUnnamed,        // The tuple's fields are filled in order.
  };

  virtual ~RecordParser() = default;

  // Sets the pieces, and perhaps new names. Returns false, with the cause, if the record does not
  // fit. `record` is padded. `source` is null if the text is not the record of a file.
  virtual bool Parse(Context& context, std::string_view record, const InputSource* source) = 0;

  // For a piece that is not empty. `zone` is for a time that names none.
  virtual std::optional<uint64_t> ReadTime(const Context& /*context*/, size_t piece,
                                           TimeZone& zone) {
    return ParseAnyTime(pieces_[piece], zone);
  }

  // After ReadTime has failed: the pattern of a cause that says why, if there is more to say than
  // that the text is no time. Its note is the field's name.
  virtual const char* ComplaintAboutTime(size_t /*piece*/) const { return nullptr; }

  // The kind that the format gives the field, if it does.
  virtual std::optional<Kind> KindOf(size_t /*piece*/) const { return std::nullopt; }

  // Whether only some layouts of the format have the field, so that a whole log may lack it.
  virtual bool MayBeLacking(size_t piece) const { return IsRare(piece); }
  // Whether most logs do lack it.
  virtual bool IsRare(size_t /*piece*/) const { return false; }

  // Whether the piece holds several values. KindOf then gives the kind of each.
  virtual bool IsList(size_t /*piece*/) const { return false; }
  // Appends the values of such a piece, which is present. They are valid until the next Parse.
  virtual void SplitList(size_t /*piece*/, std::vector<std::string_view>& /*items*/) {}

  // After Parse has failed: whether that is because the record is not of this format at all, and
  // not because it is damaged. It is for a format that has no Format::begins.
  virtual bool WasForeign() const { return true; }

  Fields fields() const { return fields_; }
  const std::vector<std::string>& names() const { return names_; }
  uint64_t names_version() const { return names_version_; }

  // The text of each field, valid until the next Parse. An absent field has a null data().
  std::span<const std::string_view> pieces() const { return pieces_; }

  // Makes absent each piece that equals one of the dialect's null texts.
  void DropNulls(const Dialect& dialect);

 protected:
  void SetNames(Fields fields, std::vector<std::string> names) {
    fields_ = fields;
    names_ = std::move(names);
    pieces_.assign(names_.size(), {});
    ++names_version_;
  }

  // For a piece that is not a part of the record, such as one whose escapes were undone.
  std::string& NewText() { return texts_.emplace_back(); }
  void DropTexts() {
    if (!texts_.empty()) texts_.clear();
  }

  std::vector<std::string_view> pieces_;

 private:
  Fields fields_ = Fields::kFixed;
  std::vector<std::string> names_;
  uint64_t names_version_ = 0;
  std::deque<std::string> texts_;
};

// A Format::new_parser for parsers whose construction cannot fail.
template <class Parser>
Result<std::unique_ptr<RecordParser>> NewParser(const ParserOptions& options) {
  return std::make_unique<Parser>(options);
}

}  // namespace szl
