#include "intrinsics/display.h"

#include "codec/duration.h"
#include "codec/time/calendar.h"
#include "codec/time/print.h"
#include "codec/value_text.h"
#include "intrinsics/nesting.h"
#include "intrinsics/time.h"
#include "runtime/arrays.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// Each Write function returns false if the value nests too deeply.
class Writer {
 public:
  Writer(Display& display, Context& context, std::string& out)
      : display_(display), context_(context), out_(out) {}

  bool Write(const Type& type, const Value& value, int depth) {
    if (depth > kMaxValueNesting) return NestedTooDeeply(context_);
    if (out_.size() > kMaxValueSize) ThrowTooLarge(out_.size());
    switch (type.kind) {
      case Kind::kArray:
        return WriteList(value.size(), [&](size_t i) {
          return Write(*type.element.type, ElementAt(value, *type.element.type, i), depth + 1);
        });
      case Kind::kMap:
        return WriteMap(type, MapEntries(value), depth + 1);
      case Kind::kTuple:
        return WriteTuple(type, value, depth + 1);
      case Kind::kOptional:
        if (!value.is_absent()) return Write(type.plain(), value, depth);
        out_ += "absent";
        return true;
      default:
        AppendLeaf(type, value);
        return true;
    }
  }

 private:
  template <class WriteItem>
  bool WriteList(size_t count, WriteItem write_item) {
    out_ += "{ ";
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) out_ += ", ";
      if (!write_item(i)) return false;
    }
    out_ += " }";
    return true;
  }

  bool WriteMap(const Type& type, std::span<const MapEntry> entries, int depth) {
    if (entries.empty()) {
      out_ += "{ : }";
      return true;
    }
    return WriteList(entries.size(), [&](size_t i) {
      if (!Write(*type.key.type, entries[i].key, depth)) return false;
      out_ += ": ";
      return Write(*type.element.type, entries[i].value, depth);
    });
  }

  bool WriteTuple(const Type& type, const Value& tuple, int depth) {
    return WriteList(type.fields.size(), [&](size_t i) {
      if (!IsEndlessDefault(type, tuple, i)) {
        return Write(*type.fields[i].type, tuple.fields()[i], depth);
      }
      out_ += "{}";
      return true;
    });
  }

  void AppendLeaf(const Type& type, const Value& value) {
    switch (type.kind) {
      case Kind::kBool:
        out_ += value.as_bool() ? "true" : "false";
        return;
      case Kind::kInt:
        out_ += std::to_string(value.as_int());
        return;
      case Kind::kUint:
        out_ += std::to_string(value.as_uint()) + 'U';
        return;
      case Kind::kFloat:
        return AppendFloat(value.as_float(), out_);
      case Kind::kTime:
        return AppendQuotedDate(value.word);
      case Kind::kFingerprint:
        return AppendFingerprintLiteral(value.word, out_);
      case Kind::kString:
        return AppendStringLiteral(value.text(), out_);
      case Kind::kBytes:
        return AppendBytesLiteral(value.text(), out_);
      case Kind::kVerbatim:
        if (IsValidUtf8(value.text())) return AppendStringLiteral(value.text(), out_);
        return AppendBytesLiteral(value.text(), out_);
      case Kind::kNumber:
        return AppendNumber(Number(value), out_);
      case Kind::kDuration:
        return AppendDuration(value.as_int(), out_);
      case Kind::kFunction:
        out_ += context_.function_texts[value.word];
        return;
      default:
        out_ += "table";
    }
  }

  void AppendQuotedDate(uint64_t time) {
    const std::string_view quote = HasDate(time) ? "\"" : "";
    out_ += quote;
    display_.AppendDate(time, out_);
    out_ += quote;
  }

  Display& display_;
  Context& context_;
  std::string& out_;
};

}  // namespace

bool Display::Append(Context& context, const Type& type, const Value& value, std::string& out) {
  return Writer(*this, context, out).Write(type, value, 0);
}

void Display::AppendDate(uint64_t time, std::string& out) {
  if (!zone_) zone_ = DefaultZone(options_);
  if (!AppendTime(time, *zone_, out)) out += "[invalid time value]";
}

}  // namespace szl
