// splitcsvline and splitcsv. Their fields are views into the argument, but for the rare one that
// has a doubled quote to undo.
#include "intrinsics/csv.h"

#include <algorithm>
#include <span>
#include <vector>

#include "codec/byte_order_mark.h"
#include "codec/csv_cells.h"
#include "codec/csv_row.h"
#include "intrinsics/groups.h"
#include "intrinsics/time.h"
#include "runtime/arrays.h"
#include "runtime/strings.h"

namespace szl {
namespace {

// More than this many fields are not worth allocating for before we know that the line has them.
constexpr size_t kMaxPlannedFields = 1024;

struct CsvText {
  std::string_view text;
  char delimiter;
};

// The reader has seen to the record's byte order mark. Other text may be the start of a side file.
CsvText AsCsv(const Context& context, const Value& value) {
  if (IsRecord(context, value.text())) return {value.text(), context.source->csv_delimiter};
  return {WithoutByteOrderMark(value.text()), ','};
}

void SplitWholeLine(Context& context, const Value* args, Value& result) {
  constexpr size_t kUsualFields = 20;
  result = {};
  if (args[0].size() == 0) return;
  Object* owner = context.heap.Allocate(Object::Contents::kValues, 0, kUsualFields * sizeof(Value));
  Value fields = Value::View(owner->data(), 0, owner);
  const auto [text, delimiter] = AsCsv(context, args[0]);
  for (CsvCursor cursor(text, delimiter); !cursor.at_end();) {
    PushValue(context.heap, fields, CsvCellBytes(context.heap, args[0], cursor.Next()));
  }
  result = fields;
}

// For a program that only indexes the result with constants: stops after the last field that it
// uses, and leaves the others empty.
class SplitUsedFields {
 public:
  explicit SplitUsedFields(const std::vector<size_t>& indices) : is_used_(indices.back() + 1) {
    for (const size_t index : indices) is_used_[index] = 1;
  }

  void operator()(Context& context, const Value* args, Value& result) const {
    const Value line = args[0];
    result = {};
    if (line.size() == 0) return;
    const std::span<const uint8_t> is_used = is_used_;
    const Value array = NewValueArray(context.heap, is_used.size());
    Value* const fields = array.elements().data();
    size_t count = 0;
    const auto [text, delimiter] = AsCsv(context, line);
    for (CsvCursor cursor(text, delimiter); count < is_used.size() && !cursor.at_end(); ++count) {
      const CsvCell cell = cursor.Next();
      fields[count] = is_used[count] != 0 ? CsvCellBytes(context.heap, line, cell) : Value{};
    }
    array.owner->used = count * sizeof(Value);
    result = Value::View(fields, count, array.owner);
  }

 private:
  std::vector<uint8_t> is_used_;
};

Routine BindSplitLine(const CallSite& site) {
  const std::optional<ElementUse>& use = site.element_use;
  if (use && !use->length && !use->indices.empty() && use->indices.back() < kMaxPlannedFields) {
    return MakeRoutine(SplitUsedFields(use->indices));
  }
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    SplitWholeLine(context, args, result);
  });
}

class SplitLines {
 public:
  bool operator()(Context& context, const Value* args, Value& result) {
    auto [rest, delimiter] = AsCsv(context, args[0]);
    for (const uint64_t number : args[1].scalars()) {
      if (static_cast<int64_t>(number) < 1 && !rest.empty()) {
        return context.Undefined("there is no field {0}: they are numbered from 1",
                                 static_cast<int64_t>(number));
      }
    }
    result = {};
    while (!rest.empty()) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      cells_.clear();
      for (CsvCursor cursor(line, delimiter); !cursor.at_end();) cells_.push_back(cursor.Next());
      for (const uint64_t number : args[1].scalars()) {
        PushValue(context.heap, result,
                  number <= cells_.size() ? CsvCellBytes(context.heap, args[0], cells_[number - 1])
                                          : Value{});
      }
    }
    return true;
  }

 private:
  std::vector<CsvCell> cells_;
};

}  // namespace

std::vector<Intrinsic> CsvIntrinsics() {
  return {
      {.name = "splitcsvline",
       .signatures = "(line: bytes): array of bytes",
       .doc = "The fields between the commas of `line`, less the space around them. A field in "
              "double quotes may hold commas, and `\"\"` for a quote. An empty line has no fields.",
       .bind = BindSplitLine},
      {.name = "splitcsv",
       .signatures = "(text: bytes, fields: array of int): array of bytes",
       .doc =
           "Splits each line of `text` as `splitcsvline` does, and gives the chosen fields of all "
           "the lines in one array. Fields are numbered from 1; one that a line lacks is empty.",
       .bind = [](const CallSite&) { return MakeRoutine(SplitLines()); }},
  };
}

Status CheckCsvConversion(const CallSite& site) { return CheckCsvRowType(*site.result); }

Routine BindCsvConversion(const CallSite& site) {
  return MakeRoutine(
      [decoder = CsvRowDecoder(*site.result, DefaultZone(site.options), site.reads_field)](
          Context& context, const Value* args, Value& result) mutable {
        return decoder.Decode(context, args[0], result);
      });
}

}  // namespace szl
