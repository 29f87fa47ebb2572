// Parses a conversion's text by its format, and makes values of the pieces.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "codec/decimal.h"
#include "formats/format.h"
#include "intrinsics/call_site.h"
#include "intrinsics/text/csv.h"
#include "simd/short_numbers.h"

namespace szl {

// `wanted` is for ParserOptions::tuple.
ParserOptions ParserOptionsOf(const CallSite& site, const Type* wanted);

// The pattern of the cause for text that is no value of this kind. Its note is the field's name.
const char* ComplaintAbout(Kind kind, std::string_view text);

// A copy gets a parser of its own.
class PieceReader {
 public:
  enum class Outcome : uint8_t { kPresent, kAbsent, kInvalid };

  PieceReader(const Format& format, const CallSite& site, const Type* wanted);
  PieceReader(const PieceReader& other);
  PieceReader& operator=(const PieceReader&) = delete;

  RecordParser& parser() const { return *parser_; }

  [[gnu::always_inline]] bool Parse(Context& context, const Value& text) {
    const InputSource* const source = SourceOfText(context, text.text(), provenance_);
    record_ = text.text();
    if (!context.block.Holds(record_.data())) [[unlikely]] {
      padded_.assign(record_).append(kTextPadding, '\0');
      record_ = {padded_.data(), record_.size()};
    } else if (makes_strings_) {
      context.block.Classify();
    }
    if (!parser_->Parse(context, record_, source)) return false;
    if (context.source != nullptr && !context.source->dialect.null_texts.empty()) [[unlikely]]
      parser_->DropNulls(context.source->dialect);
    return true;
  }

  // After Parse has failed: whether the text does not even begin like the format.
  bool WasForeign() const {
    return format_->begins != nullptr ? !format_->begins(record_) : parser_->WasForeign();
  }

  // `value` is owned. If `is_read` is false, text is validated but need not be built.
  [[gnu::always_inline]] Outcome Read(Context& context, size_t piece, Kind kind, bool is_read,
                                      Value& value) {
    const std::string_view text = parser_->pieces()[piece];
    if (kind == Kind::kString && context.block.IsAscii(text.data())) {
      value = Value::String(text, text.size());
      return Outcome::kPresent;
    }
    const bool is_in_block = context.block.Holds(text.data());
    if (kind == Kind::kVerbatim && is_in_block) {
      value = Value::Verbatim(text);
      return Outcome::kPresent;
    }
    if (kind == Kind::kInt && ((is_in_block && simd::ReadShortDigits(text, value.word)) ||
                               ReadPlainDecimal(text, value.word)))
      return Outcome::kPresent;
    if (kind == Kind::kFloat && is_in_block && simd::ReadShortDecimal(text, value.word))
      return Outcome::kPresent;
    return ReadSlowly(context, piece, kind, is_read, value);
  }

  // The same for any text, such as one item of a list.
  Outcome ReadText(Context& context, std::string_view text, Kind kind, bool is_read, Value& value);

 private:
  Outcome ReadSlowly(Context& context, size_t piece, Kind kind, bool is_read, Value& value);

  const Format* format_;
  ParserOptions options_;
  Provenance provenance_;
  bool makes_strings_;
  TimeZone zone_;
  std::unique_ptr<RecordParser> parser_;
  std::string_view record_;
  std::string padded_;
};

}  // namespace szl
