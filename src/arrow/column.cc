#include "arrow/column.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "codec/json/text.h"
#include "codec/time/calendar.h"
#include "codec/time/print.h"

namespace szl {
namespace {

using ColumnKind = Column::Kind;

constexpr int kMaxColumnDepth = 100;

// The integers of text such as "38,2,128".
std::vector<int> IntegersOf(std::string_view text) {
  std::vector<int> numbers;
  for (const char* at = text.data(); at < text.end(); ++at)
    at = std::from_chars(at, text.end(), numbers.emplace_back()).ptr;
  return numbers;
}

// Sets what the format says. The kind stays unknown for unions, intervals and such.
void ReadColumnFormat(std::string_view format, Column& column) {
  struct Layout {
    std::string_view format;
    ColumnKind kind;
    uint32_t width = 0;
  };
  static constexpr Layout kLayouts[] = {
      {"n", ColumnKind::kNull},
      {"b", ColumnKind::kBool},
      {"c", ColumnKind::kInt, 1},
      {"s", ColumnKind::kInt, 2},
      {"i", ColumnKind::kInt, 4},
      {"l", ColumnKind::kInt, 8},
      {"C", ColumnKind::kUint, 1},
      {"S", ColumnKind::kUint, 2},
      {"I", ColumnKind::kUint, 4},
      {"L", ColumnKind::kUint, 8},
      {"e", ColumnKind::kFloat, 2},
      {"f", ColumnKind::kFloat, 4},
      {"g", ColumnKind::kFloat, 8},
      {"u", ColumnKind::kString, 4},
      {"U", ColumnKind::kString, 8},
      {"vu", ColumnKind::kString, Column::kViews},
      {"z", ColumnKind::kBytes, 4},
      {"Z", ColumnKind::kBytes, 8},
      {"vz", ColumnKind::kBytes, Column::kViews},
      {"w:", ColumnKind::kBytes},
      {"d:", ColumnKind::kDecimal, 16},
      {"tdD", ColumnKind::kWallClock, 4},
      {"tdm", ColumnKind::kWallClock, 8},
      {"ts", ColumnKind::kInstant, 8},
      {"tts", ColumnKind::kDuration, 4},
      {"ttm", ColumnKind::kDuration, 4},
      {"tt", ColumnKind::kDuration, 8},
      {"tD", ColumnKind::kDuration, 8},
      {"+l", ColumnKind::kList, 4},
      {"+L", ColumnKind::kList, 8},
      {"+w:", ColumnKind::kList},
      {"+m", ColumnKind::kMap, 4},
      {"+s", ColumnKind::kStruct},
  };
  const Layout* const layout = std::ranges::find_if(
      kLayouts, [&](const Layout& each) { return format.starts_with(each.format); });
  if (layout == std::end(kLayouts)) return;
  column.kind = layout->kind;
  column.width = layout->width;
  column.is_signed = column.kind != ColumnKind::kUint;

  const std::string_view rest = format.substr(layout->format.size());
  if (format[0] == 't' && format.size() > 2) {
    column.counts_days = format[2] == 'D';
    column.scale =
        column.counts_days ? 0 : 3 * static_cast<int>(std::string_view("smun").find(format[2]));
    if (format.ends_with(':') && format.size() == 4) column.kind = ColumnKind::kWallClock;
  } else if (column.kind == ColumnKind::kDecimal) {
    const std::vector<int> numbers = IntegersOf(rest);
    column.precision = numbers.at(0);
    column.scale = numbers.at(1);
    if (numbers.size() > 2) column.width = numbers[2] / 8;
  } else if (layout->format.ends_with(':')) {
    column.fixed_size = IntegersOf(rest).at(0);
  }
}

// Metadata is a count of pairs, and then each key and value after its size.
std::string_view ExtensionOf(const ArrowSchema& schema) {
  const char* at = schema.metadata;
  const auto take_number = [&] {
    int32_t number = 0;
    std::memcpy(&number, std::exchange(at, at + sizeof number), sizeof number);
    return number;
  };
  const auto take_text = [&] {
    const int32_t size = take_number();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (int32_t pairs = at == nullptr ? 0 : take_number(); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

void AppendJsonUuid(std::string_view bytes, std::string& out) {
  out += '"';
  for (size_t i = 0; i < bytes.size(); ++i) {
    const bool starts_group = i >= 4 && i <= 10 && i % 2 == 0;
    out += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<uint8_t>(bytes[i]));
  }
  out += '"';
}

Result<Column> ColumnAtDepth(const ArrowSchema& schema, int depth) {
  if (depth > kMaxColumnDepth) return Error("its columns nest over {} deep", kMaxColumnDepth);
  Column column = {.name = schema.name == nullptr ? "" : schema.name, .format = schema.format};
  ReadColumnFormat(column.format, column);
  if (column.format == "w:16" && ExtensionOf(schema) == "arrow.uuid")
    column.kind = ColumnKind::kUuid;
  if (schema.dictionary != nullptr) {
    column.kind = ColumnKind::kDictionary;
    SZL_ASSIGN_OR_RETURN(column.children.emplace_back(),
                         ColumnAtDepth(*schema.dictionary, depth + 1));
    if (column.children[0].kind == ColumnKind::kDictionary) column.kind = ColumnKind::kUnknown;
  }
  for (int64_t i = 0; i < schema.n_children && column.kind != ColumnKind::kUnknown; ++i) {
    SZL_ASSIGN_OR_RETURN(column.children.emplace_back(),
                         ColumnAtDepth(*schema.children[i], depth + 1));
  }
  return column;
}

void AppendJsonTime(const ColumnCell& cell, std::string& out) {
  const std::optional<int64_t> time = cell.Microseconds();
  const Column& column = cell.column();
  if (column.kind == ColumnKind::kDuration || !time) {
    out += std::to_string(time.value_or(cell.integer()));
    return;
  }
  TimeZone utc = TimeZone::Utc();
  std::string text;
  // A `time` cannot be before 1970, so the date is written apart from the time of day.
  constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;
  const Date date = DateFromDays(FloorDivide(*time, kMicrosPerDay));
  static_cast<void>(AppendRfc3339(FloorModulo(*time, kMicrosPerDay), utc, text));
  if (column.kind == ColumnKind::kWallClock) text.pop_back();  // The Z.
  out += fmt::format(R"("{:04}-{:02}-{:02}{}")", date.year, date.month, date.day,
                     column.is_date() ? "" : text.substr(text.find('T')));
}

void AppendJsonParts(const ColumnCell& cell, std::string& out) {
  const Column& column = cell.column();
  out += column.kind == ColumnKind::kList ? '[' : '{';
  const size_t count = column.kind == ColumnKind::kStruct ? column.children.size() : cell.size();
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) out += ',';
    if (column.kind == ColumnKind::kList) {
      AppendJsonCell(cell.item(i), out);
      continue;
    }
    const bool is_struct = column.kind == ColumnKind::kStruct;
    AppendJsonString(is_struct ? column.children[i].name : CellText(cell.item(i).field(0)), out);
    AppendJsonCell(is_struct ? cell.field(i) : cell.item(i).field(1), out += ':');
  }
  out += column.kind == ColumnKind::kList ? ']' : '}';
}

}  // namespace

Result<Column> Column::Of(const ArrowSchema& schema) { return ColumnAtDepth(schema, 0); }

std::vector<std::string> Column::ChildNames() const {
  std::vector<std::string> names;
  for (const Column& child : children) names.push_back(child.name);
  return names;
}

size_t Column::CountLeaves() const {
  if (!is_nested()) return 1;
  size_t count = 0;
  for (const Column& child : children) count += child.CountLeaves();
  return count;
}

// A float of four bytes stands for the decimal that prints it, so that 0.1 is 0.1.
double ColumnCell::NarrowReal() const {
  if (column_->width == 4) {
    char text[32];
    double wide = 0;
    std::from_chars(text, std::to_chars(text, std::end(text), Load<float>(index_)).ptr, wide);
    return wide;
  }
  const int half = Load<uint16_t>(index_);
  const int exponent = half >> 10 & 31;
  const int fraction = half & 1023;
  const double magnitude = exponent == 31  ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(fraction + 1024, exponent - 25);
  return half >> 15 == 0 ? magnitude : -magnitude;
}

std::string ColumnCell::DecimalText() const {
  // Long division by ten, of the magnitude in words of 32 bits.
  const int64_t count = column_->width / 4;
  const bool is_negative = Load<int32_t>((index_ + 1) * count - 1) < 0;
  std::vector<uint32_t> words(count);
  uint64_t carry = is_negative ? 1 : 0;
  for (int64_t i = 0; i < count; ++i, carry >>= 32) {
    const auto word = Load<uint32_t>(index_ * count + i);
    words[i] = carry += is_negative ? ~word : word;
  }
  std::string text(std::max(-column_->scale, 0), '0');
  do {
    uint64_t rest = 0;
    for (int64_t i = count; i-- > 0; rest %= 10) words[i] = (rest = rest << 32 | words[i]) / 10;
    text += static_cast<char>('0' + rest);
    if (std::ssize(text) == column_->scale) text += '.';
  } while (std::ranges::count(words, 0) < count || std::ssize(text) <= column_->scale ||
           text.back() == '.');
  if (is_negative) text += '-';
  return {text.rbegin(), text.rend()};
}

double ColumnCell::DecimalValue() const {
  // The quotient of two exact floats is correctly rounded.
  constexpr int kLargestExactPower = 22;
  if (column_->width <= 16 && column_->scale >= 0 && column_->scale <= kLargestExactPower) {
    const __int128_t digits = column_->width == 16 ? Load<__int128_t>(index_) : integer();
    double power = 1;
    for (int i = 0; i < column_->scale; ++i) power *= 10;
    if (digits > -(int64_t{1} << 53) && digits < int64_t{1} << 53)
      return static_cast<double>(static_cast<int64_t>(digits)) / power;
  }
  const std::string text = DecimalText();
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::optional<int64_t> ColumnCell::Nanoseconds() const {
  if (column_->scale > Column::kMicrosecondScale) return integer();
  const std::optional<int64_t> microseconds = Microseconds();
  int64_t nanoseconds = 0;
  if (!microseconds || __builtin_mul_overflow(*microseconds, 1000, &nanoseconds))
    return std::nullopt;
  return nanoseconds;
}

bool IsSameDictionary(const ArrowArray* a, const ArrowArray* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->offset == b->offset && a->length == b->length &&
         std::ranges::equal(std::span(a->buffers, a->n_buffers),
                            std::span(b->buffers, b->n_buffers));
}

void AppendJsonCell(const ColumnCell& cell, std::string& out) {
  switch (cell.is_null() ? ColumnKind::kNull : cell.column().kind) {
    case ColumnKind::kBool:
      out += cell.boolean() ? "true" : "false";
      return;
    case ColumnKind::kInt:
      out += std::to_string(cell.integer());
      return;
    case ColumnKind::kUint:
      out += std::to_string(static_cast<uint64_t>(cell.integer()));
      return;
    case ColumnKind::kFloat:
      return AppendJsonFloat(cell.real(), out);
    case ColumnKind::kDecimal:
      out += cell.DecimalText();
      return;
    case ColumnKind::kInstant:
    case ColumnKind::kWallClock:
    case ColumnKind::kDuration:
      return AppendJsonTime(cell, out);
    case ColumnKind::kString:
    case ColumnKind::kBytes:
      return AppendJsonString(cell.text(), out);
    case ColumnKind::kUuid:
      return AppendJsonUuid(cell.text(), out);
    case ColumnKind::kList:
    case ColumnKind::kMap:
    case ColumnKind::kStruct:
      return AppendJsonParts(cell, out);
    default:
      out += "null";
  }
}

std::string CellText(const ColumnCell& cell) {
  const ColumnKind kind = cell.column().kind;
  if (!cell.is_null() && (kind == ColumnKind::kString || kind == ColumnKind::kBytes))
    return std::string(cell.text());
  std::string text;
  AppendJsonCell(cell, text);
  return text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace szl
