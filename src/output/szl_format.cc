// The original's rows: `name[index, index] = value, value`. Nothing is quoted. A tuple has braces
// only where it is an element of an array or map; elsewhere its fields just follow one another.
#include <array>
#include <charconv>
#include <span>
#include <utility>

#include "output/columns.h"
#include "output/formats.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

constexpr int kFloatDigits = 15;

// Gathers a row's small parts on the stack, since each append to a string is two calls.
class RowText {
 public:
  explicit RowText(std::string& out) : out_(out) {}

  [[gnu::always_inline]] void Put(std::string_view text) {
    if (text.size() > buffer_.size() - size_) [[unlikely]] {
      Flush();
      out_ += text;
    } else {
      size_ += text.copy(buffer_.data() + size_, text.size());
    }
  }

  // Takes what std::to_chars does.
  void PutNumber(auto... number) {
    if (buffer_.size() - size_ < kLongestNumber) Flush();
    size_ = std::to_chars(&buffer_[size_], buffer_.end(), number...).ptr - buffer_.data();
  }

  void Flush() { out_.append(buffer_.data(), std::exchange(size_, 0)); }

 private:
  static constexpr size_t kLongestNumber = 32;

  std::string& out_;
  size_t size_ = 0;
  std::array<char, 512> buffer_;
};

void PutComposite(const SzlType& type, SzlDecoder& in, RowText& text);

[[gnu::always_inline]] inline void PutValue(const SzlType& type, SzlDecoder& in, RowText& text) {
  switch (type.kind) {
    case SzlKind::kBool:
      return text.Put(in.GetBool() ? "true" : "false");
    case SzlKind::kInt:
      return text.PutNumber(in.GetInt());
    case SzlKind::kUint:
    case SzlKind::kTime:
    case SzlKind::kFingerprint:
      return text.PutNumber(in.GetUint());
    case SzlKind::kFloat:
      return text.PutNumber(in.GetFloat(), std::chars_format::general, kFloatDigits);
    case SzlKind::kString:
      return text.Put(in.GetString());
    case SzlKind::kBytes:
      return text.Put(in.GetBytes());
    case SzlKind::kArray:
    case SzlKind::kMap:
    case SzlKind::kTuple:
      return PutComposite(type, in, text);
  }
}

void PutFields(const SzlType& tuple, SzlDecoder& in, bool& is_first, RowText& text) {
  for (const SzlField& field : tuple.fields) {
    if (field.type.kind == SzlKind::kTuple) {
      PutFields(field.type, in, is_first, text);
    } else {
      if (!std::exchange(is_first, false)) text.Put(", ");
      PutValue(field.type, in, text);
    }
  }
}

void PutComposite(const SzlType& type, SzlDecoder& in, RowText& text) {
  bool has_item = type.kind != SzlKind::kTuple && in.GetNext();
  if (type.kind == SzlKind::kMap && !has_item) return text.Put("{:}");
  text.Put("{ ");
  bool is_first = true;
  if (type.kind == SzlKind::kTuple) PutFields(type, in, is_first, text);
  for (; has_item; has_item = in.GetNext()) {
    if (!std::exchange(is_first, false)) text.Put(", ");
    PutValue(type.fields[0].type, in, text);
    if (type.kind != SzlKind::kMap) continue;
    text.Put(": ");
    PutValue(type.fields[1].type, in, text);
  }
  text.Put(" }");
}

[[gnu::always_inline]] inline void PutColumns(std::span<const SzlColumn> columns,
                                              std::string_view bytes, MergedItem& item,
                                              RowText& text) {
  SzlDecoder in(bytes);
  bool is_first = true;
  for (const SzlColumn& column : columns) {
    if (column.role == SzlColumn::Role::kLabel) {
      in.GetEncoded(column.type);
    } else {
      if (!std::exchange(is_first, false)) text.Put(", ");
      PutValue(column.type, in, text);
    }
  }
  CheckRead(in, item);
}

}  // namespace

void AppendSzlValue(const SzlType& type, SzlDecoder& in, std::string& out) {
  RowText text(out);
  PutValue(type, in, text);
  text.Flush();
}

Status PrintSzl(const ResultTable& table, const Printer& printer) {
  const Columns columns(*table.writer);
  const auto of_key = std::span(columns.all).first(columns.key_count);
  const auto of_row = std::span(columns.all).subspan(columns.key_count);
  const std::string opening = table.name + '[';

  const auto format = [&](MergedItem& item, std::string& out) {
    const SzlResults& rows = item.Rows();
    RowText text(out);
    for (size_t i = 0; i < rows.size(); ++i) {
      text.Put(opening);
      PutColumns(of_key, item.key(), item, text);
      text.Put("] = ");
      if (!rows[i].empty()) PutColumns(of_row, rows[i], item, text);
      text.Put("\n");
    }
    text.Flush();
  };
  return FormatItems(table, printer.threads, format, printer.write);
}

}  // namespace szl
