#include "api/results_access.h"
#include "arrow/export.h"
#include "os/resources.h"
#include "output/print.h"
#include "python/binding.h"
#include "results/type_survey.h"

namespace szl::python {
namespace {

std::optional<uint64_t> LimitOf(PyObject* limit) {
  return limit == Py_None ? std::nullopt : std::optional(NumberOf(limit));
}

// Makes Python's values of cells.
struct CellConverter {
  using Kind = SzlType::Kind;

  // `shown` is a part of what ShownRowType gives. Arrays in a map's key become tuples, which can be
  // hashed.
  Object Convert(const SzlType& declared, const SzlType& shown, const Value& cell,
                 bool is_key = false) const {
    if (IsAbsent(declared, cell)) return None();
    const SzlType& type = PresentType(declared);
    const Kind kind = PresentType(shown).kind;
    if (!type.is_composite()) return ConvertBasic(kind, ShownCell(type.kind, kind, cell));

    Object whole = Own(kind == Kind::kMap ? PyDict_New() : PyList_New(0));
    Object key;
    ForEachPart(type, cell, [&](size_t field, const Value& part) {
      const bool is_map_key = kind == Kind::kMap && field == 0;
      Object item = Convert(type.fields[field].type, PresentType(shown).fields[field].type, part,
                            is_key || is_map_key);
      if (is_map_key) {
        key = std::move(item);
      } else if ((key ? PyDict_SetItem(whole.get(), key.get(), item.get())
                      : PyList_Append(whole.get(), item.get())) != 0) {
        throw Raised();
      }
    });
    const bool is_tuple = kind == Kind::kTuple || (kind == Kind::kArray && is_key);
    return is_tuple ? Own(PyList_AsTuple(whole.get())) : std::move(whole);
  }

  Object ConvertBasic(Kind kind, const Value& cell) const {
    switch (kind) {
      case Kind::kBool:
        return Own(PyBool_FromLong(cell.as_bool() ? 1 : 0));
      case Kind::kInt:
        return Own(PyLong_FromLongLong(cell.as_int()));
      case Kind::kFloat:
        return Own(PyFloat_FromDouble(cell.as_float()));
      case Kind::kNumber:
        return ConvertNumber(Number(cell));
      case Kind::kTime:
        return Own(PyObject_CallFunction(time, "K", static_cast<unsigned long long>(cell.word)));
      case Kind::kDuration:
        return Own(PyObject_CallFunction(duration, "L", static_cast<long long>(cell.as_int())));
      case Kind::kString:
        return ToPython(cell.text());
      case Kind::kBytes:
        return Own(PyBytes_FromStringAndSize(cell.text().data(), std::ssize(cell.text())));
      default:
        return Own(PyLong_FromUnsignedLongLong(cell.as_uint()));
    }
  }

  static Object ConvertNumber(Number number) {
    if (!number.is_whole()) return Own(PyFloat_FromDouble(number.as_float()));
    if (number.is_int()) return Own(PyLong_FromLongLong(number.as_int()));
    std::string digits;
    AppendNumber(number, digits);
    return Own(PyLong_FromString(digits.c_str(), nullptr, 10));
  }

  PyObject* time;      // Makes a datetime of microseconds.
  PyObject* duration;  // Makes a timedelta of nanoseconds.
};

// One pass over a table, for an iterator.
struct RowBatches {
  RowBatches(Rows table, SzlType shown_type)
      : rows(std::move(table)), shown(std::move(shown_type)) {}

  const Rows rows;
  const SzlType declared = rows.columns().RowType();
  const SzlType shown;
  RowCursor cursor{rows};
};

Object ListOf(const auto& items, auto text_of) {
  Object list = Own(PyList_New(0));
  for (const auto& item : items)
    PyList_Append(list.get(), ToPython(std::invoke(text_of, item)).get());
  return list;
}

}  // namespace

Object Load(Arguments args) {
  const std::vector<std::string> paths = TextsOf(args[0]);
  auto results = std::make_unique<sawzall::Results>();
  results->set_threads(AvailableCores());
  results->set_force(args[1] == Py_True);
  Check(WithoutGil([&] { return results->Load(paths); }));
  return Wrap(std::move(results));
}

Object Merge(Arguments args) {
  auto merged = std::make_unique<sawzall::Results>(Unwrap<sawzall::Results>(args[0]));
  const auto& other = Unwrap<sawzall::Results>(args[1]);
  merged->set_force(args[2] == Py_True);
  Check(WithTables([&] { return merged->Merge(other); }));
  return Wrap(std::move(merged));
}

Object Save(Arguments args) {
  const auto& results = Unwrap<sawzall::Results>(args[0]);
  const std::string path = TextOf(args[1]);
  Check(WithTables([&] { return results.Save(path); }));
  return None();
}

Object TableNames(Arguments args) {
  return ListOf(Unwrap<sawzall::Results>(args[0]).table_names(), std::identity());
}

Object Read(Arguments args) {
  const auto& results = Unwrap<sawzall::Results>(args[0]);
  const std::string name = TextOf(args[1]);
  const std::vector<std::string> sort = TextsOf(args[2]);
  const std::optional<uint64_t> limit = LimitOf(args[3]);
  return Wrap(std::make_unique<Rows>(Check(WithTables(
      [&] { return ResultsAccess::Read(results, name, sort, limit, UnsetFields::kAbsent); }))));
}

Object ColumnNames(Arguments args) {
  return ListOf(Unwrap<Rows>(args[0]).columns().all, &SzlColumn::name);
}

Object CountRows(Arguments args) {
  const Rows& rows = Unwrap<Rows>(args[0]);
  return Own(PyLong_FromUnsignedLongLong(Check(WithTables([&] { return rows.Count(); }))));
}

Object OpenBatches(Arguments args) {
  const Rows& rows = Unwrap<Rows>(args[0]);
  return Wrap(Check(WithTables([&]() -> Result<std::unique_ptr<RowBatches>> {
    SZL_ASSIGN_OR_RETURN(SzlType shown, ShownRowType(rows, Survey::kVerbatim));
    return std::make_unique<RowBatches>(rows, std::move(shown));
  })));
}

// The rows are gathered as one encoded array, since no object can be made without the GIL.
Object NextBatch(Arguments args) {
  constexpr size_t kBatchBytes = 64 << 10;
  auto& batches = Unwrap<RowBatches>(args[0]);
  std::string encoded;
  Check(WithTables([&] {
    SzlEncoder out(encoded);
    while (encoded.size() < kBatchBytes && batches.cursor.Next()) {
      out.PutNext();
      out.PutEncoded(batches.cursor.key());
      out.PutEncoded(batches.cursor.values());
    }
    out.PutEnd();
    return batches.cursor.status();
  }));
  const auto array_of = [](const SzlType& row) {
    return SzlType{SzlType::Kind::kArray, {{"", row}}};
  };
  return CellConverter{args[1], args[2]}.Convert(array_of(batches.declared),
                                                 array_of(batches.shown), Value::Bytes(encoded));
}

Object ArrowStream(Arguments args) {
  const Rows& rows = Unwrap<Rows>(args[0]);
  return Wrap(std::make_unique<Owned<ArrowArrayStream>>(
                  Check(WithTables([&] { return ExportRows(rows, &tables_mutex); }))),
              kArrowStreamCapsule);
}

Object Render(Arguments args) {
  const Results& results = ResultsAccess::Contents(Unwrap<sawzall::Results>(args[0]));
  std::vector<ResultTable> tables;
  for (const std::string& name : TextsOf(args[1]))
    tables.push_back(*Check(FindTable(results, name)));
  const std::string& zone = results.lineage.zone();
  const OutputOptions options = {
      .format = Check(ParseOutputFormat(TextOf(args[2]))),
      .zone = TimeZone::Find(zone.empty() ? "UTC" : zone).value_or(TimeZone::Utc()),
      .sort = TextsOf(args[3]),
      .limit = LimitOf(args[4]),
      .resources = WithDefaults({}),
      .query = results.lineage.query.text};
  std::string text;
  Check(WithTables([&] {
    return PrintTables(tables, /*threads=*/1, options, [&](std::string_view part) {
      text += part;
      return Status();
    });
  }));
  return ToPython(text);
}

}  // namespace szl::python
