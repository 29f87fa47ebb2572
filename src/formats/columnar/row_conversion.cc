#include "formats/columnar/row_conversion.h"

#include <simdjson.h>

#include <algorithm>

#include "arrow/row_stream.h"
#include "codec/placeholders.h"
#include "codec/proto/defaults.h"
#include "formats/columnar/cell_plan.h"
#include "formats/columnar/scalar_reader.h"
#include "formats/piece_reader.h"
#include "formats/scalars.h"
#include "intrinsics/time.h"
#include "kernels/fast_paths.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/tuples.h"
#include "types/spelling.h"

namespace szl {
namespace {

using ColumnKind = Column::Kind;

class RowConversion {
 public:
  explicit RowConversion(const CallSite& site)
      : type_(&site.result->plain()), scalars_(DefaultZone(site.options)) {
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
    Result<CellPlan> plan = PlanCell(*type_, *schema);
    if (!plan.ok()) throw FatalError{plan.status().message()};
    plan_ = *std::move(plan);
    schema_ = schema;
    for (size_t i = 0; i < plan_.parts.size(); ++i) plan_.parts[i].is_read = reads_field_[i];
    plan_.ForEachField([&](const CellPlan& part) {
      if (part.has_column()) context.notices.DismissMissingField(part.name);
      if (!part.has_column() && part.is_read) context.notices.RaiseMissingField(part.name);
    });
  }

  // Makes the tuples of the next rows a column at a time, which is several times faster. They have
  // no owner, and so serve only for rows whose fields are all scalars, or text that is in the
  // block.
  void FillWindow(Context& context, const RowRange& rows, size_t start) {
    if (context.block.id() != window_.block_id) {
      const bool has_null_texts =
          context.source != nullptr && !context.source->dialect.null_texts.empty();
      suits_window_ =
          !has_null_texts && std::ranges::all_of(plan_.parts, [&](const CellPlan& part) {
            return SuitsWindow(part, rows);
          });
    }
    const size_t fields = plan_.parts.size();
    const size_t slots = TupleSlots(fields);
    if (tuples_.empty()) tuples_.resize(kernels::RowWindow::kRows * slots);
    window_ = {context.block.id(), context.position, tuples_.data()};
    if (!suits_window_) return;
    const size_t count = std::min<size_t>(kernels::RowWindow::kRows, rows.size - start);
    std::fill_n(window_.is_made.begin(), count, true);
    for (size_t slot = fields; slot < slots && !are_all_present_; ++slot) {
      for (size_t i = 0; i < kernels::RowWindow::kRows; ++i)
        tuples_[i * slots + slot].word = UINT64_MAX;
    }
    are_all_present_ = true;
    for (size_t field = 0; field < fields; ++field) FillColumn(context, rows, start, count, field);
  }

  static bool SuitsWindow(const CellPlan& part, const RowRange& rows) {
    if (!part.has_column()) return false;
    if (!part.type->is_text()) return part.type->is_simple();
    return !rows.texts.empty() && !rows.texts[part.child].empty();
  }

  void FillColumn(Context& context, const RowRange& rows, size_t start, size_t count,
                  size_t field) {
    const CellPlan& part = plan_.parts[field];
    const size_t slots = TupleSlots(*type_);
    Value* const values = &tuples_[field];
    const CellRange cells = rows.Cells(part.child, start, count);
    if (part.type->is_text()) {
      FillTexts(part.type->kind, context.block.text().data(),
                std::span(rows.texts[part.child]).subspan(start, count), values, slots);
    } else {
      scalars_.ReadAll(part.type->kind, cells, values, slots, window_.is_made.data());
    }

    const bool has_own_nulls = cells.column.kind == ColumnKind::kNull ||
                               (cells.array.dictionary && cells.array.dictionary->null_count != 0);
    if (!has_own_nulls && !cells.may_have_nulls()) return;
    const bool may_be_absent =
        part.is_optional || (type_->is_proto && !type_->fields[field].proto.default_value);
    for (size_t i = 0; i < count; ++i) {
      if (!values[i * slots].is_absent()) continue;
      if (!part.is_optional) values[i * slots] = {};
      PresenceBit(plan_.parts.size(), field).Clear(Value::View(&tuples_[i * slots], 0));
      window_.is_made[i] &= may_be_absent;
      are_all_present_ = false;
    }
  }

  void FillTexts(Kind kind, const char* text, std::span<const TextPiece> pieces, Value* out,
                 size_t stride) {
    const uint64_t characters_mask = kind == Kind::kString ? UINT32_MAX : 0;
    for (size_t i = 0; i < pieces.size(); ++i, out += stride) {
      const TextPiece piece = pieces[i];
      const bool is_null = piece.offset == TextPiece::kNull;
      const uint64_t characters = piece.characters & characters_mask;
      out->word = is_null ? 0 : reinterpret_cast<uintptr_t>(text) + piece.offset;
      out->extent = is_null ? Value::kAbsent : piece.size | characters << 32;
      if (characters == TextPiece::kNotUtf8) [[unlikely]]
        window_.is_made[i] = false;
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
    if (scalars_.Read(kind, cell, value)) return true;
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

  static bool ReadText(Context& context, const CellPlan& plan, const ColumnCell& cell,
                       Value& value) {
    const ColumnKind column_kind = cell.column().kind;
    const bool is_text = column_kind == ColumnKind::kString || column_kind == ColumnKind::kBytes ||
                         (column_kind == ColumnKind::kUuid && plan.type->kind == Kind::kBytes);
    const Value bytes =
        is_text ? Value::Bytes(cell.text()) : CopyBytes(context.heap, CellText(cell));
    if (plan.type->kind != Kind::kString) {
      value = Value::Verbatim(bytes.text(), bytes.owner);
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
      if (!part.has_column()) {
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
  ScalarReader scalars_;
  std::vector<bool> reads_field_;
  ProtoDefaults defaults_;
  std::shared_ptr<const Column> schema_;
  CellPlan plan_;

  kernels::RowWindow window_;
  std::vector<Value> tuples_;
  bool suits_window_ = false;     // Whether FillWindow can handle this block's columns.
  bool are_all_present_ = false;  // Whether every presence bit in `tuples_` is set.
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

}  // namespace szl
