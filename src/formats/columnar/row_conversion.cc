#include "formats/columnar/row_conversion.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "arrow/row_stream.h"
#include "codec/placeholders.h"
#include "codec/proto/defaults.h"
#include "formats/field_names.h"
#include "formats/piece_reader.h"
#include "formats/scalars.h"
#include "intrinsics/time.h"
#include "kernels/fast_paths.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "runtime/tuples.h"
#include "types/spelling.h"

namespace szl {
namespace {

using ColumnKind = Column::Kind;

// How one value is filled from one column.
struct CellPlan {
  const Type* type = nullptr;  // The T, if it is `optional T`.
  bool is_optional = false;
  std::string name;  // For messages.
  bool is_read = true;
  bool is_struct = false;  // A tuple that is filled from a struct, and not from a map.
  // For a tuple, one for each field; for an array, its element; for a map, its key and value.
  std::vector<CellPlan> parts;
  size_t child = ColumnMatch::kNone;  // For a tuple's field: its place in the struct.
};

Result<CellPlan> PlanCell(const Type& declared, const Column& stored, const std::string& path) {
  const Type& type = declared.plain();
  const Column& column = stored.decoded();
  CellPlan plan = {
      .type = &type, .is_optional = declared.is_optional(), .name = fmt::format("`{}`", path)};
  if (column.kind == ColumnKind::kUnknown)
    return Error("the column {} has Arrow's type `{}`, which szl does not read", plan.name,
                 column.format);
  if (type.is_simple() || column.kind == ColumnKind::kNull) return plan;
  const auto add_part = [&](const Type& part, const Column& from,
                            const std::string& name) -> Status {
    SZL_ASSIGN_OR_RETURN(plan.parts.emplace_back(), PlanCell(part, from, name));
    return {};
  };
  const bool has_items = column.kind == ColumnKind::kList || column.kind == ColumnKind::kMap;
  if (type.kind == Kind::kArray && has_items) {
    SZL_RETURN_IF_ERROR(add_part(*type.element.type, column.children[0], path));
  } else if (type.kind == Kind::kMap && column.kind == ColumnKind::kMap) {
    SZL_RETURN_IF_ERROR(add_part(*type.key.type, column.children[0].children[0], path));
    SZL_RETURN_IF_ERROR(add_part(*type.element.type, column.children[0].children[1], path));
  } else if (type.kind == Kind::kTuple && column.kind == ColumnKind::kMap && plan.is_optional &&
             std::ranges::all_of(type.fields, &Type::is_optional, &Field::type)) {
    // Its fields are keys, as they would be in the row's JSON.
    for (const Field& field : type.fields) {
      SZL_RETURN_IF_ERROR(
          add_part(*field.type, column.children[0].children[1], path + '.' + SourceName(field)));
    }
  } else if (type.kind == Kind::kTuple && column.kind == ColumnKind::kStruct) {
    plan.is_struct = true;
    const ColumnMatch match = MatchColumns(type, column.ChildNames());
    if (match.is_ambiguous || !type.is_proto) SZL_RETURN_IF_ERROR(match.status);
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const Field& field = type.fields[i];
      const size_t child = match.columns[i];
      const std::string name = (path.empty() ? "" : path + '.') + SourceName(field);
      SZL_RETURN_IF_ERROR(add_part(
          *field.type,
          child == ColumnMatch::kNone ? Column{.kind = ColumnKind::kNull} : column.children[child],
          name));
      plan.parts.back().child = child;
    }
  } else {
    return Error("the column {} cannot fill a value of the type {}; `szl describe` shows its own",
                 plan.name, Spell(type));
  }
  return plan;
}

// Sets those of `leaves`, which are the column's, that the plan reads.
void MarkLeaves(const CellPlan& plan, const Column& column, std::span<uint8_t> leaves) {
  if (column.kind == ColumnKind::kList && plan.type->kind == Kind::kArray)
    return MarkLeaves(plan.parts[0], column.children[0], leaves);
  if (column.kind != ColumnKind::kStruct || plan.type->kind != Kind::kTuple) {
    std::ranges::fill(leaves, 1);
    return;
  }
  size_t first = 0;
  for (size_t child = 0; child < column.children.size(); ++child) {
    const std::span<uint8_t> own = leaves.subspan(first, column.children[child].CountLeaves());
    first += own.size();
    for (const CellPlan& part : plan.parts) {
      if (part.child != child) continue;
      MarkLeaves(part, column.children[child], own);
      // Only a leaf can tell whether the struct above it is null.
      if (!own.empty() && std::ranges::count(own, 1) == 0) own[0] = 1;
    }
  }
}

// A decimal with three places holds 4 as 4.000.
std::string WithoutZeroFraction(std::string decimal) {
  const size_t last = decimal.find_last_not_of('0');
  if (last != std::string::npos && decimal[last] == '.') decimal.resize(last);
  return decimal;
}

class RowConversion {
 public:
  explicit RowConversion(const CallSite& site)
      : type_(&site.result->plain()), zone_(DefaultZone(site.options)) {
    for (size_t i = 0; i < type_->fields.size(); ++i)
      reads_field_.push_back(site.reads_field(*type_, i));
  }

  bool operator()(Context& context, const Value* args, Value& result) {
    const RowRange* const rows = context.rows;
    if (rows == nullptr || args[0].word != context.input.word ||
        args[0].size() != context.input.size()) [[unlikely]] {
      return context.Undefined(
          "only the `input` of --format=parquet or --format=arrow has columns");
    }
    if (schema_ != rows->schema) [[unlikely]]
      Plan(context, rows->schema);
    const auto row = static_cast<int64_t>(context.position - context.first_row_position);
    if (context.block.id() != window_.block_id ||
        context.position - window_.first_position >= kernels::RowWindow::kRows)
      FillWindow(context, *rows, row);
    const size_t place = context.position - window_.first_position;
    if (!window_.is_made[place]) return ReadTuple(context, plan_, (*rows)[row], result);
    result = Value::View(&tuples_[place * TupleSlots(*type_)], 0);
    return true;
  }

  kernels::TakeRow Kernel() const {
    const auto offset =
        reinterpret_cast<const char*>(&window_) - reinterpret_cast<const char*>(this);
    return {static_cast<uint32_t>(offset), static_cast<uint32_t>(TupleSlots(*type_))};
  }

 private:
  void Plan(Context& context, const std::shared_ptr<const Column>& schema) {
    Result<CellPlan> plan = PlanCell(*type_, *schema, "");
    if (!plan.ok()) throw FatalError{plan.status().message()};
    plan_ = *std::move(plan);
    schema_ = schema;
    for (size_t i = 0; i < plan_.parts.size(); ++i) plan_.parts[i].is_read = reads_field_[i];
    NoteFields(context, plan_);
  }

  // Makes the tuples of the next rows a column at a time, which is several times faster. They have
  // no owner, and so serve only for rows whose fields are all scalars, or text that is in the
  // block.
  void FillWindow(Context& context, const RowRange& rows, int64_t start) {
    const size_t fields = plan_.parts.size();
    const size_t slots = TupleSlots(fields);
    tuples_.resize(kernels::RowWindow::kRows * slots);
    window_ = {context.block.id(), context.position, tuples_.data()};
    const bool has_null_texts =
        context.source != nullptr && !context.source->dialect.null_texts.empty();
    if (has_null_texts || !std::ranges::all_of(plan_.parts, [&](const CellPlan& part) {
          return SuitsWindow(part, rows);
        }))
      return;
    const size_t count = std::min<size_t>(kernels::RowWindow::kRows, rows.size - start);
    std::fill_n(window_.is_made.begin(), count, true);
    for (size_t slot = fields; slot < slots; ++slot) {
      for (size_t i = 0; i < count; ++i) tuples_[i * slots + slot].word = UINT64_MAX;
    }
    for (size_t field = 0; field < fields; ++field) FillColumn(context, rows, start, count, field);
  }

  static bool SuitsWindow(const CellPlan& part, const RowRange& rows) {
    if (part.child == ColumnMatch::kNone) return false;
    if (!part.type->is_text()) return part.type->is_simple();
    return !rows.text_starts.empty() && !rows.text_starts[part.child].empty();
  }

  void FillColumn(Context& context, const RowRange& rows, int64_t start, size_t count,
                  size_t field) {
    const CellPlan& part = plan_.parts[field];
    const size_t slots = TupleSlots(*type_);
    Value* const values = &tuples_[field];
    const Column& column = schema_->children[part.child];
    const bool may_be_absent =
        part.is_optional || (type_->is_proto && !type_->fields[field].proto.default_value);
    const Value if_null = part.is_optional ? Value::Absent() : Value();
    const auto fill = [&](auto read) {
      ForEachCellOf(
          column, *rows.batch->children[part.child], rows.batch->offset + rows.first + start, count,
          [&](size_t i, const ColumnCell& cell) {
            if (cell.is_null()) [[unlikely]] {
              values[i * slots] = if_null;
              PresenceBit(plan_.parts.size(), field).Clear(Value::View(&tuples_[i * slots], 0));
              window_.is_made[i] &= may_be_absent;
            } else if (!read(i, cell, values[i * slots])) [[unlikely]] {
              window_.is_made[i] = false;
            }
          });
    };

    const Kind kind = part.type->kind;
    if (part.type->is_text()) {
      if (kind == Kind::kString) context.block.Classify();
      const char* const text = context.block.text().data();
      const uint32_t* const starts = &rows.text_starts[part.child][start];
      const bool is_ascii = context.block.IsAscii(text);
      fill([=, &context](size_t i, const ColumnCell&, Value& value) {
        const std::string_view string(text + starts[i], starts[i + 1] - starts[i] - 1);
        if (kind == Kind::kString && !is_ascii)
          return DecodeInBlock(context.block, Value::Bytes(string), value);
        value = Value::String(string, kind == Kind::kString ? string.size() : 0);
        return true;
      });
    } else if (kind == Kind::kInt && column.kind == ColumnKind::kInt) {
      fill([](size_t, const ColumnCell& cell, Value& value) {
        value = Value::Int(cell.integer());
        return true;
      });
    } else if (kind == Kind::kFloat && column.kind == ColumnKind::kFloat) {
      fill([](size_t, const ColumnCell& cell, Value& value) {
        value = Value::Float(cell.real());
        return true;
      });
    } else {
      fill([&](size_t, const ColumnCell& cell, Value& value) {
        return ReadUnowned(kind, cell, value);
      });
    }
  }

  static void NoteFields(Context& context, const CellPlan& plan) {
    for (const CellPlan& part : plan.parts) {
      if (plan.is_struct && part.child != ColumnMatch::kNone)
        context.notices.DismissMissingField(part.name);
      if (plan.is_struct && part.child == ColumnMatch::kNone && part.is_read)
        context.notices.RaiseMissingField(part.name);
      NoteFields(context, part);
    }
  }

  // Each of these gives an owned value, or returns false with the cause. The cell is not null.
  [[gnu::always_inline]] bool Read(Context& context, const CellPlan& plan, const ColumnCell& cell,
                                   Value& value) {
    const Kind kind = plan.type->kind;
    const ColumnKind column_kind = cell.column().kind;
    if (kind == Kind::kInt && column_kind == ColumnKind::kInt) {
      value = Value::Int(cell.integer());
    } else if (kind == Kind::kString && column_kind == ColumnKind::kString) {
      value = DecodeUtf8(context.heap, Value::Bytes(cell.text()));
    } else if (kind == Kind::kFloat && column_kind == ColumnKind::kFloat) {
      value = Value::Float(cell.real());
    } else {
      return ReadOther(context, plan, cell, value);
    }
    return true;
  }

  [[gnu::noinline]] bool ReadOther(Context& context, const CellPlan& plan, const ColumnCell& cell,
                                   Value& value) {
    const Kind kind = plan.type->kind;
    if (kind == Kind::kTuple)
      return plan.is_struct ? ReadTuple(context, plan, cell, value)
                            : ReadKeys(context, plan, cell, value);
    if (kind == Kind::kArray || kind == Kind::kMap) return ReadItems(context, plan, cell, value);
    if (plan.type->is_text()) return ReadText(context, plan, cell, value);
    if (ReadUnowned(kind, cell, value)) return true;
    if (plan.is_optional && cell.column().kind == ColumnKind::kString &&
        IsPlaceholder(cell.text())) {
      value = Value::Absent();
      return true;
    }
    if (kind == Kind::kTime && cell.column().kind >= ColumnKind::kInstant &&
        cell.column().kind <= ColumnKind::kWallClock)
      return context.Undefined(ComplaintAbout(kind, CellText(cell)), CellText(cell), plan.name);
    const bool is_epoch = kind == Kind::kTime && cell.column().kind == ColumnKind::kInt;
    return context.Undefined(
        is_epoch ? "{text} in {note}; declare an int, and use fromunix()" : "{text} in {note}",
        CellText(cell), fmt::format("{} does not fit the type {}", plan.name, Spell(*plan.type)));
  }

  // For a scalar or a number.
  bool ReadUnowned(Kind kind, const ColumnCell& cell, Value& value) {
    if (kind == Kind::kNumber) {
      const std::optional<Number> number = ReadNumber(cell);
      value = number.value_or(Number()).value();
      return number.has_value();
    }
    const std::optional<uint64_t> word = ReadScalar(kind, cell);
    value = {word.value_or(0)};
    return word.has_value();
  }

  static std::optional<Number> ReadNumber(const ColumnCell& cell) {
    switch (cell.column().kind) {
      case ColumnKind::kInt:
        return Number::Int(cell.integer());
      case ColumnKind::kUint:
        return Number::Uint(cell.integer());
      case ColumnKind::kFloat:
        return Number::Float(cell.real());
      case ColumnKind::kDecimal: {
        const double real = cell.DecimalValue();
        return std::abs(real) < 0x1p53 ? Number::Float(real)
                                       : ParseNumber(WithoutZeroFraction(cell.DecimalText()));
      }
      case ColumnKind::kString:
        return ParseNumber(cell.text());
      default:
        return std::nullopt;
    }
  }

  std::optional<uint64_t> ReadScalar(Kind kind, const ColumnCell& cell) {
    const auto word_if = [](bool fits, auto word) {
      return fits ? std::optional<uint64_t>(word) : std::nullopt;
    };
    const bool is_whole = kind == Kind::kInt || kind == Kind::kUint || kind == Kind::kFingerprint;
    switch (const ColumnKind column_kind = cell.column().kind) {
      case ColumnKind::kBool:
        return word_if(kind == Kind::kBool, cell.boolean());
      case ColumnKind::kInt:
      case ColumnKind::kUint: {
        const int64_t bits = cell.integer();
        const bool is_signed = column_kind == ColumnKind::kInt;
        if (kind == Kind::kFloat)
          return Value::Float(is_signed ? static_cast<double>(bits)
                                        : static_cast<double>(static_cast<uint64_t>(bits)))
              .word;
        if (kind == Kind::kBool) return word_if(bits == 0 || bits == 1, bits);
        return word_if(is_whole && (bits >= 0 || is_signed == (kind == Kind::kInt)), bits);
      }
      case ColumnKind::kFloat: {  // pandas holds whole numbers so, if any is missing.
        const double real = cell.real();
        if (!is_whole || !(std::abs(real) <= 0x1p53) || real != std::trunc(real))
          return std::nullopt;
        return word_if(real >= 0 || kind == Kind::kInt, static_cast<int64_t>(real));
      }
      case ColumnKind::kDecimal:
        if (kind == Kind::kFloat) return Value::Float(cell.DecimalValue()).word;
        return is_whole ? ParseScalar(kind, WithoutZeroFraction(cell.DecimalText()), zone_)
                        : std::nullopt;
      case ColumnKind::kInstant:
      case ColumnKind::kWallClock:
      case ColumnKind::kDuration:
        if (kind == Kind::kDuration && column_kind == ColumnKind::kDuration)
          return cell.Nanoseconds();
        return kind == Kind::kTime ? ReadTime(cell) : std::nullopt;
      case ColumnKind::kString:
        return cell.text().empty() ? std::nullopt : ParseScalar(kind, cell.text(), zone_);
      default:
        return std::nullopt;
    }
  }

  std::optional<uint64_t> ReadTime(const ColumnCell& cell) {
    constexpr int64_t kPerSecond = 1'000'000;
    constexpr int64_t kYear10000 = 253'402'300'800 * kPerSecond;
    int64_t time = cell.Microseconds().value_or(-1);
    if (cell.column().kind == ColumnKind::kWallClock && time >= 0 && time < kYear10000)
      time = zone_.FromWritten(time / kPerSecond) * kPerSecond + time % kPerSecond;
    return time < 0 ? std::nullopt : std::optional<uint64_t>(time);
  }

  static bool ReadText(Context& context, const CellPlan& plan, const ColumnCell& cell,
                       Value& value) {
    const ColumnKind column_kind = cell.column().kind;
    const bool is_text = column_kind == ColumnKind::kString || column_kind == ColumnKind::kBytes ||
                         (column_kind == ColumnKind::kUuid && plan.type->kind == Kind::kBytes);
    const Value bytes =
        is_text ? Value::Bytes(cell.text()) : CopyBytes(context.heap, CellText(cell));
    if (plan.type->kind != Kind::kString) {
      const bool is_nested = plan.type->kind == Kind::kVerbatim && cell.column().is_nested();
      value = Value::Verbatim(bytes.text(), bytes.owner, is_nested);
      return true;
    }
    if (is_text && !simdjson::validate_utf8(bytes.text()))
      return context.Undefined("{text} in {note} is not UTF-8; declare bytes", bytes.text(),
                               plan.name);
    value = DecodeUtf8(context.heap, bytes);
    context.heap.Release(bytes);
    return true;
  }

  bool ReadItems(Context& context, const CellPlan& plan, const ColumnCell& cell, Value& result) {
    Heap& heap = context.heap;
    const auto read = [&](const CellPlan& part, const ColumnCell& item, Value& value) {
      if (!item.is_null()) return Read(context, part, item, value);
      value = Value::Absent();
      return part.is_optional ||
             context.Undefined("{note} holds a null; declare its elements optional", "", plan.name);
    };
    Value items;
    for (size_t i = 0, size = cell.size(); i < size; ++i) {
      const ColumnCell item = cell.item(i);
      const bool is_map = plan.type->kind == Kind::kMap;
      Value key;
      Value value;
      const bool fits = is_map ? read(plan.parts[0], item.field(0), key) &&
                                     read(plan.parts[1], item.field(1), value)
                               : read(plan.parts[0], item, value);
      if (fits && is_map) {
        heap.Release(std::exchange(FindOrAddInMap(heap, items, *plan.type->key.type, key), value));
      } else if (fits) {
        plan.type->element.type->is_scalar() ? PushScalar(heap, items, value.word)
                                             : PushValue(heap, items, value);
      }
      heap.Release(key);
      if (!fits) {
        heap.Release(items);
        return false;
      }
    }
    result = items;
    return true;
  }

  // Fills a tuple of optional fields from a map.
  bool ReadKeys(Context& context, const CellPlan& plan, const ColumnCell& map, Value& result) {
    const std::vector<Field>& fields = plan.type->fields;
    result = NewPresentTuple(context.heap, fields.size());
    std::uninitialized_fill_n(result.fields(), fields.size(), Value::Absent());
    for (size_t i = 0; i < map.size(); ++i) {
      const ColumnCell value = map.item(i).field(1);
      const std::string key = CellText(map.item(i).field(0));
      for (size_t field = 0; field < fields.size() && !value.is_null(); ++field) {
        if (key != SourceName(fields[field])) continue;
        context.heap.Release(std::exchange(result.fields()[field], {}));
        if (Read(context, plan.parts[field], value, result.fields()[field])) continue;
        context.heap.Release(std::exchange(result, {}));
        return false;
      }
    }
    return true;
  }

  static bool IsNull(const Context& context, const ColumnCell& cell) {
    if (cell.is_null()) return true;
    return context.source != nullptr && !context.source->dialect.null_texts.empty() &&
           context.source->dialect.IsNullText(CellText(cell));
  }

  [[gnu::always_inline]] bool ReadTuple(Context& context, const CellPlan& plan,
                                        const ColumnCell& cell, Value& result) {
    const size_t count = plan.parts.size();
    const Value tuple = NewPresentTuple(context.heap, count);
    for (size_t i = 0; i < count; ++i) {
      const CellPlan& part = plan.parts[i];
      Value& value = tuple.fields()[i];
      bool fits = false;
      if (part.child == ColumnMatch::kNone) {
        fits = LeaveAbsent(context, plan, i, tuple);
      } else {
        const ColumnCell field = cell.field(part.child);
        fits = IsNull(context, field) ? LeaveAbsent(context, plan, i, tuple)
                                      : Read(context, part, field, value);
      }
      if (!fits) [[unlikely]] {
        std::uninitialized_fill(&value, tuple.fields() + count, Value{});
        context.heap.Release(tuple);
        return false;
      }
    }
    result = tuple;
    return true;
  }

  [[gnu::noinline]] bool LeaveAbsent(Context& context, const CellPlan& plan, size_t field,
                                     const Value& tuple) {
    const bool is_optional = plan.parts[field].is_optional;
    if (!is_optional && !plan.type->is_proto) {
      return context.Undefined("{note} is null; if it may be absent, declare it `optional`", "",
                               plan.parts[field].name);
    }
    tuple.fields()[field] = is_optional ? Value::Absent() : defaults_.Of(*plan.type)[field];
    PresenceBit(plan.parts.size(), field).Clear(tuple);
    return true;
  }

  const Type* type_;
  TimeZone zone_;
  std::vector<bool> reads_field_;
  ProtoDefaults defaults_;
  std::shared_ptr<const Column> schema_;
  CellPlan plan_;

  kernels::RowWindow window_;
  std::vector<Value> tuples_;
};

}  // namespace

Status CheckRowConversion(const CallSite& site) {
  if (site.result->plain().kind != Kind::kTuple)
    return Error("a row of columns converts to a tuple, not to {}", Spell(*site.result));
  return site.arguments.size() > 2 ? Error("this format takes no parameter") : Status();
}

Routine BindRowConversion(const CallSite& site) {
  const RowConversion conversion(site);
  return kernels::WithKernel(MakeRoutine(conversion), conversion.Kernel());
}

Result<std::vector<uint8_t>> NeededLeaves(const Column& schema,
                                          std::span<const Type* const> tuples) {
  std::vector<uint8_t> leaves(schema.CountLeaves());
  for (const Type* tuple : tuples) {
    SZL_ASSIGN_OR_RETURN(const CellPlan plan, PlanCell(*tuple, schema, ""));
    MarkLeaves(plan, schema, leaves);
  }
  return leaves;
}

}  // namespace szl
